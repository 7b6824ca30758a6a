/* Kernels and drivers that go wrong: each fault is one recorded trial, and the search goes on. */
#include "tests/tune/sample.h"

#include <math.h>
#include <stdio.h>

/* V = 2 runs `fault`; the others are right. */
static const TestResult *check_fault(const char *fault, const char *status, const char *phase,
                                     const char *reason)
{
    g_autofree char *body = g_strdup_printf("#if V == 2\n%s\n#else\nout[i] = 2 * x;\n#endif", fault);
    g_autofree char *statuses = g_strdup_printf("ok ok %s ok", status);
    sample_write((Sample){.body = body});
    const TestResult *result = sample_tune("--timeout 1");
    sample_assert_statuses(result, statuses);
    g_assert_cmpstr(test_text(result->json, "trials.2.phase"), ==, phase);
    test_assert_contains(test_text(result->json, "trials.2.reason"), reason);
    g_assert_cmpint(test_number(sample_tune("--timeout 1")->json, "measured"), ==, 0);
    return result;
}

static void test_crash(void)
{
    check_fault("out[i + (1L << 44)] = x;", "crashed", "launch", "signal 11");
}

static void test_hang(void)
{
    check_fault("volatile __global float *p = out + i; do *p = 1; while (*p > 0);", "timed_out", "launch",
                "within 1 s");
    g_assert_cmpint(test_number(sample_tune("--timeout 1.2")->json, "measured"), ==, 1);
}

static void test_compile_error(void)
{
    check_fault("out[i] = undeclared;", "build_failed", "build", "k.cl:5:");
}

static void test_local_memory(void)
{
    check_fault("__local float big[1 << 24]; big[i << 10] = x; barrier(CLK_LOCAL_MEM_FENCE); out[i] = big[(i "
                "^ 1) << 10];",
                "over_limit", "launch", "local memory");
}

static void test_wrong(void)
{
    check_fault("out[i] = i == 200 ? x : 2 * x;", "wrong_result", "verify", "out[200] is");
}

static void test_nan(void)
{
    check_fault("out[i] = NAN;", "wrong_result", "verify", "nan");
}

static void test_stale_output(void)
{
    check_fault("if (i < 8) out[i] = 2 * x;", "wrong_result", "verify", "out[8] is left unwritten");
}

static void test_clobbered_input(void)
{
    check_fault("out[i] = 2 * x; if (i == 9) ((__global float *)in)[i] = 0;", "wrong_result", "verify",
                "input in[9]");
}

static void test_overrun(void)
{
    check_fault("out[i] = 2 * x; if (i < 4) out[n + i] = in[n + i];", "wrong_result", "verify",
                "past the end of 'out'");
}

static void test_underrun(void)
{
    check_fault("out[i] = 2 * x; if (i == 0) out[-3] = 0;", "wrong_result", "verify",
                "before the start of 'out'");
}

static void test_impossible_groups(void)
{
    sample_write((Sample){.values = "[16, 1048576, 3, 32]", .group = "V", .size = 1048576});
    const TestResult *result = sample_tune("");
    sample_assert_statuses(result, "ok over_limit launch_failed ok");
    g_assert_cmpstr(test_text(result->json, "trials.1.phase"), ==, "plan");
    test_assert_contains(test_text(result->json, "trials.2.reason"), "RoundGlobalSize");
}

static void test_nothing_works(void)
{
    sample_write((Sample){
        .prelude = "__attribute__((reqd_work_group_size(2, 1, 1)))", .values = "[8, 16]", .group = "V"});
    const TestResult *result = test_run(1, "tune p.json --json");
    g_assert_true(cJSON_IsNull(test_item(result->json, "best")));
    test_assert_contains(result->messages, "2 launch_failed");
    test_assert_contains(result->messages, "reqd_work_group_size is 2x1x1");
    test_run(1, "best");
}

static void test_empty_space(void)
{
    sample_write((Sample){.condition = "V > 99"});
    test_assert_contains(test_run(1, "tune p.json")->messages, "p.json: ConfigurationSpace.Conditions[0]");
}

static void test_misdeclared_kernels(void)
{
    static const char *const cases[][2] = {
        {"k(__global float *a, __global float *b, int c)", "takes 3 arguments, but the file gives 2"},
        {"k(__global float *a, long b)", "Arguments[1]: it is a buffer, but the kernel takes a scalar"},
        {"other(__global float *a, __global float *b)", "no kernel 'k'"},
    };
    sample_write((Sample){0});
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        test_write("k.cl", "__kernel void %s { a[0] = 1; }", cases[index][0]);
        test_assert_contains(test_run(2, "tune p.json")->messages, cases[index][1]);
    }
}

static const TestResult *tune_with_mock(const char *fault, const char *options)
{
    sample_write((Sample){.body = "out[i] = V ? x : 0;", .values = "[1, 2, 4, 8]", .group = "V"});
    sample_mock(fault);
    return sample_tune(options);
}

static void test_broken_context(void)
{
    sample_assert_statuses(tune_with_mock("broken_context", "--workers 1"), "ok launch_failed ok ok");
}

static void test_too_many_registers(void)
{
    sample_assert_statuses(tune_with_mock("too_many_registers", "--workers 1"), "ok over_limit ok ok");
}

static void test_passing_trouble(void)
{
    sample_assert_statuses(tune_with_mock("kills", "--workers 1"), "ok ok ok ok");
    sample_assert_statuses(tune_with_mock("dead_process", "--workers 1 --db other.db"), "ok ok ok ok");
}

static void test_suspended_job(void)
{
    sample_assert_statuses(tune_with_mock("suspended_job", "--workers 1 --timeout 1"), "ok ok ok ok");
    g_assert_true(g_file_test("suspended", G_FILE_TEST_EXISTS));
}

static void test_suspended_worker(void)
{
    sample_assert_statuses(tune_with_mock("suspended_worker", "--workers 1 --timeout 1"), "ok ok ok ok");
    g_assert_true(g_file_test("suspended", G_FILE_TEST_EXISTS));
}

static void test_lasting_trouble(void)
{
    static const char *const cases[][2] = {
        {"dead_device", "no longer runs"},           {"lost_device", "no longer runs"},
        {"dead_compiler", "no longer builds"},       {"endless_kills", "killed from outside"},
        {"full_disk", "lacks memory or disk space"},
    };
    sample_write((Sample){.body = "out[i] = V ? x : 0;", .values = "[1, 2, 4]", .group = "V"});
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        sample_mock(cases[index][0]);
        test_assert_contains(test_run(1, "tune p.json --strategy exhaustive --workers 1")->messages,
                             cases[index][1]);
        test_assert_contains(
            test_run(0, "sql \"SELECT 'blamed' || count(*) FROM trials WHERE status <> 'ok'\"")->output,
            "blamed0");
        remove("dead");
        remove("dead compiler");
    }
}

static void test_slow_build(void)
{
    const TestResult *result = tune_with_mock("slow_build", "--build-timeout 5");
    sample_assert_statuses(result, "ok timed_out ok ok");
    g_assert_cmpstr(test_text(result->json, "trials.1.phase"), ==, "build");
}

static void test_time_limit_cuts_a_build_short(void)
{
    sample_write((Sample){.body = "out[i] = V * x;", .values = "[2]"});
    sample_mock("slow_build");
    test_assert_contains(test_run(1, "tune p.json --time 1 --build-timeout 1000")->messages,
                         "the time ran out");
}

static void write_sample_with_reference(void)
{
    sample_write((Sample){
        .body =
            "float y = 0; for (int k = 0; k < (V == 2 ? 1 : 8000); k++) y = 0.5f * (y + x); out[i] = y < 99;",
        .values = "[2, 3]",
        .size = 4096,
        .extra = "'ReferenceKernel': {'KernelName': 'plain', 'KernelFile': 'plain.cl', 'GlobalSize': {'X': "
                 "'4096'}}",
    });
    test_write(
        "plain.cl",
        "__kernel void plain(__global float *out, __global const float *in) { out[get_global_id(0)] = 1; }");
}

static void test_the_default_goes_first(void)
{
    write_sample_with_reference();
    sample_mock("late_build");
    sample_assert_statuses(sample_tune("--workers 3"), "ok ok");
    const char *query = "SELECT config FROM steps JOIN trials ON id = trial_id WHERE position = 0";
    test_assert_contains(test_run(0, "sql '%s'", query)->output, "\"V\":2");
}

/* The search ends with only the slow configuration measured, and the default first runs in the finals. */
static void test_a_late_default_can_win(void)
{
    write_sample_with_reference();
    test_run(0, "measure p.json --config V=3 --rounds 1");
    sample_mock("slow_first_build");
    const TestResult *result = sample_tune("--workers 2 --time 10");
    sample_assert_statuses(result, "ok ok");
    g_assert_cmpint(test_number(result->json, "best.config.V"), ==, 2);
}

/* A stalled build leaves the finals to the default, and the fast ones are measured in the time that remains.
 */
static void test_a_late_rival_can_win(void)
{
    sample_write((Sample){.body = "float y = 0; for (int k = 0; k < (V == 0 ? 8000 : V > 9 ? 16000 : 1); "
                                  "k++) y = 0.5f * (y + x); out[i] = y > 1e30f ? y : x;",
                          .values = "[0] + list(range(10, 19)) + list(range(1, 9))",
                          .size = 4096});
    sample_mock("slow_first_build");
    const cJSON *json = sample_tune("--workers 1 --time 8")->json;
    SWT_JSON_FOR_EACH(trial, test_item(json, "trials"))
        g_assert_cmpfloat(test_number(json, "best.time_ms"), <, 20 * test_number(trial, "time_ms"));
}

static void test_compiler_abort(void)
{
    const TestResult *result = tune_with_mock("build_abort", "");
    sample_assert_statuses(result, "ok crashed ok ok");
    g_assert_cmpstr(test_text(result->json, "trials.1.phase"), ==, "build");
}

static void test_teardown_abort(void)
{
    sample_assert_statuses(tune_with_mock("release_abort", ""), "ok ok ok ok");
}

static void test_stopped_clock(void)
{
    const TestResult *result = tune_with_mock("stopped_clock", "");
    g_assert_cmpfloat(test_number(result->json, "best.time_ms"), >, 0);
    g_assert_true(isfinite(test_number(result->json, "best.speedup")));
}

/* One worker launches the binaries that the others build, and a builder takes its place after a crash. */
static void test_one_runner(void)
{
    sample_write(
        (Sample){.body = "out[i + (V == 1 ? 1L << 44 : 0)] = V == 3 ? 0 : x;", .values = "[0, 1, 2, 3, 4]"});
    sample_mock("gpu");
    sample_assert_statuses(sample_tune("--workers 3"), "ok crashed ok wrong_result ok");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/faults/default-goes-first", test_the_default_goes_first);
    test_add("/faults/crash", test_crash);
    test_add("/faults/hang", test_hang);
    test_add("/faults/compile-error", test_compile_error);
    test_add("/faults/local-memory", test_local_memory);
    test_add("/faults/wrong", test_wrong);
    test_add("/faults/nan", test_nan);
    test_add("/faults/stale-output", test_stale_output);
    test_add("/faults/clobbered-input", test_clobbered_input);
    test_add("/faults/overrun", test_overrun);
    test_add("/faults/underrun", test_underrun);
    test_add("/faults/impossible-groups", test_impossible_groups);
    test_add("/faults/nothing-works", test_nothing_works);
    test_add("/faults/empty-space", test_empty_space);
    test_add("/faults/misdeclared-kernels", test_misdeclared_kernels);
    test_add("/driver/broken-context", test_broken_context);
    test_add("/driver/too-many-registers", test_too_many_registers);
    test_add("/machine/passing-trouble", test_passing_trouble);
    test_add("/machine/suspended-job", test_suspended_job);
    test_add("/machine/suspended-worker", test_suspended_worker);
    test_add("/machine/lasting-trouble", test_lasting_trouble);
    test_add("/driver/slow-build", test_slow_build);
    test_add("/driver/time-limit-cuts-a-build-short", test_time_limit_cuts_a_build_short);
    test_add("/driver/late-default", test_a_late_default_can_win);
    test_add("/driver/late-rival", test_a_late_rival_can_win);
    test_add("/driver/compiler-abort", test_compiler_abort);
    test_add("/driver/teardown-abort", test_teardown_abort);
    test_add("/driver/stopped-clock", test_stopped_clock);
    test_add("/driver/one-runner", test_one_runner);
    return g_test_run();
}
