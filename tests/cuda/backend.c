/* Builds use the real NVRTC, and failures a stand-in driver. The tests under /gpu need a real device. */
#include "measure/build_order.h"
#include "tests/support/command.h"
#include "tune/priors.h"
#include "tune/run.h"

#define OUT \
    "{'Name': 'out', 'Type': 'float', 'MemoryType': 'Vector', 'AccessType': 'WriteOnly', 'Size': 4096}"
#define IN                                                                                             \
    "{'Name': 'in', 'Type': 'float', 'MemoryType': 'Vector', 'AccessType': 'ReadOnly', 'Size': 4096, " \
    "'FillType': 'Random'}"
#define KERNEL "__global__ void k(float *out, const float *in) { int i = blockIdx.x * BLOCK + threadIdx.x; "
#define COPY KERNEL "out[i] = in[i]; }"

/* The first of `blocks` is the default. `more` goes into the KernelSpecification. */
static void write_problem(const char *blocks, const char *more, const char *arguments, const char *source)
{
    g_autofree char *text = g_strdup_printf(
        "{'ConfigurationSpace': {'TuningParameters': [{'Name': 'BLOCK', 'Type': 'int', 'Values': '[%s]', "
        "'Default': %d}]}, 'KernelSpecification': {'Language': 'CUDA', 'KernelFile': 'k.cu', %s %s "
        "'GlobalSizeType': 'CUDA', 'GlobalSize': {'X': '4096 // BLOCK'}, 'LocalSize': {'X': 'BLOCK'}, "
        "'Arguments': [%s]}}",
        blocks, (int)g_ascii_strtoll(blocks, NULL, 10),
        strstr(more, "KernelName") ? "" : "'KernelName': 'k',", more, arguments);
    test_write("k.json", "%s", g_strdelimit(text, "'", '"'));
    test_write("k.cu", "%s\n", source);
}

static bool has_cuda_device(void)
{
    bool found = strstr(test_run(0, "devices --json")->output, "\"CUDA\"");
    if (!found)
        g_test_skip("there is no CUDA device, or no NVRTC");
    return found;
}

static void choose_driver(bool is_stand_in, const char *fault)
{
    static char *own_path;
    own_path = own_path ?: g_strdup(g_getenv("LD_LIBRARY_PATH") ?: "");
    g_autofree char *path = g_strconcat(g_test_get_dir(G_TEST_BUILT), "/tests/cuda:", own_path, NULL);
    g_setenv("LD_LIBRARY_PATH", is_stand_in ? path : own_path, true);
    g_setenv("CUDA_FAULT", fault, true);
}

static bool wants_stand_in(void)
{
    return !g_str_has_prefix(g_test_get_path(), "/gpu");
}

static bool has_driver(void)
{
    choose_driver(wants_stand_in(), "");
    return has_cuda_device();
}

static const TestResult *tune(int status, const char *options)
{
    static int runs;
    g_autofree char *database = g_strdup_printf("%d.db", runs++);
    g_setenv("SWARMTUNE_DB", database, true);
    return test_run(status, "tune k.json --workers 1 --flags none --json %s", options);
}

static void assert_trial(const TestResult *result, int block, const char *status, const char *reason)
{
    const cJSON *trial = NULL;
    cJSON_ArrayForEach(trial, test_item(result->json, "trials"))
        if (test_number(trial, "config.BLOCK") == block)
            break;
    g_assert_nonnull(trial);
    if (reason)
        test_assert_contains(test_text(trial, "reason"), reason);
    g_assert_cmpstr(test_text(trial, "status"), ==, status);
}

static void assert_all_work(const TestResult *result)
{
    const cJSON *trial = NULL;
    cJSON_ArrayForEach(trial, test_item(result->json, "trials"))
        g_assert_cmpstr(test_text(trial, "status"), ==, "ok");
}

static void test_no_device(void)
{
    write_problem("32", "", OUT "," IN, COPY);
    static const char *const faults[] = {"cuInit 100", "cuInit 803"};
    for (size_t index = 0; index < G_N_ELEMENTS(faults); index++) {
        choose_driver(true, faults[index]);
        test_assert_contains(tune(1, "")->messages, "needs a CUDA device and driver");
        g_assert_cmpstr(test_text(test_run(0, "devices --json")->json, "devices.0.language"), ==, "OpenCL");
    }
    choose_driver(false, "");
    g_setenv("CUDA_VISIBLE_DEVICES", "", true);
    test_assert_contains(tune(1, "")->messages, "needs a CUDA device and driver");
    g_unsetenv("CUDA_VISIBLE_DEVICES");
}

static void test_numbering(void)
{
    if (!has_driver())
        return;
    const cJSON *devices = test_item(test_run(0, "devices --json")->json, "devices");
    const cJSON *last = cJSON_GetArrayItem(devices, cJSON_GetArraySize(devices) - 1);
    g_assert_cmpstr(test_text(devices, "0.language"), ==, "OpenCL");
    g_assert_cmpfloat(test_number(last, "index"), ==, 1);
    write_problem("32", "", OUT "," IN, COPY);
    test_assert_contains(tune(0, "--device 1")->output, test_text(last, "name"));
    test_assert_contains(tune(2, "--device 2")->messages, "there is no device '2'");
}

static void test_builds(void)
{
    if (!has_driver())
        return;
    write_problem("32, 64, 128, 256, 1024",
                  "'KernelName': 'space::k<float, BLOCK>', 'SharedMemory': '(BLOCK == 256) * 200000', "
                  "'CompilerOptions': ['-O3', '-arch=compute_35', '-std=c++11'],",
                  OUT "," IN,
                  "#include <cuda_fp16.h>\n"
                  "#if BLOCK == 64\n#error not that one\n#endif\n"
                  "namespace space { template <class T, int N> __global__ void k(T *out, const T *in) {\n"
                  "  __shared__ T tile[N == 128 ? 12600 : N]; tile[threadIdx.x] = *in; __syncthreads();\n"
                  "  *out = __half2float(__float2half(tile[(int)*in])); } }");
    const TestResult *result = tune(0, "");
    assert_trial(result, 32, "ok", NULL);
    assert_trial(result, 64, "build_failed", "k.cu(3)");
    assert_trial(result, 128, "over_limit", "too much shared data");
    assert_trial(result, 256, "over_limit", "200000 bytes of shared memory");
    assert_trial(result, 1024, "over_limit", "allow 512");
}

static void test_signatures(void)
{
    static const char *const cases[][2] = {
        {"k(float *out, const float *in)", "takes 2 arguments, but the file gives 3"},
        {"k(float *out, const int *in, int n)", "Arguments[1]: the Type of 'in' is float"},
        {"k(float *out, long in, int n)", "Arguments[1]: it is a buffer"},
        {"k(float *out, float4 *in, float n)", "takes a 4-byte real"},
        {"k(float *out, void *in, size_t n)", "takes a 8-byte integer"},
        {"k(float *__restrict__ out, float *in, int *n)", "Arguments[2]: it is a scalar"},
    };
    if (!has_driver())
        return;
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autofree char *source = g_strdup_printf("extern \"C\" __global__ void %s {}", cases[index][0]);
        write_problem("32", "", OUT "," IN ", {'Type': 'int32', 'MemoryType': 'Scalar', 'FillValue': 1}",
                      source);
        test_assert_contains(tune(2, "")->messages, cases[index][1]);
    }
}

static void test_symbols(void)
{
    if (!has_driver())
        return;
    write_problem("32", "",
                  OUT "," IN ", {'Name': 'w', 'Type': 'float', 'MemoryType': 'Symbol', 'Size': 999}", COPY);
    test_assert_contains(tune(2, "")->messages,
                         "'w' has 3996 bytes, but the source's variable has only 1024");
    choose_driver(true, "cuModuleGetGlobal 500");
    test_assert_contains(tune(2, "")->messages, "no __constant__ or __device__ variable 'w'");
}

static void test_faults(void)
{
    if (!has_driver())
        return;
    write_problem("32, 64, 128", "", OUT "," IN, COPY);
    choose_driver(true, "cuLaunchKernel 700");
    const TestResult *result = tune(0, "");
    assert_trial(result, 64, "launch_failed", "(700)");
    assert_trial(result, 128, "ok", NULL);
    choose_driver(true, "cuLaunchKernel 701");
    result = tune(0, "");
    assert_trial(result, 64, "over_limit", "(701)");
    choose_driver(true, "cuDevicePrimaryCtxRetain 46");
    test_assert_contains(tune(1, "")->messages, "Stand-in A does not start");
    choose_driver(true, "cuMemAlloc 2");
    test_assert_contains(tune(1, "")->messages, "has no room");
}

static void test_flags(void)
{
    if (!has_driver())
        return;
    write_problem("32", "", OUT "," IN, COPY);
    const TestResult *result = tune(0, "--flags fast --strategy random --budget 16");
    assert_all_work(result);
    test_assert_contains(result->output, "--maxntid");
}

static void test_build_order(void)
{
    write_problem("32, 64, 128, 256", "", OUT "," IN, COPY);
    g_autoptr(SwtProblem) problem = swt_problem_load("k.json", &(SwtProblemOptions){0}, NULL);
    SwtWorkerSettings settings = {.device = {.max_group_size = 1024, .max_group_extent = {1024, 1, 1}}};
    for (int grows = 0; grows < 2; grows++) {
        SwtJobs jobs;
        swt_jobs_init(&jobs, problem, &settings, (const bool[]){false}, false);
        for (SwtChoice choice = 0; choice < 4; choice++)
            swt_jobs_add(&jobs, choice, &choice, SWT_EFFORT_SEARCH);
        g_assert_true(swt_longest_build(&jobs) == jobs.waiting.head);
        swt_jobs_form_program(&jobs, jobs.waiting.head, 1)->build_ms = 100;
        swt_jobs_form_program(&jobs, jobs.waiting.head, 1)->build_ms = grows ? 200 : 50;
        g_assert_cmpuint(((SwtJob *)swt_longest_build(&jobs)->data)->id, ==, grows ? 3 : 2);
        swt_jobs_clear(&jobs);
    }
}

/* A search that learns builds more than its budget, and a standby is done without where it cannot start. */
static void test_budget(void)
{
    static const char *const faults[] = {"", "exclusive"};
    for (size_t index = 0; index < G_N_ELEMENTS(faults) && has_driver(); index++) {
        choose_driver(true, faults[index]);
        write_problem("32, 16, 8, 4, 2, 1, 64, 128, 256, 512", "", OUT "," IN, COPY);
        for (int measured = 6; measured >= 0; measured -= 6) {
            const cJSON *json =
                test_run(0, "tune k.json --budget 6 --workers 4 --db %zu.db --json", index)->json;
            g_assert_cmpfloat(test_number(json, "measured"), ==, measured);
            g_assert_cmpint(cJSON_GetArraySize(test_item(json, "trials")), ==, 6);
        }
    }
}

static void test_short_time(void)
{
    if (!has_driver())
        return;
    write_problem("32, 64, 128", "", OUT "," IN, COPY);
    g_assert_cmpfloat(test_number(tune(0, "--time 0.01 --workers 4")->json, "measured"), >=, 2);
}

static void test_features(void)
{
    if (!has_driver())
        return;
    write_problem("32", "", OUT "," IN,
                  KERNEL "__shared__ float s[96]; s[i] = in[i]; __syncthreads(); out[i] = s[i / 2]; }");
    const cJSON *json = test_run(0, "features k.json --json")->json;
    g_autofree char *text = cJSON_PrintUnformatted(json);
    g_assert_true(g_regex_match_simple("\"registers\":[1-9]", text, 0, 0));
    test_assert_contains(text, "\"local_memory_bytes\":384");
}

static void test_devices(void)
{
    if (!has_driver())
        return;
    write_problem("32, 64, 128, 256", "", OUT "," IN, COPY);
    const cJSON *runs = test_item(tune(0, "--device all --budget 2")->json, "runs");
    g_assert_cmpstr(test_text(runs, "0.device"), ==, "Stand-in A");
    g_assert_cmpstr(test_text(runs, "1.device"), ==, "Stand-in B");
    choose_driver(true, "twins");
    const TestResult *result = tune(0, "--device all --budget 3");
    g_assert_cmpfloat(test_number(result->json, "device_count"), ==, 2);
    g_assert_cmpfloat(test_number(result->json, "measured"), ==, 3);
}

/* Two ranks share a node's twin devices, or its only one. */
static void test_ranks(void)
{
    const char *program = g_test_get_filename(G_TEST_BUILT, "swarmtune-mpi", NULL);
    g_autofree char *mpirun = g_find_program_in_path("mpirun");
    if (!mpirun || !g_file_test(program, G_FILE_TEST_EXISTS))
        g_test_skip("there is no MPI");
    if (g_test_failed() || !has_driver())
        return;
    choose_driver(wants_stand_in(), "twins");
    write_problem("32, 64, 128, 256", "", OUT "," IN, COPY);
    /* mpirun may put a real driver's folder before the stand-in's. */
    g_autofree char *libraries = g_strconcat("LD_LIBRARY_PATH=", g_getenv("LD_LIBRARY_PATH"), NULL);
    const char *words[] = {"env",
                           "OMPI_ALLOW_RUN_AS_ROOT=1",
                           "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                           "LSAN_OPTIONS=detect_leaks=0",
                           mpirun,
                           "--oversubscribe",
                           "-n",
                           "2",
                           "env",
                           libraries,
                           program,
                           "tune",
                           "k.json",
                           "--budget=4",
                           "--workers=1",
                           "--flags=none",
                           "--json",
                           NULL};
    const TestResult *result = test_run_words(0, g_strdupv((char **)words));
    assert_all_work(result);
    g_assert_cmpfloat(test_number(result->json, "measured"), ==, 4);
    g_assert_cmpfloat(test_number(result->json, "device_count"), >=, 1 + wants_stand_in());
}

static void test_prediction_and_exchange(void)
{
    if (!has_driver())
        return;
    const char *path = test_source_path("examples/cuda/smooth.json");
    test_run(0, "sweep %s --from 4096 --to 65536 --count 2 --budget 3 --workers 1", path);
    const cJSON *json = test_run(0, "predict %s --size 50000 --json", path)->json;
    g_assert_cmpstr(test_text(json, "source"), ==, "predicted");
    test_assert_contains(test_text(json, "kernel_name"), "smooth<");
    test_assert_contains(test_run(0, "export --format c-header")->output, "smooth<");
    test_run(0, "export --size 4096 --output t4.json");
    test_run(0, "import t4.json --db other.db");
    /* The two may name different winners, since finals compare by rounds and an import has only times. */
    g_autofree char *query =
        g_shell_quote("SELECT DISTINCT config FROM results WHERE input = '4096' ORDER BY 1");
    g_autofree char *tried = g_strdup(test_run(0, "sql --csv %s", query)->output);
    test_assert_contains(tried, "block_size_x");
    g_assert_cmpstr(test_run(0, "sql --db other.db --csv %s", query)->output, ==, tried);
}

static bool count_prior_rows(SwtSession *session, cJSON *json, G_GNUC_UNUSED const void *data, GError **error)
{
    g_autoptr(GArray) priors =
        swt_session_recall(session, NULL, error) ? swt_priors_gather(session, NULL, error) : NULL;
    g_assert_true(priors && priors->len == 1 && session->stored->len == 0);
    return cJSON_AddNumberToObject(json, "rows", (double)g_array_index(priors, SwtPrior, 0).count);
}

/* Each language's results guide the other's search, which reuses none. */
static void test_priors(void)
{
    if (!has_driver())
        return;
    write_problem("32, 64, 128", "", OUT "," IN, COPY);
    test_run_words(0, g_strsplit("sed -n s/CUDA/OpenCL/;s/k.cu/k.cl/;wcl.json k.json", " ", -1));
    test_write("k.cl", "__kernel void k(__global float *out, __global const float *in) { "
                       "out[get_global_id(0)] = in[get_global_id(0)]; }");
    static const char *const files[] = {"cl.json", "k.json"};
    for (size_t index = 0; index < 2; index++) {
        test_run(0, "tune %s --budget 2 --flags none --workers 1 --db %s.db", files[index], files[!index]);
        g_autofree char *database = g_strconcat(files[!index], ".db", NULL);
        g_autoptr(cJSON) json = cJSON_CreateObject();
        SwtRunSetup setup = swt_run_setup(files[!index]);
        setup.database_path = database;
        g_assert_true(swt_sessions_run(&setup, count_prior_rows, NULL, json, NULL));
        g_assert_cmpfloat(test_number(json, "rows"), ==, 2);
    }
}

static void test_energy(void)
{
    if (!has_driver())
        return;
    write_problem("32", "", OUT "," IN, COPY);
    g_assert_cmpfloat(test_number(tune(0, "--objective energy")->json, "best.energy_j"), >, 0);
}

static void test_example(void)
{
    if (!has_driver())
        return;
    const TestResult *result = test_run(0, "tune %s --size 100000 --strategy random --budget 60 --json",
                                        test_source_path("examples/cuda/smooth.json"));
    assert_all_work(result);
}

/* The write past the end stays within the guard zone. */
static void test_verification(void)
{
    if (!has_driver())
        return;
    write_problem("32, 64, 128, 256, 512, 1024", "'SharedMemory': '(BLOCK == 1024) * 60000',",
                  OUT "," IN ", {'Name': 'w', 'Type': 'float', 'MemoryType': 'Symbol', 'Size': 1, "
                      "'FillType': 'Constant', 'FillValue': 3}",
                  "__constant__ float w;\n" KERNEL "out[i] = in[i] * (BLOCK == 512 ? 3 : w);\n"
                  "  if (BLOCK == 64 && i == 77) out[i] += 1;\n"
                  "  if (BLOCK == 128 && i == 0) out[4096] = 1;\n"
                  "  if (BLOCK == 256 && i == 0) *(float *)in = 7; }");
    const TestResult *result = tune(0, "");
    assert_trial(result, 32, "ok", NULL);
    assert_trial(result, 64, "wrong_result", "77");
    assert_trial(result, 128, "wrong_result", "out");
    assert_trial(result, 256, "wrong_result", "in");
    assert_trial(result, 1024, "ok", NULL);
}

static void test_types(void)
{
    static const char *const types[][2] = {{"half", "__half"}, {"double", "double"}, {"int16", "short"}};
    if (!has_driver())
        return;
    for (size_t index = 0; index < G_N_ELEMENTS(types); index++) {
        g_autoptr(GString) arguments = g_string_new(OUT "," IN),
                           source = g_string_new("#include <cuda_fp16.h>\n" KERNEL
                                                 "out[i] = in[i] + (float)(BLOCK == 64 && i == 5); }");
        g_string_replace(arguments, "float", types[index][0], 0);
        g_string_replace(source, "float", types[index][1], 0);
        write_problem("32, 64, 128", "", arguments->str, source->str);
        const TestResult *result = tune(0, "");
        assert_trial(result, 64, "wrong_result", "5");
        assert_trial(result, 128, "ok", NULL);
    }
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/cuda/no-device", test_no_device);
    test_add("/cuda/numbering", test_numbering);
    test_add("/cuda/builds", test_builds);
    test_add("/cuda/signatures", test_signatures);
    test_add("/cuda/symbols", test_symbols);
    test_add("/cuda/faults", test_faults);
    test_add("/cuda/flags", test_flags);
    test_add("/cuda/build-order", test_build_order);
    test_add("/cuda/budget", test_budget);
    test_add("/cuda/short-time", test_short_time);
    test_add("/cuda/features", test_features);
    test_add("/gpu/example", test_example);
    test_add("/gpu/verification", test_verification);
    test_add("/gpu/types", test_types);
    test_add("/gpu/energy", test_energy);
    test_add("/cuda/devices", test_devices);
    test_add("/cuda/ranks", test_ranks);
    test_add("/gpu/ranks", test_ranks);
    test_add("/cuda/prediction-and-exchange", test_prediction_and_exchange);
    test_add("/gpu/prediction-and-exchange", test_prediction_and_exchange);
    test_add("/cuda/priors", test_priors);
    test_add("/gpu/priors", test_priors);
    return g_test_run();
}
