/* Data that cannot tell a right result from a wrong one, and outputs whose layout varies. */
#include "tests/tune/sample.h"

static const TestResult *check(Sample sample, const char *statuses)
{
    sample_write(sample);
    const TestResult *result = sample_tune("--workers 1");
    sample_assert_statuses(result, statuses);
    return result;
}

/* The kernel k of 256 items, with V from 0 to 2. Buffers are written as BUFFER gives them. */
static void write_problem(const char *source, const char *arguments)
{
    g_autofree char *json = g_strdup_printf(
        "{'ConfigurationSpace': {'TuningParameters': [{'Name': 'V', 'Type': 'int', 'Values': '[0, 1, 2]', "
        "'Default': 0}]}, 'KernelSpecification': {'KernelName': 'k', 'KernelFile': 'k.cl', "
        "'GlobalSize': {'X': '256'}, 'LocalSize': {'X': '16'}, 'Arguments': [%s]}}",
        arguments);
    test_write("p.json", "%s", g_strdelimit(json, "'", '"'));
    test_write("k.cl", "#define i ((int)get_global_id(0))\n%s\n", source);
}

#define BUFFER(name, type, more) \
    "{'Name': '" name "', 'Type': '" type "', 'MemoryType': 'Vector', 'Size': 256" more "}"
#define RANDOM ", 'FillType': 'Random'"

static const char *last_reason(const char *source, const char *arguments)
{
    write_problem(source, arguments);
    const TestResult *result = sample_tune("--workers 1");
    sample_assert_statuses(result, "ok ok wrong_result");
    return test_text(result->json, "trials.2.reason");
}

static void assert_refused(const char *source, const char *arguments, const char *cause)
{
    write_problem(source, arguments);
    test_assert_contains(test_run(2, "tune p.json --workers 1 --timeout 1")->messages, cause);
}

/* No access is declared. The output must keep starting at 0, since V = 1 adds to it. */
static void test_constant_input(void)
{
    test_assert_contains(last_reason("kernel void k(global float *out, global float *in) {\n"
                                     "out[i] = (V == 1 ? out[i] : 0) + in[V == 2 ? 255 - i : i]; }",
                                     BUFFER("out", "float", "") "," BUFFER("in", "float", "")),
                         "'in' is constant");
}

static void test_constant_state(void)
{
    last_reason("kernel void k(global int *x) { x[i] *= V == 2 ? 3 : 2; }", BUFFER("x", "int32", ""));
    test_assert_contains(last_reason("kernel void k(global float *y, global const float *x) {\n"
                                     "y[i] = 2 * x[i] + (V == 2 ? 1 : 3) * y[i]; }",
                                     BUFFER("y", "float", "") "," BUFFER("x", "float", RANDOM)),
                         "'y' is constant");
}

static void test_indices_stay_in_range(void)
{
    last_reason("kernel void k(global float *out, global const float *in, global const int *at) {\n"
                "if (at[i] < 0 || at[i] > 255) out[1 << 28] = 1;\n"
                "out[i] = in[i] * in[at[V == 2 ? i / 2 : i]]; }",
                BUFFER("out", "float", "") "," BUFFER("in", "float", RANDOM) "," BUFFER("at", "int32", ""));
}

static void test_extremes_are_unique(void)
{
    last_reason("kernel void k(global int *top, global const int *in) {\n"
                "if (V != 2 || i < 250) atomic_max(top, in[i]); }",
                BUFFER("top", "int32", "") "," BUFFER("in", "int32", ", 'FillValue': 9"));
}

static void test_outputs_alike(void)
{
    last_reason(
        "kernel void k(global int *out, global const uchar *in) { out[i] = in[i] > (V == 2 ? 160 : 128); }",
        BUFFER("out", "int32", "") "," BUFFER("in", "uint8", RANDOM));
    last_reason("kernel void k(global float *out, float rate) { out[i] = exp(rate * (100 + i + (V == 2))); }",
                BUFFER("out", "float", "") ", {'Type': 'float', 'MemoryType': 'Scalar', 'FillValue': 1.5}");
}

static void test_saturated_outputs(void)
{
    last_reason("kernel void k(global uchar *out, global const int *in) {\n"
                "out[i] = i < 2 ? i : convert_uchar_sat(in[i] + in[i ^ 1] + in[i ^ 2] + (V == 2)); }",
                BUFFER("out", "uint8", "") "," BUFFER("in", "int32", RANDOM ", 'FillValue': 1500"));
}

static void test_writing_a_constant(void)
{
    last_reason("kernel void k(global float *out) { out[i] = V == 2 ? 7 : INFINITY; }",
                BUFFER("out", "float", ""));
    check((Sample){.body = "out[i] = V == 2;", .values = "[0, 1, 2]"}, "ok ok wrong_result");
}

static void test_refusals(void)
{
    assert_refused("kernel void k(global float *out, global const float *in) { out[i] = fabs(in[i]) / 0; }",
                   BUFFER("out", "float", "") "," BUFFER("in", "float", RANDOM),
                   "'out' comes out all infinite");
    assert_refused("kernel void k(global float *out, global const float *in) { out[i] = 1 + in[i]; }",
                   BUFFER("out", "float", "") "," BUFFER("in", "custom", ", 'TypeSize': 4"),
                   "'in' is constant");
    assert_refused(
        "kernel void k(global float *out, volatile global float *in) { while (in[i] != 0); out[i] = i; }",
        BUFFER("out", "float", "") "," BUFFER("in", "float", ""), "the baseline fails on other values");
}

static void test_types(void)
{
    assert_refused("kernel void k(global int *out) { out[i] = i; }", BUFFER("out", "float", ""),
                   "the Type of 'out' is float, but the kernel takes a buffer of int");
    assert_refused("kernel void k(global int *out, int n) { out[i] = n; }",
                   BUFFER("out", "int32", "") ", {'Type': 'int64', 'MemoryType': 'Scalar', 'FillValue': 1}",
                   "argument 1 has 8 bytes, but the kernel takes int");
    assert_refused("typedef int count; kernel void k(global count *out) { out[i] = i; }",
                   BUFFER("out", "float", ""), "check each Type");
    last_reason("kernel void k(global uint4 *out) { if (i < 64) out[i] = i + (V == 2); }",
                BUFFER("out", "int32", ""));
}

static void test_stated_tolerance(void)
{
    check((Sample){.body = "out[i] = x * in[n - 1 - i] * (1 + 0.006f * V);",
                   .values = "[0, 1, 2]",
                   .extra = "'Tolerance': {'Relative': 0.01}"},
          "ok ok wrong_result");
}

/* V = 1 adds the terms one by one, and so rounds often. V = 2 makes too small a step, or none. */
static void test_small_steps(void)
{
    const char *steps[] = {"1e-3f * (V == 2 ? 0.9f : 1)", "(V == 2 ? 0 : 5e-5f)"};
    for (size_t index = 0; index < G_N_ELEMENTS(steps); index++) {
        g_autofree char *source = g_strdup_printf(
            "kernel void k(volatile global float *x, global const float *in) { float sum = 0;\n"
            "for (int j = 0; j < 8; j++) { float term = %s * in[i ^ j]; if (V == 1) x[i] += term; else sum "
            "+= term; }\n"
            "x[i] += sum; }",
            steps[index]);
        last_reason(
            source,
            BUFFER("x", "float", ", 'FillType': 'Generator', 'DataSource': '290.15 + i / 7'") "," BUFFER(
                "in", "float", RANDOM ", 'FillValue': 1.5"));
    }
}

static void test_sums(void)
{
    test_assert_contains(
        last_reason("kernel void k(global float *part, global const float *in) {\n"
                    "int width = 4 << V; float sum = 0; if (i >= 256 / width) return;\n"
                    "for (int j = V == 2; j < width; j++) sum += in[i * width + j];\n"
                    "part[i] = sum; }",
                    BUFFER("part", "float", ", 'Compare': 'Sum'") "," BUFFER("in", "float", RANDOM)),
        "the sum of part is");
    assert_refused("kernel void k(global float *part) {}",
                   BUFFER("part", "float", RANDOM ", 'Compare': 'Sum'"), "must be filled with 0");
}

static void test_example_of_a_sum(void)
{
    const char *path = test_source_path("examples/dot/dot.json");
    sample_assert_statuses(test_run(0, "tune '%s' --size 10007 --budget 4 --json", path), "ok ok ok ok");
}

static void test_sorted_values(void)
{
    test_assert_contains(
        last_reason("kernel void k(global float2 *out) {\n"
                    "out[V ? 255 - i : i] = (float2)(i % 7 - 3.5f, V == 2 && i == 0 ? 1 : i); }",
                    BUFFER("out", "float2", ", 'Compare': 'Sorted'")),
        "the sorted out[0].s1 is 1, but should be 0");
}

static void test_gaps_are_ambiguous(void)
{
    const TestResult *result =
        check((Sample){.body = "if (V || i < 255) out[i] = V == 2 ? -x : x;", .values = "[0, 1, 2]"},
              "ok wrong_result wrong_result");
    test_assert_contains(test_text(result->json, "trials.1.reason"), "ambiguous: out[255]");
    test_assert_contains(test_text(result->json, "trials.2.reason"), "but should be");
    test_assert_contains(result->messages, "If the baseline is wrong");
}

static void test_wide_integers_print_exactly(void)
{
    test_assert_contains(
        last_reason("kernel void k(global ulong *out) { out[i] = ULONG_MAX - i - (V == 2); }",
                    BUFFER("out", "uint64", "")),
        "is 18446744073709551614, but should be 18446744073709551615");
}

/* A variable of the program counts the launches. */
static void test_no_repeat(void)
{
    sample_write((Sample){.prelude = "global int launches;",
                          .body = "out[i] = i ? x : ++launches;",
                          .values = "[0]",
                          .extra = "'CompilerOptions': ['-cl-std=CL2.0']"});
    test_assert_contains(test_run(1, "tune p.json --workers 1")->messages, "does not repeat its own output");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/data/constant-input", test_constant_input);
    test_add("/data/constant-state", test_constant_state);
    test_add("/data/indices", test_indices_stay_in_range);
    test_add("/data/extremes", test_extremes_are_unique);
    test_add("/data/outputs-alike", test_outputs_alike);
    test_add("/data/saturated-outputs", test_saturated_outputs);
    test_add("/data/writing-a-constant", test_writing_a_constant);
    test_add("/data/refusals", test_refusals);
    test_add("/data/types", test_types);
    test_add("/data/stated-tolerance", test_stated_tolerance);
    test_add("/data/small-steps", test_small_steps);
    test_add("/data/sums", test_sums);
    test_add("/data/example-of-a-sum", test_example_of_a_sum);
    test_add("/data/sorted-values", test_sorted_values);
    test_add("/data/gaps", test_gaps_are_ambiguous);
    test_add("/data/wide-integers", test_wide_integers_print_exactly);
    test_add("/data/no-repeat", test_no_repeat);
    return g_test_run();
}
