/* The features and init commands, and what the database does with features. */
#include "backend/log.h"
#include "backend/programs.h"
#include "tests/features/support.h"

#include <math.h>

static const char saxpy[] =
    "__kernel void saxpy(const unsigned int n, float a, __global const float *x, __global float *y) {\n"
    "  int i = get_global_id(0);\n  if (i < n) y[i] += a * x[i];\n}\n";

static double stored_rows(const char *database)
{
    return test_number(test_run(0, "sql --db %s --json 'SELECT count(*) AS n FROM features'", database)->json,
                       "rows.0.n");
}

static void test_problem(void)
{
    test_write("saxpy.cl", "%s", saxpy);
    test_run(0, "init saxpy.cl");
    const cJSON *answer = test_run(0, "features saxpy.json --size 65536 --json")->json;
    double time_ms = test_number(answer, "dynamic.time_ms");
    g_assert_cmpfloat(time_ms, >, 0);
    g_assert_cmpfloat_with_epsilon(test_number(answer, "dynamic.bandwidth_gb_s") * time_ms * 1e6,
                                   3 * 4 * 65536, 1);
    g_assert_cmpfloat(test_number(answer, "dynamic.group_size"), ==, 64);
    g_assert_cmpfloat(test_number(answer, "dynamic.smaller_group_size_ratio"), ==, 0.25);
    g_assert_cmpfloat(test_number(answer, "dynamic.larger_group_time_ratio"), >, 0);
    g_assert_cmpfloat(test_number(answer, "dynamic.preferred_group_multiple"), >=, 1);
    g_assert_cmpfloat(test_number(answer, "device.compute_units"), >=, 1);
    g_assert_cmpfloat(test_number(answer, "input.ProblemSize_0"), ==, 65536);
    g_assert_cmpint(
        cJSON_GetArraySize(test_item(test_run(0, "sql --json 'SELECT * FROM trials'")->json, "rows")), ==, 0);
    if (need_analyser())
        g_assert_cmpfloat_with_epsilon(test_number(answer, "dynamic.gflops") * time_ms * 1e6, 2 * 65536, 1);
}

static void test_workload(void)
{
    const cJSON *answer = test_run(0, "features swarm --input sphere --set generations=5 --json")->json;
    g_assert_cmpfloat(test_number(answer, "input.generations"), ==, 5);
    g_assert_cmpfloat(test_number(answer, "dynamic.time_ms"), >, 0);
    if (need_analyser())
        g_assert_cmpfloat(test_number(answer, "static.kernels"), ==,
                          cJSON_GetArraySize(test_item(answer, "kernels")));
}

static void test_crashing_kernel(void)
{
    test_write("k.cl",
               "kernel void k(global int *out, global const int *in) { out[(1L << 40) + in[0]] = 1; }");
    test_write("k.json", "{\"ConfigurationSpace\": {\"TuningParameters\": []}, \"KernelSpecification\": "
                         "{\"Language\": \"OpenCL\","
                         "\"KernelName\": \"k\", \"KernelFile\": \"k.cl\", \"GlobalSize\": {\"X\": 8}, "
                         "\"LocalSize\": {\"X\": 8}, \"Arguments\": ["
                         "{\"Type\": \"int32\", \"MemoryType\": \"Vector\", \"Size\": 8}, {\"Type\": "
                         "\"int32\", \"MemoryType\": \"Vector\", \"Size\": 8}]}}");
    const cJSON *answer = test_run(1, "features k.json --json")->json;
    test_assert_contains(test_text(answer, "lacking.dynamic"), "crashed");
    g_assert_null(test_item(answer, "dynamic")->child);
}

static void test_database(void)
{
    test_write("saxpy.cl", "%s", saxpy);
    test_run(0, "init saxpy.cl");
    test_run(0, "features saxpy.json --size 512 --no-probes --db a.db");
    double one_input = stored_rows("a.db");
    g_assert_cmpfloat(one_input, >, 0);
    test_run(0, "features saxpy.json --size 512 --size 1024 --no-probes --db a.db");
    g_assert_cmpfloat(stored_rows("a.db"), ==, 2 * one_input);
    for (int round = 0; round < 2; round++) {
        test_run(0, "import a.db --db b.db");
        g_assert_cmpfloat(stored_rows("b.db"), ==, 2 * one_input);
    }
    test_run(0, "measure saxpy.json --size 512 --rounds 1 --db a.db");
    test_run(0, "remove 1 --db a.db");
    g_assert_cmpfloat(stored_rows("a.db"), ==, one_input);
}

static void test_without_llvm(void)
{
    if (g_file_test(SWT_PRIVATE_FOLDER "/swarmtune-analyse", G_FILE_TEST_EXISTS)) {
        g_test_skip("an installed analyser would be found");
        return;
    }
    test_write("saxpy.cl", "%s", saxpy);
    g_autoptr(cJSON) bare = NULL, started = NULL, problem = NULL, recalled = NULL;
    g_autofree char *refusal = run_without_analyser(1, "features saxpy.cl --json", &bare);
    test_assert_contains(refusal, "LLVM");
    g_free(run_without_analyser(0, "init saxpy.cl --json", &started));
    test_assert_contains(test_text(started, "notes.0"), "LLVM");
    g_autofree char *note = run_without_analyser(0, "features saxpy.json --size 4096 --json", &problem);
    test_assert_contains(note, "no static features");
    g_assert_null(test_item(problem, "static")->child);
    g_assert_cmpfloat(test_number(problem, "dynamic.time_ms"), >, 0);
    if (!need_analyser())
        return;
    test_run(0, "features saxpy.json --size 4096 --no-probes");
    g_free(run_without_analyser(0, "features saxpy.json --size 4096 --no-probes --json", &recalled));
    g_assert_cmpfloat(test_number(recalled, "static.global_loads"), ==, 2);
}

static void test_bad_input(void)
{
    test_assert_contains(test_run(2, "features absent.cl")->messages, "absent.cl");
    test_assert_contains(test_run(2, "init absent.cl")->messages, "absent.cl");
    test_write("k.cl", "%s", saxpy);
    test_assert_contains(test_run(2, "features k.cl --size 8")->messages, "init");
    test_assert_contains(test_run(2, "init k.cl --kernel daxpy")->messages, "daxpy");
    g_assert_true(g_file_set_contents("wide.cl", "\xff\xfek\0", 4, NULL));
    test_assert_contains(test_run(2, "features wide.cl")->messages, "save it as text in UTF-8");
    test_write("image.cl", "kernel void k(read_only image2d_array_t picture) {}");
    test_assert_contains(test_run(2, "init image.cl")->messages, "picture");
    if (!need_analyser())
        return;
    test_assert_contains(test_run(2, "features k.cl --kernel daxpy")->messages, "only saxpy");
    test_write("k.cl", "\n\nkernel void k(global int *out) { out[0] = slip; }");
    test_assert_contains(test_run(2, "features k.cl")->messages, "k.cl:3:");
    test_assert_contains(test_run(2, "init k.cl")->messages, "slip");
    test_assert_contains(test_run(2, "init k.cl")->messages, "--options");
    g_assert_false(g_file_test("k.json", G_FILE_TEST_EXISTS));
}

static double loads_with_own_cache(const char *options)
{
    g_autofree char *usual = g_strdup(g_get_user_cache_dir()), *own = g_canonicalize_filename("cache", NULL);
    g_setenv("XDG_CACHE_HOME", own, true);
    double loads =
        test_number(test_run(0, "features k.cl --json --options '%s'", options)->json, "static.global_loads");
    g_setenv("XDG_CACHE_HOME", usual, true);
    return loads;
}

static void edit_kept_answers(const char *script)
{
    g_autofree char *line = g_strdup_printf("sed -i '%s' cache/swarmtune/analyses/*/*", script);
    test_run_words(0, g_strdupv((char *[]){"sh", "-c", line, NULL}));
}

static void test_kept_answers(void)
{
    if (!need_analyser())
        return;
    test_write("k.cl", "kernel void k(global int *a) { a[0] = VALUE; }");
    g_assert_cmpfloat(loads_with_own_cache("-DVALUE=a[1]"), ==, 1);
    edit_kept_answers("s/\"global_loads\":1/\"global_loads\":77/");
    g_assert_cmpfloat(loads_with_own_cache("-DVALUE=a[1]"), ==, 77);
    g_assert_cmpfloat(loads_with_own_cache("-DVALUE=a[1]+a[2]"), ==, 2);
    edit_kept_answers("s/..$//");
    g_assert_cmpfloat(loads_with_own_cache("-DVALUE=a[1]"), ==, 1);
    test_write("k.cl", "#include HEADER\nkernel void k(global int *a) { a[0] = VALUE; }");
    for (int loads = 0; loads < 2; loads++) {
        test_write("value.h", "#define VALUE %s\n", loads ? "a[1]" : "1234");
        g_assert_cmpfloat(loads_with_own_cache("-I . -DHEADER=<value.h>"), ==, loads);
    }
}

static void test_nvidia_log(void)
{
    const char *log =
        "ptxas info    : 0 bytes gmem\n"
        "ptxas info    : Compiling entry function 'sum2' for 'sm_90'\n"
        "ptxas info    : Function properties for sum2\n"
        "ptxas         .     24 bytes stack frame, 20 bytes spill stores, 28 bytes spill loads\n"
        "ptxas info    : Used 32 registers, used 0 barriers\n"
        "ptxas info    : Compiling entry function 'sum' for 'sm_90'\n"
        "ptxas info    : Function properties for sum\n"
        "ptxas         .     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
        "ptxas info    : Used 64 registers, used 1 barriers, 388 bytes smem\n";
    SwtFeatures one = swt_features_unknown(), all = one, none = one;
    swt_log_read_resources(log, "sum", &one);
    swt_log_read_resources(log, NULL, &all);
    swt_log_read_resources("", NULL, &none);
    g_assert_cmpfloat(one.values[SWT_FEATURE_registers], ==, 64);
    g_assert_cmpfloat(one.values[SWT_FEATURE_spill_bytes], ==, 0);
    g_assert_cmpfloat(all.values[SWT_FEATURE_spill_bytes], ==, 20);
    g_assert_true(isnan(none.values[SWT_FEATURE_registers]));
}

static void test_init_keeps_files(void)
{
    test_write("source/saxpy.cl", "%s", saxpy);
    test_write("source/saxpy.json", "mine");
    test_assert_contains(test_run(2, "init source/saxpy.cl")->messages, "--force");
    test_run(2, "init source/saxpy.cl --force --output source/saxpy.cl");
    g_autofree char *problem = NULL, *source = NULL;
    g_assert_true(g_file_get_contents("source/saxpy.json", &problem, NULL, NULL) &&
                  g_file_get_contents("source/saxpy.cl", &source, NULL, NULL));
    g_assert_cmpstr(problem, ==, "mine");
    g_assert_cmpstr(source, ==, saxpy);
    test_run(0, "init source/saxpy.cl --force");
    test_run(0, "space source/saxpy.json");
    test_assert_contains(test_run(2, "space SAXPY.CL")->messages, "`swarmtune init` drafts");
    test_write("other/file", "%s", "");
    test_run(0, "init source/saxpy.cl --output other/p.json");
    test_run(0, "features other/p.json --no-probes");
}

static void assert_tunes(const char *size, const char *parameters)
{
    const cJSON *space = test_item(test_run(0, "space k.json --json")->json, "parameters");
    g_autoptr(GString) names = g_string_new(NULL);
    for (const cJSON *parameter = space->child; parameter; parameter = parameter->next)
        g_string_append_printf(names, "%s%s", names->len ? " " : "", test_text(parameter, "name"));
    g_assert_cmpstr(names->str, ==, parameters);
    const cJSON *trials =
        test_item(test_run(0, "tune k.json --size %s --budget 2 --json", size)->json, "trials");
    g_assert_cmpint(cJSON_GetArraySize(trials), ==, *parameters ? 2 : 1);
    for (const cJSON *trial = trials->child; trial; trial = trial->next)
        g_assert_cmpstr(test_text(trial, "status"), ==, "ok");
}

static void test_init_macros(void)
{
    test_write("k.cl",
               "#ifndef TILE\n#define TILE 8\n#endif\n#define SCALE 2\ntypedef REAL real;\n"
               "kernel void flip(global real *out, global const real *in) {\n"
               "  local real tile[TILE][TILE]; int x = get_local_id(0), y = get_local_id(1);\n"
               "  tile[y][x] = in[get_global_id(1) * N + get_global_id(0)]; barrier(CLK_LOCAL_MEM_FENCE);\n"
               "#if METHOD == 1\n  real value = tile[x][y] * SCALE;\n#elif METHOD == 2\n  real value = "
               "tile[x][y] + tile[x][y];\n#endif\n"
               "  out[(get_group_id(0) * TILE + y) * N + get_group_id(1) * TILE + x] = value;\n}\n");
    test_assert_contains(test_run(0, "init k.cl")->messages, "(SCALE)");
    assert_tunes("64", "TILE METHOD N");
    g_autoptr(cJSON) answer = NULL;
    g_free(run_without_analyser(0, "init k.cl --output guessed.json --json", &answer));
    g_assert_cmpfloat(test_number(test_run(0, "space guessed.json --json")->json, "valid"), ==, 10);
}

static void test_init_fixed_group(void)
{
    if (!need_analyser())
        return;
    test_write("k.cl", "#define SIDE 16\n"
                       "kernel __attribute__((reqd_work_group_size(SIDE, 1, 1))) void k(global int *out) {\n"
                       "  out[get_group_id(0) * SIDE + get_local_id(0)] = get_global_id(0);\n}\n"
                       "kernel void other(global int *out) { out[get_global_id(0)] = 1; }\n");
    test_run(0, "init k.cl");
    assert_tunes("64", "SIDE");
    test_assert_contains(test_run(0, "predict k.json --size 64")->output,
                         "remove the source's own #define of SIDE");
    test_run(0, "init k.cl --kernel other --force");
    g_assert_cmpstr(test_text(test_run(0, "space k.json --json")->json, "parameters.0.name"), ==,
                    "group_size_x");
}

static void test_init_images(void)
{
    test_write(
        "k.cl",
        "#if PRECISION == 16\ntypedef half real;\n#elif PRECISION == 32\ntypedef float real;\n#endif\n"
        "kernel void k(write_only image2d_t out, read_only image2d_t in, sampler_t sampler, real gain) {\n"
        "  int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
        "  write_imagef(out, at, gain * read_imagef(in, sampler, at + 1));\n}\n");
    test_run(0, "init k.cl");
    assert_tunes("64", "PRECISION group_size_x group_size_y");
    test_assert_contains(test_run(2, "measure k.json --config PRECISION=16")->messages, "32");
}

static void test_init_sizes(void)
{
    if (!need_analyser())
        return;
    test_write("k.cl", "typedef struct { int a; float b; } Pair;\n"
                       "kernel void first(global int *out) {}\n"
                       "kernel void k(global float *out, global int8 *rows, constant float *taps, Pair pair, "
                       "int n, local float *room) {\n"
                       "  size_t i = get_global_id(0), group_size_x; room[get_local_id(0)] = pair.b;\n"
                       "  for (int k = 0; k < n; k++) out[3 * i + 2] += rows[i * n + k].s7 * taps[k %% 5] + "
                       "room[get_local_id(0)];\n}\n");
    test_run(0, "init k.cl --kernel k");
    g_autoptr(cJSON) problem = swt_json_read_file("k.json", 1 << 20, NULL);
    const cJSON *arguments = test_item(problem, "KernelSpecification.Arguments");
    g_assert_cmpstr(test_text(arguments, "0.Size"), ==, "3 * ProblemSize[0]");
    g_assert_cmpstr(test_text(arguments, "1.Size"), ==, "8 * ProblemSize[0] ** 2");
    g_assert_cmpstr(test_text(arguments, "1.Type"), ==, "int32");
    g_assert_cmpstr(test_text(arguments, "1.AccessType"), ==, "ReadOnly");
    g_assert_cmpfloat(test_number(arguments, "3.TypeSize"), ==, 8);
    assert_tunes("128", "tuned_group_size_x");

    const char *bodies[] = {"a[get_global_id(0) * N + N - 1] = 1;",
                            "((global float(*)[N])a)[get_global_id(0)][N - 1] = 1;"};
    for (size_t index = 0; index < G_N_ELEMENTS(bodies); index++) {
        test_write("k.cl", "kernel void k(global float *a) { %s }", bodies[index]);
        test_run(0, "init k.cl --force");
        g_autoptr(cJSON) sized = swt_json_read_file("k.json", 1 << 20, NULL);
        g_assert_cmpstr(test_text(sized, "KernelSpecification.Arguments.0.Size"), ==, "ProblemSize[0] ** 2");
    }
}

/* On a GPU a later worker loads the first one's binary, and the driver then has no log. */
/* Drafts k.cl, checks that it tunes, and returns its launch as "global sizes / local sizes". */
static char *drafted_grid(const char *source, const char *size, const char *parameters)
{
    test_write("k.cl", "%s", source);
    test_run(0, "init k.cl --force");
    assert_tunes(size, parameters);
    g_autoptr(cJSON) problem = swt_json_read_file("k.json", 1 << 20, NULL);
    GString *grid = g_string_new(NULL);
    for (int half = 0; half < 2; half++)
        for (const cJSON *side =
                 test_item(problem, half ? "KernelSpecification.LocalSize" : "KernelSpecification.GlobalSize")
                     ->child;
             side; side = side->next)
            g_string_append_printf(grid, "%s%s",
                                   !grid->len               ? ""
                                   : side->string[0] == 'X' ? " / "
                                                            : ", ",
                                   side->valuestring);
    g_string_replace(grid, "ProblemSize[0]", "N", 0);
    g_string_replace(grid, "group_size_", "", 0);
    return g_string_free(grid, false);
}

static void test_init_grids(void)
{
    static const struct {
        const char *source, *parameters, *grid;
    } cases[] = {
        {"kernel void rows(global float *a, int n) { size_t row = get_group_id(0) + get_group_id(1) * n;\n"
         "  for (int i = get_local_id(0); i < n; i += get_local_size(0)) a[row * n + i] += 1; }",
         "group_size_x", "N * x, N / x, 1"},
        {"kernel void tiles(global float *a, int n) { int first = get_group_id(0) * 16;\n"
         "  for (int i = first + get_local_id(0); i < min(first + 16, n); i += get_local_size(0)) a[i] += 1; "
         "}",
         "group_size_x", "(N + 15) // 16 * x / x"},
        {"kernel void reverse(global int *a, local int *row, int n) { int i = get_local_id(0);\n"
         "  a += get_group_id(1) * n; row[i] = a[i]; barrier(CLK_LOCAL_MEM_FENCE); a[i] = row[n - 1 - i]; }",
         "", "N, N / N, 1"},
        {"kernel void alone(global int *a, int n) {\n"
         "  for (int i = get_local_id(0); i < n; i += get_local_size(0)) a[i] += 1; }",
         "group_size_x", "x / x"},
        {"kernel void batches(global int *a, int n) { local int row[32]; int i = get_local_id(0);\n"
         "  a += get_global_id(1) * n + get_global_id(0); row[i] = *a; barrier(CLK_LOCAL_MEM_FENCE); *a = "
         "row[i ^ 1]; }",
         "group_size_x", "N, N / x, 1"},
        {"kernel void plain(global int *a) { a[get_group_id(0) * get_local_size(0) + get_local_id(0)] += 1; "
         "}",
         "group_size_x", "N / x"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases) && need_analyser(); index++) {
        g_autofree char *grid = drafted_grid(cases[index].source, "32", cases[index].parameters);
        g_assert_cmpstr(grid, ==, cases[index].grid);
    }
}

/* The last item of a group may be idle, a buffer may be optional, and sub-groups lie along X. */
static void test_init_rows(void)
{
    if (!need_analyser())
        return;
    test_write(
        "k.cl",
        "#define MAX_SUBGROUPS 64\n"
        "kernel void k(global float *out, global const float *in, global const float *mask, int n) {\n"
        "  local float sums[MAX_SUBGROUPS]; sums[get_sub_group_id()] = 1; barrier(CLK_LOCAL_MEM_FENCE);\n"
        "  int x = get_group_id(0), y = get_group_id(1), z = get_group_id(2), row = z * n * n * n + y * n * "
        "n + x * n;\n"
        "  for (int i = get_local_id(0); i < n; i += get_local_size(0))\n"
        "    out[row + i] = sums[0] * in[i] + (mask != in ? mask[y * n + i] : 0);\n}\n");
    test_run(0, "init k.cl");
    g_autoptr(cJSON) problem = swt_json_read_file("k.json", 1 << 20, NULL);
    const cJSON *kernel = test_item(problem, "KernelSpecification");
    g_assert_cmpstr(test_text(kernel, "GlobalSize.X"), ==, "ProblemSize[0] * group_size_x");
    g_assert_cmpstr(test_text(kernel, "LocalSize.Y"), ==, "1");
    g_assert_cmpstr(test_text(kernel, "Arguments.0.Size"), ==, "ProblemSize[0] ** 4");
    g_assert_cmpstr(test_text(kernel, "Arguments.2.Size"), ==, "ProblemSize[0] ** 2");
}

static void test_init_strides(void)
{
    if (!need_analyser())
        return;
    g_free(drafted_grid(
        "kernel void k(global float *out, global char *in, int nb0, int row, int plane) {\n"
        "  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);\n"
        "  vstore4(*(global float4 *)(in + x * nb0) * (y + 2 * z), x, out + y * row + z * plane); }",
        "32", "group_size_x group_size_y group_size_z"));
    g_autoptr(cJSON) problem = swt_json_read_file("k.json", 1 << 20, NULL);
    const cJSON *arguments = test_item(problem, "KernelSpecification.Arguments");
    g_assert_cmpfloat(test_number(arguments, "2.FillValue"), ==, 16);
    g_assert_cmpstr(test_text(arguments, "3.DataSource"), ==, "4 * ProblemSize[0]");
    g_assert_cmpstr(test_text(arguments, "4.DataSource"), ==, "4 * ProblemSize[0] ** 2");

    test_write("k.cl", "kernel void k(global int *out, global int *to) { out[to[get_global_id(0)]] = 1; }");
    test_assert_contains(test_run(0, "init k.cl --force")->messages, "Data choose where 'out' is written");
}

static void test_logs_are_shared(void)
{
    static const char source[] = "#warning remarkable\nkernel void k(global int *out) { *out = 1; }";
    g_autoptr(GArray) devices = swt_device_survey(NULL);
    static SwtDevice device;
    g_assert_true(swt_device_open(&device, &g_array_index(devices, SwtDeviceInfo, 0), NULL));
    device.info.is_processor = false;
    for (int worker = 0; worker < 2; worker++) {
        SwtPrograms *programs = swt_programs_new(&device, ".");
        g_assert_nonnull(swt_programs_obtain(programs, (SwtProgramText){source, "", NULL}, NULL, NULL));
        g_autofree char *log = swt_programs_log(programs, (SwtProgramText){source, "", NULL});
        test_assert_contains(log, "remarkable");
        swt_programs_free(programs);
    }
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/features/problem", test_problem);
    test_add("/features/workload", test_workload);
    test_add("/features/crashing-kernel", test_crashing_kernel);
    test_add("/features/database", test_database);
    test_add("/features/without-llvm", test_without_llvm);
    test_add("/features/bad-input", test_bad_input);
    test_add("/features/kept-answers", test_kept_answers);
    test_add("/features/nvidia-log", test_nvidia_log);
    test_add("/features/logs-are-shared", test_logs_are_shared);
    test_add("/init/keeps-files", test_init_keeps_files);
    test_add("/init/macros", test_init_macros);
    test_add("/init/fixed-group", test_init_fixed_group);
    test_add("/init/images", test_init_images);
    test_add("/init/sizes", test_init_sizes);
    test_add("/init/grids", test_init_grids);
    test_add("/init/rows", test_init_rows);
    test_add("/init/strides", test_init_strides);
    return g_test_run();
}
