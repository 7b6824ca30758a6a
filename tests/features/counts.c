/* Static counts, against arithmetic done here and against Oclgrind. */
#include "base/feature_list.h"
#include "tests/features/support.h"

enum { RANDOM_LOOPS = 150, RANDOM_NESTS = 6, ITEMS = 32 };

static void assert_features(const cJSON *answer, const char *expectations)
{
    g_auto(GStrv) words = g_strsplit_set(expectations, " =", -1);
    for (char **word = words; *word; word += 2) {
        g_test_message("%s", word[0]);
        g_assert_cmpfloat(kernel_feature(answer, 0, word[0]), ==, g_ascii_strtod(word[1], NULL));
    }
}

static void test_operations(void)
{
    if (!need_analyser())
        return;
    const cJSON *answer = analyse(
        "__attribute__((noinline)) float helper(global const float *p, int i) { return sqrt(p[i]); }\n"
        "kernel void k(global float4 *out, global const float *in, constant double *table, global int "
        "*counter,\n"
        "              read_only image2d_t image, int divisor) {\n"
        "  local float shared[64]; float own[8]; int i = get_global_id(0);\n"
        "  shared[get_local_id(0)] = helper(in, i) / in[0];\n"
        "  barrier(CLK_LOCAL_MEM_FENCE);\n"
        "  own[i & 7] = shared[3];\n"
        "  atomic_add(counter, i / divisor);\n"
        "  out[i] = vload4(i, in) * read_imagef(image, (int2)(i, 0));\n"
        "  out[i].x = table[i] - own[divisor];\n"
        "}\n",
        "");
    assert_features(
        answer,
        "global_loads=3 local_loads=1 local_stores=1 constant_loads=1 private_loads=1 private_stores=1 "
        "image_reads=1 barriers=1 atomics=1 math_calls=1 float_divisions=1 integer_divisions=1 "
        "double_operations=1 vector_operations=1 flops=7 conversions=2 other_calls=0 loops=0 "
        "local_array_bytes=256 private_array_bytes=32 dimensions=1");
}

static void test_long_steps(void)
{
    if (need_analyser())
        assert_features(analyse("kernel void k(global char *out) {\n"
                                "  out[1023 * get_global_id(0) + 3 * get_global_id(1)] = 1; }",
                                ""),
                        "x_step_bits=10 y_step_bits=2 z_step_bits=0");
}

static void test_strides(void)
{
    static const char *const cases[][2] = {
        {"in[i]", "unit_stride_accesses=2"},
        {"in[n - i]", "unit_stride_accesses=2"},
        {"in[mad24(j, n, i)]", "unit_stride_accesses=2 dimensions=2"},
        {"in[index[0] + i]", "unit_stride_accesses=2 uniform_accesses=1"},
        {"vload2(i, in).x", "unit_stride_accesses=2 global_bytes=12"},
        {"in[j]", "uniform_accesses=1 x_step_bytes=4 y_step_bytes=68 z_step_bytes=0 work_imbalance=1"},
        {"in[i * n + j]", "strided_accesses=1 conflicting_accesses=1 x_step_bytes=68 y_step_bytes=68"},
        {"in[i << 1]", "strided_accesses=1 conflicting_accesses=0 x_step_bytes=12 y_uniform_accesses=1"},
        {"in[index[i]]", "indirect_accesses=1 unit_stride_accesses=2 x_step_bytes=72"},
        {"0; for (int k = 0; k < n; k++) x += in[i * n + k]",
         "strided_accesses=1 sequential_accesses=1 max_trip_count=1024 loop_step_bytes=4"},
        {"0; for (int k = index[i]; k < index[i + 1]; k++) x += in[k]",
         "indirect_accesses=1 sequential_accesses=1 data_dependent_loops=1 divergent_branches=2"},
    };
    for (size_t index = 0; need_analyser() && index < G_N_ELEMENTS(cases); index++) {
        g_autofree char *source = g_strdup_printf(
            "kernel void k(global float *out, global const float *in, global const int *index, int n) {\n"
            "  int i = get_global_id(0), j = get_global_id(1); float x = %s; out[j * n + i] = x; }",
            cases[index][0]);
        g_test_message("%s", cases[index][0]);
        assert_features(analyse(source, ""), cases[index][1]);
    }
}

/* Appends the head of a loop over `name` that ends within `most` trips, and returns their count. */
static int append_loop(GString *source, GRand *random, const char *name, int most)
{
    int first = g_rand_int_range(random, 0, 9), step = g_rand_int_range(random, 1, 6);
    int last = first + step * g_rand_int_range(random, 2, most) + g_rand_int_range(random, 0, step),
        trips = 0;
    const char *type = (const char *[]){"int", "uint", "long"}[g_rand_int_range(random, 0, 3)];
    g_string_append_printf(source, "for (%s %s = ", type, name);
    switch (g_rand_int_range(random, 0, 6)) {
    case 0:
        g_string_append_printf(source, "%d; %s < %d; %s += %d)", first, name, last, name, step);
        return (last - first + step - 1) / step;
    case 1:
        g_string_append_printf(source, "%d; %s <= %d; %s += %d)", first, name, last, name, step);
        return (last - first) / step + 1;
    case 2:
        g_string_append_printf(source, "%d; %s > %d; %s -= %d)", last + step, name, first + step, name, step);
        return (last - first + step - 1) / step;
    case 3:
        g_string_append_printf(source, "%d; %s != %d; %s++)", first, name, last, name);
        return last - first;
    case 4:
        g_string_append_printf(source, "%d; %s > 0; %s >>= 1)", last, name, name);
        return (int)g_bit_storage(last);
    default:
        g_string_append_printf(source, "1; %s <= %d && %s < 1000000; %s *= 3)", name, last + 3, name, name);
        for (int value = 1; value <= last + 3 && value < 1000000; value *= 3)
            trips++;
        return trips;
    }
}

static void test_random_loops(void)
{
    if (!need_analyser())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) source = g_string_new(NULL);
    double outer[RANDOM_LOOPS], inner[RANDOM_LOOPS];
    for (int kernel = 0; kernel < RANDOM_LOOPS; kernel++) {
        g_string_append_printf(
            source, "kernel void k%d(global float *out, global const float *in) {\nfloat x = 0;\n", kernel);
        outer[kernel] = append_loop(source, random, "a", kernel % 2 ? 8 : 100000);
        g_string_append(source, " { barrier(0);\n");
        inner[kernel] = append_loop(source, random, "b", 300);
        g_string_append(source, " x += in[a + b]; }\nout[get_global_id(0)] = x; }\n");
    }
    const cJSON *answer = analyse(source->str, "");
    for (int kernel = 0; kernel < RANDOM_LOOPS; kernel++) {
        g_assert_cmpfloat(kernel_feature(answer, kernel, "executed_barriers"), ==, outer[kernel]);
        g_assert_cmpfloat(kernel_feature(answer, kernel, "executed_global_loads"), ==,
                          outer[kernel] * inner[kernel]);
        g_assert_cmpfloat(kernel_feature(answer, kernel, "executed_global_stores"), ==, 1);
        g_assert_cmpfloat(kernel_feature(answer, kernel, "max_trip_count"), ==,
                          MAX(outer[kernel], inner[kernel]));
        g_assert_cmpfloat(kernel_feature(answer, kernel, "constant_loops"), ==, 2);
        g_assert_cmpfloat(kernel_feature(answer, kernel, "loop_depth"), ==, 2);
    }
    g_assert_cmpfloat(test_number(answer, "static.loops"), ==, 2 * RANDOM_LOOPS);
}

/* The sum of the counts whose names in Oclgrind's list match. */
static double simulated(const char *list, const char *pattern)
{
    g_auto(GStrv) lines = g_strsplit(list, "\n", -1);
    double total = 0;
    for (char **line = lines; *line; line++)
        if (strstr(*line, " - ") && g_regex_match_simple(pattern, strstr(*line, " - ") + strlen(" - "), 0, 0))
            total += g_ascii_strtod(*line, NULL);
    return total;
}

static void compare_with_oclgrind(const char *body)
{
    static const char *const counts[][2] = {
        {"global_loads", "^load global"},
        {"global_stores", "^store global"},
        {"local_loads", "^load local"},
        {"local_stores", "^store local"},
        {"constant_loads", "^load constant"},
        {"barriers", "^call .*barrier"},
        {"atomics", "^call .*atomic"},
        {"math_calls", "^call .*(sqrt|exp)"},
        {"float_divisions", "^fdiv"},
        {"float_operations", "^(fadd|fsub|fmul|fdiv|call .*(fmuladd|sqrt|exp))"},
    };
    test_write("k.cl",
               "kernel void k(global float *out, global const float *in, constant float *table, global int "
               "*sum, int n) {\n"
               "local float shared[16]; int i = get_global_id(0), l = get_local_id(0); float x = "
               "0;\n%s\nout[i] = x; }\n",
               body);
    test_write("k.sim",
               "k.cl\nk\n%d 1 1\n16 1 1\n<size=16384 fill=1>\n<size=16384 fill=1>\n<size=4096 fill=1>\n"
               "<size=4 fill=0>\n<size=4 fill=24>\n",
               ITEMS);
    test_write("p.json",
               "{\"ConfigurationSpace\": {\"TuningParameters\": []}, \"KernelSpecification\": {\"Language\": "
               "\"OpenCL\","
               "\"KernelName\": \"k\", \"KernelFile\": \"k.cl\", \"GlobalSize\": {\"X\": %d}, \"LocalSize\": "
               "{\"X\": 16}, \"Arguments\": ["
               "{\"Type\": \"float\", \"MemoryType\": \"Vector\", \"Size\": 4096}, {\"Type\": \"float\", "
               "\"MemoryType\": \"Vector\", \"Size\": 4096},"
               "{\"Type\": \"float\", \"MemoryType\": \"Vector\", \"Size\": 1024}, {\"Type\": \"int32\", "
               "\"MemoryType\": \"Vector\", \"Size\": 1},"
               "{\"Type\": \"int32\", \"MemoryType\": \"Scalar\", \"FillValue\": 24}]}}",
               ITEMS);
    g_autofree char *list = NULL;
    int status = 0;
    g_assert_true(g_spawn_command_line_sync(
        "env LC_ALL=C oclgrind-kernel --num-threads 1 --inst-counts k.sim", &list, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
    g_test_message("%s\n%s", body, list);
    g_assert_cmpfloat(simulated(list, "^store global"), >=, ITEMS);
    const cJSON *answer = test_run(0, "features p.json --no-probes --json")->json;
    for (size_t index = 0; index < G_N_ELEMENTS(counts); index++) {
        g_autofree char *name = g_strconcat("executed_", counts[index][0], NULL);
        g_test_message("%s", name);
        g_assert_cmpfloat(ITEMS * kernel_feature(answer, 0, name), ==, simulated(list, counts[index][1]));
    }
}

static void test_oclgrind(void)
{
    static const char *const bodies[] = {
        "for (int k = 0; k < n; k++) x += in[i * n + k] * table[k];",
        "for (int k = 0; k < l; k++) x += sqrt(in[k]);",
        "if (l < 4) { x = exp(in[i]) / in[i + 1]; atomic_inc(sum); }",
        "for (int t = 0; t < n; t += 16) { shared[l] = in[t + l]; barrier(CLK_LOCAL_MEM_FENCE);"
        " for (int k = 0; k < n / 2; k++) x += shared[k]; barrier(CLK_LOCAL_MEM_FENCE); }",
        "switch (l % 4) { case 0: x = in[i]; break; case 1: atomic_inc(sum); break; case 3: x = "
        "sqrt(table[i]); }",
    };
    g_autofree char *simulator = g_find_program_in_path("oclgrind-kernel");
    if (!simulator)
        g_test_skip("Oclgrind is not installed");
    if (!simulator || !need_analyser())
        return;
    for (size_t index = 0; index < G_N_ELEMENTS(bodies); index++)
        compare_with_oclgrind(bodies[index]);
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int nest = 0; nest < RANDOM_NESTS; nest++) {
        g_autoptr(GString) body = g_string_new(NULL);
        append_loop(body, random, "a", 6);
        g_string_append(body, " { atomic_inc(sum); x += table[a];\n");
        append_loop(body, random, "b", 12);
        compare_with_oclgrind(g_string_append(body, " x += in[i + 64 * a + b]; }")->str);
    }
}

/* Calls that double at every level, recursion, a loop with two entries, and one that never ends. */
static void test_awkward_code(void)
{
    if (!need_analyser())
        return;
    g_autoptr(GString) source = g_string_new("int f0(int x) { return x * x + get_local_id(0); }\n");
    for (int level = 1; level <= 40; level++)
        g_string_append_printf(source, "int f%d(int x) { return f%d(f%d(x) + 1); }\n", level, level - 1,
                               level - 1);
    g_string_append(
        source,
        "kernel void deep(global int *out) { out[get_global_id(0)] = f40(out[0]); }\n"
        "int odd(int x); int even(int x) { return x ? odd(x - 1) + 2 * even(x / 2) : 1; }\n"
        "int odd(int x) { return x ? even(x - 1) : 0; }\n"
        "kernel void recursive(global int *out, int n) { out[get_global_id(0)] = even(n); }\n"
        "kernel void tangled(global int *p, int n) { if (n) goto b; a: p[n]++; b: if (p[--n]) goto a; }\n"
        "kernel void endless(global int *p) { for (int k = 0;; k++) p[k] = 1 / (k - 3); }\n"
        "kernel void empty(void) {}\n");
    const cJSON *answer = analyse(source->str, "");
    g_assert_cmpfloat(kernel_feature(answer, 0, "uses_group_geometry"), ==, 1);
    g_assert_cmpfloat(kernel_feature(answer, 1, "other_calls"), >, 0);
    g_assert_cmpfloat(kernel_feature(answer, 2, "data_dependent_loops"), ==, 1);
    g_assert_cmpfloat(kernel_feature(answer, 3, "loops"), ==, 1);
    g_assert_cmpfloat(kernel_feature(answer, 4, "instructions"), ==, 1);
}

static void test_every_feature_is_documented(void)
{
    g_autofree char *manual = NULL;
    g_assert_true(g_file_get_contents(test_source_path("docs/features.md"), &manual, NULL, NULL));
    for (size_t id = 0; id < SWT_FEATURE_COUNT; id++) {
        g_autofree char *quoted = g_strdup_printf("`%s`", swt_feature_names[id]);
        if (id < SWT_FIRST_EXECUTED || id >= SWT_FIRST_TOTAL)
            test_assert_contains(manual, quoted);
    }
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/features/operations", test_operations);
    test_add("/features/strides", test_strides);
    test_add("/features/long-steps", test_long_steps);
    test_add("/features/random-loops", test_random_loops);
    test_add("/features/oclgrind", test_oclgrind);
    test_add("/features/awkward-code", test_awkward_code);
    test_add("/features/documented", test_every_feature_is_documented);
    return g_test_run();
}
