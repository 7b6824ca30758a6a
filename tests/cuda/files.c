/* CUDA problems, from their files to an application's settings. Builds use NVRTC and the stand-in driver. */
#include "features/compilation.h"
#include "swarmtune/swarmtune.h"
#include "tests/problem/sample.h"

#define CUDA "'Language':'CUDA'"
#define OUTPUT "{'Type':'float','MemoryType':'Vector','AccessType':'WriteOnly','Size':64}"
#define SYMBOL "{'Name':'w','Type':'float','MemoryType':'Symbol'}"

static void test_grids(void)
{
    g_assert_cmpuint(sample_launch(LOAD(.kernel = CUDA), "")->global[0], ==, 512);
    g_assert_cmpuint(sample_launch(LOAD(.kernel = CUDA ",'GlobalSizeType':'OpenCL'"), "")->global[0], ==, 64);
    SwtProblem *problem = LOAD(.kernel = CUDA ",'GlobalSizeType':'OpenCL'",
                               .launch = "'GlobalSize':{'X':64},'LocalSize':{'X':'V - 1'}");
    test_assert_contains(sample_launch_error(problem, ""), "LocalSize.X");
    REFUSED("GlobalOffset: only an OpenCL kernel", .kernel = CUDA ",'GlobalOffset':[1]");
    test_write("k.cu", "__global__ void k(float *o) {}");
    g_assert_true(swt_problem_is_cuda(LOAD(.files = "'k.cu'")));
    g_assert_cmpstr(LOAD(.kernel = CUDA ",'GlobalSizeType':'OpenCL'")->problem_key, !=, LOAD(0)->problem_key);
}

static void test_arguments(void)
{
    SwtProblem *problem =
        LOAD(.kernel = CUDA ",'SharedMemory':'(V - 1) * 8'",
             .arguments =
                 SYMBOL "," SAMPLE_OUTPUT
                        ",{'Name':'c','Type':'double3','MemoryType':'Vector','MemType':'Constant','Size':2}");
    const SwtArgument *arguments = problem->arguments;
    g_assert_true(problem->argument_count == 3 && problem->passed_count == 2);
    g_assert_true(!arguments[0].is_symbol && arguments[1].is_symbol && arguments[2].is_symbol);
    g_assert_true(arguments[1].bytes == 48 && arguments[2].bytes == 4);
    g_assert_cmpstr(arguments[2].name, ==, "w");
    g_assert_cmpuint(sample_launch(problem, "V=1")->shared_bytes, ==, 0);
    g_assert_cmpuint(sample_launch(problem, "V=4")->shared_bytes, ==, 24);
    REFUSED("give its bytes as SharedMemory", .kernel = CUDA,
            .arguments = "{'Type':'float','MemoryType':'Local','Size':4}");
    REFUSED("'Name' is missing", .kernel = CUDA, .arguments = "{'Type':'float','MemoryType':'Symbol'}");
    REFUSED("a symbol cannot be an output", .kernel = CUDA,
            .arguments = "{'Name':'w','Type':'float','MemoryType':'Symbol','Output':1}");
}

/* Configurations that differ only in the template's arguments must not share a build. */
static void test_names(void)
{
    SwtProblem *problem = LOAD(.kernel = CUDA ",'KernelTypeNames':['float','2 * V']", .source = "int VV;");
    g_assert_null(problem->warnings[0]);
    g_assert_false(swt_program_can_combine(problem));
    g_assert_cmpstr(sample_launch(problem, "V=4")->kernel_name, ==, "k<float, 2 * 4>");
    g_assert_cmpstr(sample_launch(problem, "V=4")->defines, !=, sample_launch(problem, "V=2")->defines);
    REFUSED("cannot name a kernel", .kernel = CUDA ",'KernelTypeNames':['a; b']");
}

static bool has_compiler(void)
{
    g_autofree char *path =
        g_strconcat(g_test_get_dir(G_TEST_BUILT), "/tests/cuda:", g_getenv("LD_LIBRARY_PATH"), NULL);
    g_setenv("LD_LIBRARY_PATH", path, true);
    bool found = strstr(test_run(0, "devices --json")->output, "\"CUDA\"");
    if (!found)
        g_test_skip("there is no NVRTC");
    return found;
}

static void test_host_headers(void)
{
    if (!has_compiler())
        return;
    test_write("own.h", "#include <cstdint>\n#include <limits.h>\n");
    LOAD(.kernel = CUDA ",'CompilerOptions':['','-std=c++11']",
         .parameters = "{'Name':'loop_unroll_factor','Values':[0]}", .arguments = OUTPUT,
         .source =
             "#include <stdio.h>\n#include <stdint.h>\n#include <float.h>\n#include <cmath>\n"
             "#include \"cuda_runtime.h\"\n#include \"own.h\"\n"
             "static_assert(sizeof(std::uint64_t) == 8 && INT_MAX == INT32_MAX && kernel_tuner, \"\");\n"
             "static_assert(1 + FLT_EPSILON > 1 && 1 + FLT_EPSILON / 2 == 1, \"\");\n"
             "__global__ void k(float *o) {\n#pragma unroll loop_unroll_factor\n"
             "for (int i = 0; i < 9; i++) o[i] = std::sqrt(o[i] * M_PI) + INFINITY; }");
    test_run(0, "measure p.json --workers 1");
    LOAD(.kernel = CUDA, .arguments = OUTPUT,
         .source = "#include <cub/cub.cuh>\n"
                   "__global__ void k(float *o) { *o = cub::BlockReduce<float, 32>().Sum(o[threadIdx.x]); }");
    test_run(0, "measure p.json --workers 1");
}

static void test_settings(void)
{
    static const char source[] = "template <int N> __global__ void k(float *o) { *o = N; }";
    if (!has_compiler())
        return;
    LOAD(.kernel = CUDA ",'KernelTypeNames':['V'],'SharedMemory':'V * ProblemSize[0] // 8',"
                        "'CompilerOptions':['-Xptxas=--maxntid={threads}']",
         .parameters = "{'Name':'V','Values':[2]}", .source = source, .arguments = OUTPUT,
         .launch = "'ProblemSize':[64],'LocalSize':{'X':8,'Y':4}");
    test_assert_contains(test_run(0, "tune p.json --workers 1 --flags none")->output,
                         "\"k<2>\";\n  dim3 grid(8, 1, 1), block(8, 4, 1);\n  size_t shared_bytes = 16;");

    SwtSettings settings;
    SwtTunedKernel kernel = {"p", "Stand-in A", NULL, (const char *[]){source}, 0};
    SwtTuning *tuning = swt_tuning_open(NULL, &kernel);
    g_assert_cmpint(swt_tuning_for_size(tuning, (size_t[]){64}, 1, &settings), ==, SWT_DEFAULT);
    swt_tuning_close(tuning);
    kernel.source_count = 1;
    tuning = swt_tuning_open(NULL, &kernel);
    g_assert_cmpint(swt_tuning_for_size(tuning, (size_t[]){64}, 1, &settings), ==, SWT_MEASURED);
    g_assert_cmpstr(settings.kernel_name, ==, "k<2>");
    g_assert_cmpstr(settings.options, ==, "-Xptxas=--maxntid=32");
    g_assert_cmpuint(settings.shared_bytes, ==, 16);
    swt_tuning_close(tuning);

    test_run(0, "export --format c-header --output p.h");
    test_write(
        "main.c", "%s",
        "#include \"p.h\"\nint main(void) { p_settings s; size_t n = 64; p_lookup(\"Stand-in A\", &n, &s);\n"
        "printf(\"%s %s %u\", s.kernel_name, s.options, s.shared_bytes); }");
    const TestResult *result =
        test_run_words(0, g_strdupv((char *[]){"sh", "-c", "cc main.c && ./a.out", NULL}));
    g_assert_cmpstr(result->output, ==, "k<2> -Xptxas=--maxntid=32 16");

    test_run(0, "export --format kernel-tuner --output cache.json");
    test_run(0, "import cache.json --problem p.json --db other.db");
    test_assert_contains(test_run(0, "export --db other.db")->output, "\"compute_api\":\"CUDA\"");
}

static const SwtProblem *draft(const char *source, const char *options)
{
    test_write("k.cu", "%s\n", source);
    test_run(0, "init k.cu --force %s", options);
    SwtProblem *problem = swt_problem_load("k.json", NULL, NULL);
    g_assert_true(problem && swt_problem_is_cuda(problem));
    g_test_queue_destroy((GDestroyNotify)swt_problem_free, problem);
    return problem;
}

static void test_guessed_draft(void)
{
    const SwtProblem *problem =
        draft("#include <cuda_fp16.h>\n#include <stdint.h>\n"
              "__global__ void __launch_bounds__(256) k(float *__restrict__ o, const float *in, size_t n) {\n"
              "extern __shared__ float s[]; o[threadIdx.y] = __half2float(__float2half(in[threadIdx.x])); }",
              "");
    const SwtLaunch *launch = sample_launch(problem, "");
    g_assert_true(launch->dimensions == 2 && launch->shared_bytes > 0 && launch->values[2].bytes == 8);
    g_assert_cmpuint(swt_space_parameter_count(problem->space), ==, 2);
    g_assert_cmpint(problem->arguments[1].role, ==, SWT_ARGUMENT_INPUT);
    g_assert_cmpuint(problem->arguments[0].bytes, ==, 4 * launch->global[0] * launch->global[1]);
}

static void test_analysis(void)
{
    if (!swt_analyser_check(NULL))
        return g_test_skip("there is no LLVM");
    const SwtProblem *problem =
        draft("#include <cmath>\ntemplate <typename T, unsigned N>\n__global__ void kernel(T *o, const T "
              "*local) {\n"
              "long long i = blockIdx.x * blockDim.x + threadIdx.x; o[i] = sqrtf(local[N * i + N - 1]); }",
              "--kernel 'kernel<double, 3>'");
    g_assert_cmpstr(problem->kernel_name, ==, "kernel<double, 3>");
    g_assert_cmpstr(problem->arguments[1].name, ==, "local");
    g_assert_cmpuint(problem->arguments[1].bytes, ==, sample_launch(problem, "")->global[0] * 3 * 8);
    const cJSON *json = test_run(0, "features k.cu --kernel 'kernel<float, 1>' --json")->json;
    g_assert_cmpfloat(test_number(json, "static.global_bytes"), ==, 8);
    test_assert_contains(test_run(2, "init k.cu --force")->messages, "a kernel is a template");
}

static void test_host_code(void)
{
    if (!swt_analyser_check(NULL))
        return g_test_skip("there is no LLVM");
    const char *kernel = "template <class T> __global__ void fill(T *o) { o[threadIdx.x] = 1; }\n",
               *host = "int main() { fill<float><<<1, 8>>>(0); }\n";
    test_write("K.CU", "%s%s", kernel, host);
    test_assert_contains(test_run(2, "init K.CU --kernel fill")->messages, "--kernel 'fill<");
    test_assert_contains(test_run(2, "init K.CU --kernel 'fill<float>'")->messages, "#ifndef __CUDACC_RTC__");
    test_write("K.CU", "%s#ifndef __CUDACC_RTC__\n%s#endif\n", kernel, host);
    test_run(0, "init K.CU --kernel 'fill<float>'");
    test_run(0, "space K.json");
}

static void test_short_buffer(void)
{
    if (!swt_analyser_check(NULL))
        return g_test_skip("there is no LLVM");
    if (!has_compiler())
        return;
    for (int shift = 0; shift < 2; shift++) {
        LOAD(.kernel = CUDA, .launch = "'GlobalSize':{'X':8},'LocalSize':{'X':8}", .arguments = OUTPUT,
             .parameters = shift ? "{'Name':'V','Values':[1]}" : "{'Name':'V','Values':[0]}",
             .source = "__global__ void k(float *o) { o[blockIdx.x * 8 + threadIdx.x + V] = 1; }");
        const char *messages = test_run(0, "tune p.json --workers 1 --flags none")->messages;
        g_assert_cmpint(strstr(messages, "256 bytes, but the kernel seems to reach at least 260") != NULL, ==,
                        shift);
    }
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/cuda/grids", test_grids);
    test_add("/cuda/arguments", test_arguments);
    test_add("/cuda/names", test_names);
    test_add("/cuda/host-headers", test_host_headers);
    test_add("/cuda/settings", test_settings);
    test_add("/cuda/guessed-draft", test_guessed_draft);
    test_add("/cuda/host-code", test_host_code);
    test_add("/cuda/analysis", test_analysis);
    test_add("/cuda/short-buffer", test_short_buffer);
    return g_test_run();
}
