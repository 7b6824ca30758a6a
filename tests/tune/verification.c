/* What counts as the right result. */
#include "tests/tune/sample.h"

static const TestResult *check(Sample sample, const char *statuses)
{
    sample_write(sample);
    const TestResult *result = sample_tune("");
    sample_assert_statuses(result, statuses);
    return result;
}

/* V = 1 sums backwards, V = 2 in two halves; V = 3 drops a term. */
#define SUM                                                                                          \
    "float sums[2] = {0, 0};\n"                                                                      \
    "for (int k = V == 3; k < 2048; k++) { int j = V == 1 ? 2047 - k : k; sums[V == 2 && k % 2] += " \
    "TERM(j); }\n"                                                                                   \
    "float sum = sums[0] + sums[1];\n"

static void test_reordered_sums(void)
{
    check((Sample){.prelude = "#define TERM(j) in[(i + j) % n] * in[j]",
                   .body = SUM "out[i] = sum;",
                   .size = 16384},
          "ok ok ok wrong_result");
}

static void test_sums_that_cancel(void)
{
    check((Sample){.prelude = "#define TERM(j) (j < 1024 ? 1 : -1) * in[(i + j) % n]",
                   .body = SUM "out[i] = sum;",
                   .input = "'FillType': 'Generator', 'DataSource': '0.1 + (i * 37 % 1024) / 1024'",
                   .size = 2048},
          "ok ok ok wrong_result");
}

static void test_sums_of_constants(void)
{
    check((Sample){.prelude = "#define TERM(j) (float)((i * 7919 + j * j * 31) % 1009 - 504) / 9",
                   .body = SUM "out[i] = sum;"},
          "ok ok ok wrong_result");
}

/* Seeded: one element is off by a percent, among magnitudes from 1e-30 to 1e30 in a random pattern. */
static void test_no_element_hides(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(GString) prelude = g_string_new("__constant float scales[] = {");
    for (int index = 0; index < 16; index++)
        g_string_append_printf(prelude, "1e%df, ", g_rand_int_range(random, -30, 31));
    g_string_append(prelude, "};\n__constant int victims[] = {-1");
    for (int index = 0; index < 7; index++)
        g_string_append_printf(prelude, ", %d", g_rand_int_range(random, 0, 256));
    g_string_append(prelude, "};");
    check((Sample){.prelude = prelude->str,
                   .body = "out[i] = x * scales[i % 16] * (i == victims[V] ? 1.01f : 1);",
                   .values = "[0, 1, 2, 3, 4, 5, 6, 7]"},
          "ok wrong_result wrong_result wrong_result wrong_result wrong_result wrong_result wrong_result");
}

static void test_zeros_beside_a_huge_value(void)
{
    check((Sample){.body = "out[i] = i == 0 ? 1e30f : V == 1 && i == 1 ? 1e-9f : 0;", .values = "[0, 1]"},
          "ok wrong_result");
}

static void test_integers_are_exact(void)
{
    check((Sample){.type = "long",
                   .body = "out[i] = (1L << 60) + i + (V == 1 && i == 77);",
                   .values = "[0, 1, 2]"},
          "ok wrong_result ok");
}

static void test_doubles_are_held_to_their_precision(void)
{
    check((Sample){.type = "double",
                   .body = "out[i] = x * (1 + (V == 1 ? 1e-14 : V == 2 ? 1e-7 : 0));",
                   .values = "[0, 1, 2]"},
          "ok ok wrong_result");
}

static void test_vector_padding_is_ignored(void)
{
    const TestResult *result =
        check((Sample){.type = "float3",
                       .body = "((__global float4 *)out)[i] = (float4)(x, x, V == 2 && i == 5 ? 9 : x, V);",
                       .values = "[0, 1, 2]"},
              "ok ok wrong_result");
    test_assert_contains(test_text(result->json, "trials.2.reason"), "out[5].s2");
}

static void test_in_place_buffers_are_restored(void)
{
    check((Sample){.access = "ReadWrite",
                   .body = "out[i] += V == 2 ? 6 : 3;",
                   .extra = "'ReferenceArguments': [{'Name': 'r', 'TargetName': 'out', 'FillType': "
                            "'Constant', 'FillValue': 3}]"},
          "ok ok wrong_result ok");
}

static void test_write_only_buffers_that_accumulate_or_keep_borders(void)
{
    check((Sample){.body = "if (i > 0) out[i] += V == 1 ? 0 : x;", .values = "[0, 1, 2]"},
          "ok wrong_result ok");
}

static void test_summed_differences(void)
{
    check(
        (Sample){.body = "out[i] = 1 + V * 0.01f;",
                 .values = "[0, 1, 2]",
                 .extra =
                     "'ReferenceArguments': [{'Name': 'r', 'TargetName': 'out', 'FillType': 'Constant', "
                     "'FillValue': 1, 'ValidationMethod': 'AbsoluteDifference', 'ValidationThreshold': 3}]"},
        "ok ok wrong_result");
}

static void test_reference_data_outranks_the_default(void)
{
    const TestResult *result =
        check((Sample){.body = "out[i] = V == 2 ? -i : -2 * i;",
                       .extra = "'ReferenceArguments': [{'Name': 'r', 'TargetName': 'out', 'FillType': "
                                "'Generator', 'DataSource': '-i', "
                                "'ValidationMethod': 'SideBySideRelativeComparison'}]"},
              "wrong_result wrong_result ok wrong_result");
    g_assert_true(cJSON_IsNull(test_item(result->json, "default_time_ms")));
}

static void test_reference_kernel(void)
{
    test_write("reference.cl", "__kernel void plain(__global float *out, __global const float *in) {\n"
                               "    for (int i = 0; i < 256; i++) out[i] = 3 * in[i];\n}\n");
    Sample sample = {.body = "out[i] = V * x;",
                     .extra = "'ReferenceKernel': {'KernelName': 'plain', 'KernelFile': 'reference.cl', "
                              "'GlobalSize': {'X': '1'}}"};
    check(sample, "wrong_result wrong_result wrong_result ok");
    test_write("reference.cl",
               "__kernel void plain(__global float *out, __global const float *in) { oops; }\n");
    test_assert_contains(test_run(2, "tune p.json")->messages, "the reference kernel fails");
}

static void test_an_unusable_default_is_no_baseline(void)
{
    const TestResult *result = check((Sample){.body = "if (V != 1) out[i] = V == 0 && i == 3 ? NAN : x;"},
                                     "wrong_result wrong_result ok ok");
    test_assert_contains(test_text(result->json, "trials.0.reason"), "out[3] is NaN");
    test_assert_contains(result->messages, "the default configuration fails");
}

static void test_allowed_nan(void)
{
    check((Sample){.body = "out[i] = V == 1 ? sqrt(fabs(x)) : sqrt(x);",
                   .values = "[0, 1, 2]",
                   .extra = "'Tolerance': {'AllowNaN': true}"},
          "ok wrong_result ok");
}

static void test_disagreement_and_own_baselines(void)
{
    const TestResult *result =
        check((Sample){.body = "out[i] = (LAYOUT ? 2 : 9) + (LAYOUT && V == 3);",
                       .parameter = "{'Name': 'LAYOUT', 'Type': 'int', 'Values': '[0, 1]'}"},
              "ok wrong_result ok wrong_result ok wrong_result ok wrong_result");
    test_assert_contains(result->messages,
                         "3 configurations agree with each other but not with the baseline");
    test_assert_contains(result->messages, "out[0] is 2, but should be 9");
    test_assert_contains(result->messages, "LAYOUT divides them: 1 against 0");
    test_assert_contains(sample_tune("")->messages, "--baseline-per LAYOUT");
    sample_assert_statuses(sample_tune("--baseline-per LAYOUT"), "ok ok ok ok ok ok ok wrong_result");
}

/* The probe's perturbed inputs make this baseline hang, which no configuration is blamed for. */
static void test_a_baseline_that_cannot_be_probed(void)
{
    sample_write((Sample){
        .body = "volatile __global const float *p = in + i; while (*p != i + 0.5f); out[i] = V == 1 ? 7 : x;",
        .input = "'FillType': 'Generator', 'DataSource': 'i + 0.5'",
        .values = "[0, 1, 2]"});
    sample_assert_statuses(sample_tune("--timeout 1"), "ok wrong_result ok");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/verification/reordered-sums", test_reordered_sums);
    test_add("/verification/sums-that-cancel", test_sums_that_cancel);
    test_add("/verification/sums-of-constants", test_sums_of_constants);
    test_add("/verification/no-element-hides", test_no_element_hides);
    test_add("/verification/zeros-beside-a-huge-value", test_zeros_beside_a_huge_value);
    test_add("/verification/integers", test_integers_are_exact);
    test_add("/verification/doubles", test_doubles_are_held_to_their_precision);
    test_add("/verification/vector-padding", test_vector_padding_is_ignored);
    test_add("/verification/in-place", test_in_place_buffers_are_restored);
    test_add("/verification/accumulating-output", test_write_only_buffers_that_accumulate_or_keep_borders);
    test_add("/verification/summed-differences", test_summed_differences);
    test_add("/verification/reference-data", test_reference_data_outranks_the_default);
    test_add("/verification/reference-kernel", test_reference_kernel);
    test_add("/verification/unusable-default", test_an_unusable_default_is_no_baseline);
    test_add("/verification/allowed-nan", test_allowed_nan);
    test_add("/verification/disagreement", test_disagreement_and_own_baselines);
    test_add("/verification/unprobeable-baseline", test_a_baseline_that_cannot_be_probed);
    return g_test_run();
}
