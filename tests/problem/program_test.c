/* Programs on a real device. Given T1 files as arguments, it compares their combined and single programs
 * instead. */
#include "problem/space/config.h"
#include "tests/problem/sample.h"

#include <CL/cl.h>

#define WRITES(value) "\nkernel void k(global float *o) { o[get_global_id(0)] = " value "; }\n"

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void open_device(void)
{
    cl_platform_id platform = NULL;
    g_assert_cmpint(clGetPlatformIDs(1, &platform, NULL), ==, CL_SUCCESS);
    g_assert_cmpint(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), ==, CL_SUCCESS);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
}

/* Sets `log` to NULL when the build succeeds. */
static cl_program build(const SwtProblem *problem, const SwtLaunch *const *launches, size_t count, char **log)
{
    enum { LOG_BYTES = 1 << 16 };
    const char *source = sample_keep(swt_program_source(problem, launches, count));
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    *log = NULL;
    if (clBuildProgram(program, 1, &device, launches[0]->options, NULL, NULL) != CL_SUCCESS) {
        *log = sample_keep(g_malloc0(LOG_BYTES));
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, LOG_BYTES - 1, *log, NULL);
    }
    return program;
}

/* The contents of all buffers after the launch. */
static GByteArray *run(const SwtProblem *problem, const SwtLaunch *const *launches, size_t count,
                       size_t position)
{
    char *log = NULL;
    const SwtLaunch *launch = launches[position];
    cl_program program = build(problem, launches, count, &log);
    g_assert_cmpstr(log, ==, NULL);
    cl_kernel kernel = clCreateKernel(program, sample_keep(swt_program_kernel_name(launch, position)), NULL);
    cl_mem *buffers = sample_keep(g_new0(cl_mem, problem->argument_count));
    for (cl_uint i = 0; i < problem->argument_count; i++) {
        size_t bytes = problem->arguments[i].bytes;
        if (bytes)
            buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, sample_fill(problem, i), NULL);
        clSetKernelArg(kernel, i, bytes ? sizeof(cl_mem) : launch->values[i].bytes,
                       bytes ? &buffers[i] : launch->values[i].data);
    }
    g_assert_cmpint(clEnqueueNDRangeKernel(queue, kernel, launch->dimensions, NULL, launch->global,
                                           launch->local, 0, NULL, NULL),
                    ==, CL_SUCCESS);
    GByteArray *contents = g_byte_array_new();
    g_test_queue_destroy((GDestroyNotify)g_byte_array_unref, contents);
    for (size_t i = 0; i < problem->argument_count; i++) {
        size_t bytes = problem->arguments[i].bytes;
        if (!bytes)
            continue;
        g_byte_array_set_size(contents, contents->len + bytes);
        clEnqueueReadBuffer(queue, buffers[i], true, 0, bytes, contents->data + contents->len - bytes, 0,
                            NULL, NULL);
        clReleaseMemObject(buffers[i]);
    }
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    return contents;
}

static const GByteArray *assert_same_alone(const SwtProblem *problem, const SwtLaunch *const *launches,
                                           size_t count, size_t position)
{
    g_assert_true(swt_program_can_combine(problem));
    const GByteArray *alone = run(problem, launches + position, 1, 0),
                     *combined = run(problem, launches, count, position);
    g_assert_cmpmem(combined->data, combined->len, alone->data, alone->len);
    return alone;
}

/* `expected` has the first element for V = 1, 2 and 4. */
static void assert_results(const SwtProblem *problem, const float expected[3])
{
    const SwtLaunch *launches[] = {sample_launch(problem, "V=1"), sample_launch(problem, "V=2"),
                                   sample_launch(problem, "V=4")};
    for (size_t i = 0; i < 3; i++)
        g_assert_cmpmem(assert_same_alone(problem, launches, 3, i)->data, sizeof(float), &expected[i],
                        sizeof(float));
}

static const char *build_log(const SwtProblem *problem, const char *changes)
{
    char *log = NULL;
    clReleaseProgram(build(problem, (const SwtLaunch *[]){sample_launch(problem, changes)}, 1, &log));
    return log ? log : "";
}

static void test_declarations(void)
{
    const char *source =
        "#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable\n"
        "#define CAT_(a, b) a##b\n#define CAT(a, b) CAT_(a, b)\n#define INLINE static inline\n"
        "#define PRAGMA(text) _Pragma(#text)\n"
        "#if V == 1\ntypedef float vector;\n#else\ntypedef CAT(float, V) vector;\n#endif\n"
        "typedef struct pair { struct inner { vector v; } first; } pair_t, *pair_pointer;\n"
        "enum kind { LOW = V, HIGH = (LOW + 1) * 2 };\n"
        "constant float table[2] __attribute__((aligned(16))) = {V, 2 * V}, scale = 10 * V;\n"
        "float step_1(float);\n"
        "#if V == 4\nINLINE float twice(int a) {\n#else\nINLINE float twice(float a) {\n#endif\n"
        "    float sum = 0;\n    PRAGMA(unroll V)\n    for (int i = 0; i < 2; i++) sum += a;\n"
        "    return sum;\n}\n"
        "float step_1(float a) { return a + table[1]; }\n"
        "__attribute__((reqd_work_group_size(8, 1, 1)))" WRITES(
            "CAT(step_, 1)(twice(scale)) + sizeof(pair_t) + HIGH");
    assert_results(LOAD(.source = source), (float[]){30, 58, 114});
}

static void test_macros_stay_in_their_copy(void)
{
    const char *source =
        "#if V == 1\n#define EXTRA 100\n#undef BASE\n#define BASE 20\n#undef FLT_RADIX\n#endif\n"
        "#ifndef EXTRA\n#define EXTRA 0\n#endif\n"
        "#ifndef FLT_RADIX\n#define FLT_RADIX 3\n#endif" WRITES("BASE + EXTRA + FLT_RADIX");
    assert_results(LOAD(.source = source, .kernel = "'CompilerOptions':['-DBASE=10']"),
                   (float[]){123, 12, 12});
}

static void test_includes(void)
{
    test_write("lib/a.h", "\xef\xbb\xbf#pragma once\r\n#include \"b.h\"\r\nconstant int a = V;\r\n");
    test_write("lib/b.h",
               "#ifndef B\n#define B\n#include \"a.h\"\n#include <top.h>\nconstant int b = 10;\n#endif");
    test_write("top.h",
               "#ifndef SECOND\n#define SECOND\n#include \"top.h\"\n#else\nconstant int c = 100;\n#endif");
    test_write("term.h", "+ 1000");
    test_write("first.cl", "#if V == 2\n#include <b.h>\n#endif\n#ifdef _WIN32\n#include <windows.h>\n#endif");
    const char *source = "#include <a.h>\n#include \"lib/../lib/a.h\"\n#include <b.h>\n"
                         "#if __has_include(<absent.h>) || !__has_include(\"term.h\")\n#error\n#endif" WRITES(
                             "a + b + c\n#include \"term.h\"\n /* again */ # include \"term.h\" // x\n");
    assert_results(
        LOAD(.source = source, .files = "['first.cl','k.cl']", .kernel = "'CompilerOptions':['-I lib']"),
        (float[]){2111, 2112, 2114});
}

static void test_messages_name_the_users_lines(void)
{
    test_write("lib/a.h", "\n\n#if V == 1\nfirst_fault;\n#endif\n");
    SwtProblem *problem = LOAD(.source = "#define A 1+\\\n2\n#if V == 1\n#include \"lib/a.h\"\n#elif V == 2\n"
                                         "#include \"absent.h\"\n#else\nsecond_fault;\n#endif" WRITES("1"));
    test_assert_contains(build_log(problem, "V=1"), "lib/a.h:4:");
    test_assert_contains(build_log(problem, "V=2"), "k.cl:6:");
    test_assert_contains(build_log(problem, "V=2"), "cannot find the included file \"absent.h\"");
    test_assert_contains(build_log(problem, "V=4"), "k.cl:8:");
}

static void test_copies_cannot_borrow(void)
{
    SwtProblem *problem = LOAD(.source = "#if V == 1\nconstant int only = 1;\n#endif" WRITES("only"));
    char *log = NULL;
    clReleaseProgram(
        build(problem, (const SwtLaunch *[]){sample_launch(problem, "V=1"), sample_launch(problem, "V=2")}, 2,
              &log));
    g_assert_nonnull(log);
}

static void test_file(const void *path)
{
    enum { COPIES = 4 };
    GError *error = NULL;
    g_autoptr(SwtProblem) problem = swt_problem_load(path, NULL, &error);
    g_assert_no_error(error);
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autofree SwtChoice *config = swt_config_copy(problem->space, problem->start);
    const SwtLaunch *launches[COPIES];
    for (size_t i = 0; i < COPIES; i++) {
        g_assert_true(swt_space_sample(problem->space, random, config));
        launches[i] = sample_launch(problem, sample_keep(swt_config_text(problem->space, config)));
    }
    for (size_t i = 0; i < COPIES; i++)
        assert_same_alone(problem, launches, COPIES, i);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    open_device();
    for (int i = 1; i < count; i++) {
        g_autofree char *name = g_strdup_printf("/program/file-%d", i);
        g_test_add_data_func(name, words[i], test_file);
    }
    if (count == 1) {
        test_add("/program/declarations", test_declarations);
        test_add("/program/macros-stay-in-their-copy", test_macros_stay_in_their_copy);
        test_add("/program/includes", test_includes);
        test_add("/program/messages-name-the-users-lines", test_messages_name_the_users_lines);
        test_add("/program/copies-cannot-borrow", test_copies_cannot_borrow);
    }
    return g_test_run();
}
