/* Whether a kernel depends on its work-group. A wrong "no" would change an application's results. */
#include "features/conditions.h"
#include "tests/features/support.h"

typedef struct {
    const char *reason; /* NULL for a kernel that does not depend on it */
    const char *body, *attributes, *arguments;
} Case;

static const char helpers[] =
    "int inner(void) { return get_local_id(0); }\n"
    "__attribute__((noinline)) int outer(int x) { return x ? inner() : 0; }\n"
    "inline int inlined(void) { return get_group_id(1); }\n"
    "float pure(float x) { return x * x; }\n"
    "int elsewhere(int);\n"
    "__attribute__((overloadable)) int vendor_lane(void);\n"
    "#define PASTE(a, b) a##b\n"
    "kernel void sharing(global float *out) { local float s; s = 1; out[get_global_id(0)] = s; }\n";

static void check_cases(const Case *cases, size_t count, const char *options)
{
    g_autoptr(GString) source = g_string_new(helpers);
    for (size_t index = 0; index < count; index++)
        g_string_append_printf(
            source,
            "kernel %s void k%zu(global float *out, global const float *in, global int *index, int n%s) {\n"
            "int i = get_global_id(0);\n%s\n}\n",
            cases[index].attributes ?: "", index, cases[index].arguments ?: "", cases[index].body);
    const cJSON *answer = analyse(source->str, options);
    for (size_t index = 0; index < count; index++) {
        g_test_message("%s", cases[index].body);
        g_assert_cmpfloat(kernel_feature(answer, index + 1, "depends_on_group_shape"), ==,
                          cases[index].reason != NULL);
        g_assert_true(!cases[index].reason || kernel_feature(answer, index + 1, cases[index].reason) == 1);
    }
}

#define GEOMETRY .reason = "uses_group_geometry", .body =
#define LOCAL .reason = "uses_local_memory", .body =
#define SYNCHRONISES .reason = "synchronises", .body =
#define OPAQUE .reason = "has_opaque_code", .body =
#define RACE .reason = "may_race", .body =

static void test_dependent(void)
{
    static const Case cases[] = {
        {GEOMETRY "out[i] = get_local_size(0);"},
        {GEOMETRY "out[i] = get_num_groups(0);"},
        {GEOMETRY "out[i] = PASTE(get_lo, cal_id)(0);"},
        {GEOMETRY "out[i] = outer(n);"},
        {GEOMETRY "out[i] = inlined();"},
        {GEOMETRY "int unused = get_group_id(0); out[i] = 1;"},
        {GEOMETRY "if (n == 12345) out[i] = get_local_id(2);"},
        {LOCAL "local float s[4]; s[1] = i; out[i] = s[1];"},
        {LOCAL "out[i] = 1;", .arguments = ", local float *unused"},
        {LOCAL "sharing(out);"},
        {SYNCHRONISES "barrier(CLK_GLOBAL_MEM_FENCE);"},
        {SYNCHRONISES "mem_fence(CLK_GLOBAL_MEM_FENCE);"},
        {SYNCHRONISES "out[i] = atomic_inc(index);"},
        {SYNCHRONISES "out[i] = atom_add(index, 1);"},
        {SYNCHRONISES "out[i] = __sync_fetch_and_add(index, 1);"},
        {SYNCHRONISES "out[i] = *(volatile global int *)index;"},
        {OPAQUE "int lane; __asm__(\"mov.u32 %0, %%laneid;\" : \"=r\"(lane)); out[i] = lane;"},
        {OPAQUE "out[i] = elsewhere(i);"},
        {OPAQUE "out[i] = vendor_lane();"},
        {OPAQUE "printf(\"%d\", i);"},
        {.reason = "requires_group_size",
         .body = "out[i] = 1;",
         .attributes = "__attribute__((reqd_work_group_size(8, 1, 1)))"},
        {RACE "out[0] += in[i];"},
        {RACE "out[i / 2] = in[i];"},
        {RACE "out[i / 64] = in[i];"},
        {RACE "out[i % 8] = in[i];"},
        {RACE "out[i & 255] += in[i];"},
        {RACE "out[index[i]] = in[i];"},
        {RACE "out[i] = out[index[i]];"},
        {RACE "if (i > 0) out[i] += out[i - 1];"},
        {RACE "out[i] = out[i + 37];"},
        {RACE "out[i] = out[i ^ 16];"},
        {RACE "out[i] = out[n - 1 - i];"},
        {RACE "out[i] = 1; out[i + 1] = 2;"},
        {RACE "if (i == 0) out[0] = 5; else out[i] = out[0];"},
        {RACE "if (i == 0) index[0] = 5; out[i] = index[0];"},
        {RACE "if (in[i] > 0) index[0] = i;"},
        {RACE "int j = get_global_id(1); out[j * n + i] = out[i * n + j];"},
        {RACE "int j = get_global_id(1); out[i] += in[j];"},
    };
    static const Case newer[] = {
        {GEOMETRY "out[i] = get_local_linear_id();"},
        {GEOMETRY "out[i] = get_enqueued_local_size(0);"},
        {GEOMETRY "out[i] = get_sub_group_local_id();"},
        {SYNCHRONISES "out[i] = work_group_reduce_add(in[i]);"},
        {SYNCHRONISES "out[i] = sub_group_broadcast(in[i], 0);"},
        {SYNCHRONISES "out[i] = atomic_load((global atomic_int *)index);"},
        {LOCAL "local float s; float *generic_pointer = &s; out[i] = *generic_pointer;"},
        {GEOMETRY "int (^block)(void) = ^{ return (int)get_local_id(0); }; out[i] = block();"},
        {.body = "float *generic_pointer = out; generic_pointer[i] = 1;"},
    };
    if (!need_analyser())
        return;
    check_cases(cases, G_N_ELEMENTS(cases), "");
    check_cases(newer, G_N_ELEMENTS(newer), "-cl-std=CL2.0");
}

static void test_independent(void)
{
    static const Case cases[] = {
        {.body = "if (i < n) out[i] += pure(in[i]) + in[i + 1];"},
        {.body = "/* get_local_id(0) */ float local_id = 1, barrier = 2; out[i] = local_id + barrier;"},
        {.body =
             "for (int k = i; k < n; k += get_global_size(0)) out[k] = in[index[k]] + get_global_offset(0);"},
        {.body = "vstore4(native_exp(vload4(i, in)) + convert_float4(abs(vload4(i, index))), i, out);"},
        {.body = "int j = get_global_id(1); for (int k = 0; k < n; k++) out[j * n + i] += in[k];"},
        {.body = "for (int k = 1; k < n; k++) out[i * n + k] += out[i * n + k - 1];"},
        {.body = "int j = get_global_id(1); if (i > 0 && j > 0) out[j * n + i] -= out[j * n] * out[i];"},
        {.body = "if (i == 0) index[0] = n; out[i] = 1;"},
        {.body = "volatile float own = in[i]; out[2 * i] = own; out[2 * i + 1] = own;"},
        {.body = "sampler_t s = CLK_FILTER_NEAREST; out[i] = read_imagef(image, s, (int2)(i, "
                 "get_image_width(image))).x;",
         .arguments = ", read_only image2d_t image"},
    };
    if (need_analyser())
        check_cases(cases, G_N_ELEMENTS(cases), "");
}

static void test_device_conditions(void)
{
    static const char *const following[] = {
        "#ifdef __NV_CL_C_VERSION\nint x;\n#endif\n",
        "#if defined(cl_khr_subgroups)\n#else\n#define WIDE 1\n#endif\n",
        "#if A\n#elif __OPENCL_VERSION__ >= 200\nint x;\n#endif\n",
        "#define ON_AMD __AMDGCN__\n#define FAST ON_AMD\n#if FAST\nint x;\n#endif\n",
        "#define JOIN(a, b) a##b\n#if JOIN(c, l_khr_fp64)\nint x;\n#endif\n",
        "#ifdef cl_khr_fp64\n#if A\n#endif\nint x;\n#endif\n",
        "#ifndef __NVPTX__\n#define __NVPTX__ 0\n#endif\n#if __NVPTX__\nint x;\n#endif\n",
        "int f(void) { if (__OPENCL_VERSION__ > 120) return 1; }\n",
        "#if GIVEN\nint x;\n#endif\n",
        "#include \"unseen.h\"\n",
        "%:ifdef __NVPTX__\nint x;\n%:endif\n",
    };
    static const char *const others[] = {
        "#if defined(cl_khr_fp64)\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#else\n#error "
        "no\n#endif\nint x;\n",
        "#ifndef _HEADER_H_\n\n#define _HEADER_H_\nint x;\n#endif\n",
        "#ifdef __cplusplus\nint x;\n#endif\n#if TILE > 4\n__kernel void k(void);\n#endif\n",
        "// #ifdef __NVPTX__\nint x;\n#if\n#endif\n#endif\n",
    };
    for (size_t index = 0; index < G_N_ELEMENTS(following); index++)
        g_assert_true(swt_source_follows_device(following[index], "-D GIVEN=__NVPTX__"));
    for (size_t index = 0; index < G_N_ELEMENTS(others); index++)
        g_assert_false(swt_source_follows_device(others[index], "-DTILE=8"));
    g_assert_true(swt_source_follows_device("int x;", "-include unseen.h"));
}

static void test_options_and_headers(void)
{
    if (!need_analyser())
        return;
    test_write("parts/id.h",
               "#pragma once\n#ifdef GROUPED\n#define ID get_local_id(0)\n#else\n#define ID 0\n#endif\n");
    const char *source = "#include <id.h>\nkernel void k(global int *out) { out[get_global_id(0)] = ID; }";
    g_assert_cmpfloat(
        test_number(analyse(source, "-I parts -cl-nv-verbose"), "static.depends_on_group_shape"), ==, 0);
    g_assert_cmpfloat(test_number(analyse(source, "-I parts -D GROUPED"), "static.depends_on_group_shape"),
                      ==, 1);
    const cJSON *hidden = analyse(
        "kernel void k(global int *out) {\n#ifdef __NVPTX__\nout[0] = get_local_id(0);\n#endif\n}", "");
    g_assert_cmpfloat(test_number(hidden, "static.depends_on_group_shape"), ==, 1);
    const cJSON *named = analyse(
        "#define HEADER \"parts/id.h\"\n#include HEADER\nkernel void k(global int *out) { out[0] = ID; }",
        "");
    g_assert_cmpfloat(test_number(named, "static.has_device_conditions"), ==, 1);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/shape/dependent", test_dependent);
    test_add("/shape/independent", test_independent);
    test_add("/shape/device-conditions", test_device_conditions);
    test_add("/shape/options-and-headers", test_options_and_headers);
    return g_test_run();
}
