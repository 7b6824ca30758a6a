/* What may win, and what may be called verified. */
#include "tests/tune/sample.h"

#define GROUPS "{'Name': 'G', 'Type': 'int', 'Values': '[16, 8]', 'Default': 16}"

static bool is_verified(const TestResult *result, const char *path)
{
    g_assert_true(cJSON_IsBool(test_item(result->json, path)));
    return cJSON_IsTrue(test_item(result->json, path));
}

/* V = 2 is wrong and V = 1 right, whichever comes first. */
static void check_stand_in(Sample sample, const char *wrong, const char *right)
{
    sample_write(sample);
    const TestResult *result = test_run(1, "measure p.json --json --rounds 1 --config %s", wrong);
    g_assert_cmpstr(test_text(result->json, "trials.0.status"), ==, "wrong_result");
    g_assert_true(
        is_verified(test_run(0, "measure p.json --json --rounds 1 --config %s", right), "trials.0.verified"));
    result = test_run(0, "tune p.json --json --strategy random --db other.db");
    g_assert_cmpint(test_number(result->json, "best.config.V"), !=, 2);
    g_assert_true(is_verified(result, "best.verified"));
}

static void test_default_ruled_out(void)
{
    check_stand_in((Sample){.body = "out[i] = V == 2 ? 1 : x;",
                            .values = "[0, 1, 2]",
                            .parameter = GROUPS,
                            .group = "G",
                            .condition = "G < 16"},
                   "V=2,G=8", "V=1,G=8");
}

static void test_default_does_not_fit(void)
{
    check_stand_in((Sample){.body = "out[i] = V == 2 ? 1 : x;",
                            .values = "[0, 1, 2]",
                            .parameter = GROUPS,
                            .group = "G",
                            .size = 264},
                   "V=2,G=8", "V=1,G=8");
}

static void test_default_fails(void)
{
    check_stand_in(
        (Sample){.body = "#if V == 0\noops\n#endif\nout[i] = V == 2 ? 1 : x;", .values = "[0, 3, 1, 2]"},
        "V=2", "V=1");
}

static void test_nothing_verifies_itself(void)
{
    sample_write((Sample){.body = "out[i] = V * x + x;",
                          .values = "[0, 1]",
                          .parameter = GROUPS,
                          .group = "G",
                          .extra = "'BaselinePer': ['V']"});
    g_assert_false(is_verified(test_run(0, "measure p.json --json --rounds 1"), "trials.0.verified"));
    const TestResult *result = test_run(
        0, "measure p.json --json --rounds 1 --config V=1 --config V=1,G=8 --config G=8 --config G=16");
    g_assert_false(is_verified(result, "trials.0.verified") || is_verified(result, "trials.1.verified"));
    g_assert_true(is_verified(result, "trials.2.verified") && is_verified(result, "trials.3.verified"));
}

/* While V = 2 is the only value, it is its own baseline. */
static void test_a_stored_result_is_no_baseline(void)
{
    Sample sample = {.body = "out[i] = V == 2 ? 1 : x;", .values = "[0, 1, 2]", .condition = "V == 2"};
    sample_write(sample);
    g_assert_false(is_verified(sample_tune(""), "best.verified"));
    g_assert_false(is_verified(test_run(0, "predict p.json --json"), "verified"));
    sample.condition = "V > 0";
    sample_write(sample);
    sample_assert_statuses(sample_tune(""), "ok wrong_result");
}

static void test_first_values_are_the_default(void)
{
    sample_write((Sample){.values = "[0, 1]"});
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents("p.json", &text, NULL, NULL));
    g_autoptr(GString) json = g_string_new(text);
    g_assert_cmpint(g_string_replace(json, ", \"Default\": 0", "", 0), ==, 1);
    test_write("p.json", "%s", json->str);
    const TestResult *result = sample_tune("");
    g_assert_cmpfloat(test_number(result->json, "default_time_ms"), ==,
                      test_number(result->json, "trials.0.time_ms"));
}

/* The right variant, V = 0, is slowed so that the others lead. */
static void write_sums(const char *right, const char *other, const char *values)
{
    g_autofree char *body =
        g_strdup_printf("float y = x;\nfor (int k = 0; k < (V ? 0 : 4000); k++) y = 0.5f * (y + x);\n"
                        "int s = 1 + (x > 0) + (y > 99);\nif (V == 0) { %s } else { %s }",
                        right, other);
    sample_write((Sample){.body = body, .type = "int", .access = "ReadWrite", .values = values, .size = 512});
}

static bool has_analyser(void)
{
    return g_file_test(g_test_get_filename(G_TEST_BUILT, "swarmtune-analyse", NULL), G_FILE_TEST_EXISTS);
}

/* The basic device has one thread, so only the analyser can tell. */
static void test_proven_races(void)
{
    static const struct {
        const char *right, *other, *statuses;
    } cases[] = {
        {"atomic_add(out, s);", "out[0] += s;", "ok wrong_result"},
        {"if (i % 16 == 15) atomic_add(out + i / 16 % 4, s);",
         "if (get_local_id(0) == 15) out[get_group_id(0) % 4] += s;", "ok wrong_result"},
        {"if (i == 0) out[0] += s;", "if (get_group_id(0) == 0 && get_local_id(0) == 0) out[0] += s;",
         "ok ok"},
        {"atomic_or(out, 1);", "out[0] |= 1;", "ok ok"},
        {"if (i == 0) out[0] += s;", "if (x == in[0]) out[0] += s;", "ok ok"},
        {"if (i % 16 == 0) out[i / 16] += 16;",
         "for (int k = 0; k < 16; k++) { if (k == i % 16) out[i / 16] += 1; barrier(CLK_GLOBAL_MEM_FENCE); }",
         "ok ok"},
    };
    if (!has_analyser()) {
        g_test_skip("needs LLVM");
        return;
    }
    sample_set_variable("POCL_DEVICES", "basic");
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        write_sums(cases[index].right, cases[index].other, "[0, 1]");
        sample_assert_statuses(sample_tune("--workers 1"), cases[index].statuses);
    }
}

/* PoCL forgives the missing barriers of V = 1 and V = 2. */
static void test_missing_barriers(void)
{
    if (!has_analyser()) {
        g_test_skip("needs LLVM");
        return;
    }
    Sample sample = {
        .body = "__local float s[16], first; int l = get_local_id(0);\n"
                "s[l] = x; if (V == 3) first = in[i - l]; barrier(CLK_LOCAL_MEM_FENCE);\n"
                "for (int gap = 8; gap > 0; gap /= 2) {\n"
                "    if (l < gap) s[l] += s[l + gap];\n"
                "    if (V == 1) mem_fence(CLK_LOCAL_MEM_FENCE);\n"
                "    else if (V != 2 || gap != 2 + n / 1000) barrier(CLK_LOCAL_MEM_FENCE);\n}\n"
                "if (V == 3) { first = in[i - l]; out[i] = s[0] + first; } else out[i] = s[0] + in[i - l];"};
    sample_write(sample);
    const TestResult *result =
        test_run(0, "measure p.json --json --rounds 1 --config V=0 --config V=1 --config V=2 --config V=3");
    sample_assert_statuses(result, "ok wrong_result wrong_result ok");
    test_assert_contains(result->output, "with no barrier between");
}

static void check_measured(Sample sample, const char *statuses, const char *reason)
{
    sample.input = "'FillType': 'Random', 'FillValue': 8";
    sample.values = "[0, 1, 2]";
    sample_write(sample);
    const TestResult *result =
        test_run(0, "measure p.json --json --rounds 1 --config V=0 --config V=1 --config V=2");
    sample_assert_statuses(result, statuses);
    test_assert_contains(result->output, reason);
}

/* The declared numbers are all positive. Where one gives an index, they must stay so. */
static void test_stretched_numbers(void)
{
    if (!has_analyser()) {
        g_test_skip("needs LLVM");
        return;
    }
    check_measured((Sample){.body = "out[i] = V == 1 ? x : V == 2 ? fmax(x, -x) : fabs(x);"},
                   "ok wrong_result ok", "larger or negative numbers");
    check_measured((Sample){.body = "out[i] = (V == 1 ? x : fabs(x)) + in[(int)x];"}, "ok ok ok", "");
}

/* A processor runs a group's items in turn, so V = 1 loses no count there. */
static void test_scattered_sums(void)
{
    if (!has_analyser()) {
        g_test_skip("needs LLVM");
        return;
    }
    check_measured((Sample){.body = "__local int counts[16]; int l = get_local_id(0), bin = (int)x & 15;\n"
                                    "counts[l] = 0; barrier(CLK_LOCAL_MEM_FENCE);\n"
                                    "if (V == 0) atomic_inc(counts + bin);\n"
                                    "if (V == 1) counts[bin]++;\n"
                                    "for (int k = 0; V == 2 && k < 16; k++) {\n"
                                    "    if (l == k) counts[bin]++;\n"
                                    "    barrier(CLK_LOCAL_MEM_FENCE);\n}\n"
                                    "barrier(CLK_LOCAL_MEM_FENCE); out[i] = counts[l] + x;"},
                   "ok wrong_result ok", "at places that data choose");
}

/* The data choose the element, so only contention can tell. */
static void test_contention(void)
{
    if (g_get_num_processors() < 2) {
        g_test_skip("needs two cores");
        return;
    }
    write_sums("if (i % 16 == 0) atomic_add(out + (x > 2), s);",
               "if (i % 16 == 0) { if (V == 1) out[x > 2] += s; else atomic_add(out + (x > 2), s); }",
               "[0, 1]");
    sample_assert_statuses(sample_tune("--workers 1"), "ok wrong_result");
    write_sums("atomic_add(out + (x > 2), s);", "atomic_add(out + (x > 2), s);", "[0, 1]");
    sample_assert_statuses(sample_tune("--workers 1"), "ok ok");
}

static void test_many_races(void)
{
    if (!has_analyser()) {
        g_test_skip("needs LLVM");
        return;
    }
    sample_set_variable("POCL_DEVICES", "basic");
    sample_write((Sample){.body =
                              "float y = x; for (int k = 0; k < (V ? 0 : 4000); k++) y = 0.5f * (y + x);\n"
                              "if (V) out[0] += 1 + (x > 0); else atomic_add(out, 1 + (y > 0));",
                          .type = "int",
                          .access = "ReadWrite",
                          .values = "[0, 1]",
                          .group = "G",
                          .parameter = "{'Name': 'G', 'Type': 'int', 'Values': '[1, 2, 4, 8, 16, 32]'}"});
    const TestResult *result = sample_tune("--workers 1");
    g_assert_cmpint(test_number(result->json, "best.config.V"), ==, 0);
    const char *query = "SELECT 'left' || count(*) FROM current_trials WHERE status = 'ok'";
    test_assert_contains(test_run(0, "sql \"%s\"", query)->output, "left6");
    test_assert_contains(test_run(1, "measure p.json --config V=1 --db other.db")->messages, "has a race");
    g_assert_cmpint(test_number(test_run(0, "best --json")->json, "best.0.config.V"), ==, 0);
    g_assert_cmpint(test_number(sample_tune("--workers 1")->json, "best.config.V"), ==, 0);
}

/* The driver cuts short the launches of V = 2 from the second run on, as if the first had checked too little.
 */
static void test_a_reused_winner_is_verified_again(void)
{
    sample_write((Sample){
        .body = "float y = x; for (int k = 0; k < (V == 2 ? 0 : 4000); k++) y = 0.5f * (y + x);\nout[i] = y;",
        .values = "[1, 2]",
        .group = "V"});
    g_assert_cmpint(test_number(sample_tune("")->json, "best.config.V"), ==, 2);
    sample_mock("short_launch");
    sample_assert_statuses(sample_tune(""), "ok wrong_result");
    g_assert_cmpint(test_number(test_run(0, "best --json")->json, "best.0.config.V"), ==, 1);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/winners/default-ruled-out", test_default_ruled_out);
    test_add("/winners/default-does-not-fit", test_default_does_not_fit);
    test_add("/winners/default-fails", test_default_fails);
    test_add("/winners/nothing-verifies-itself", test_nothing_verifies_itself);
    test_add("/winners/stored-result", test_a_stored_result_is_no_baseline);
    test_add("/winners/proven-races", test_proven_races);
    test_add("/winners/missing-barriers", test_missing_barriers);
    test_add("/winners/stretched-numbers", test_stretched_numbers);
    test_add("/winners/scattered-sums", test_scattered_sums);
    test_add("/winners/contention", test_contention);
    test_add("/winners/many-races", test_many_races);
    test_add("/winners/reused", test_a_reused_winner_is_verified_again);
    test_add("/winners/first-values", test_first_values_are_the_default);
    return g_test_run();
}
