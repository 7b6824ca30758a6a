/* Budgets, carrying on after a stop, and when stored results stand. */
#include "tests/tune/sample.h"

#include <signal.h>
#include <sys/wait.h>

static void assert_counts(const TestResult *result, int measured, int reused)
{
    g_assert_cmpint(test_number(result->json, "measured"), ==, measured);
    g_assert_cmpint(test_number(result->json, "reused"), ==, reused);
    g_assert_cmpint(cJSON_GetArraySize(test_item(result->json, "trials")), ==, measured + reused);
}

static void test_a_finished_command_tries_none(void)
{
    static const char *const strategies[] = {"swarm", "pso", "sso", "random"};
    sample_write((Sample){.values = "[0] + list(range(1, 200))"});
    for (size_t index = 0; index < G_N_ELEMENTS(strategies); index++) {
        g_autofree char *command = g_strdup_printf("tune p.json --json --budget 9 --strategy %s --db %zu.db",
                                                   strategies[index], index);
        const TestResult *first = test_run(0, "%s", command), *second = test_run(0, "%s", command);
        assert_counts(first, 9, 0);
        assert_counts(second, 0, 9);
        g_assert_true(cJSON_Compare(test_item(first->json, "best"), test_item(second->json, "best"), true));
        const TestResult *stored = test_run(0, "best p.json --json --db %zu.db", index);
        g_assert_true(cJSON_Compare(test_item(first->json, "best.config"),
                                    test_item(stored->json, "best.0.config"), true));
    }
    assert_counts(test_run(0, "tune p.json --json --budget 12 --db 0.db"), 3, 9);
}

static void test_a_search_without_budget_stops_and_stays_stopped(void)
{
    sample_write((Sample){.values = "[0] + list(range(1, 5000))"});
    const TestResult *first = test_run(0, "tune p.json --json");
    g_assert_cmpstr(test_text(first->json, "ending"), ==, "settled");
    assert_counts(test_run(0, "tune p.json --json"), 0, (int)test_number(first->json, "measured"));
}

static void test_small_budgets_and_spaces(void)
{
    sample_write((Sample){.values = "[0, 1, 2]"});
    const TestResult *result = test_run(0, "tune p.json --json --budget 1 --strategy pso");
    assert_counts(result, 1, 0);
    g_assert_cmpint(test_number(result->json, "best.config.V"), ==, 0);
    assert_counts(test_run(0, "tune p.json --json --budget 100"), 2, 1);
}

static void test_bad_options(void)
{
    static const char *const options[] = {
        "--budget 0",       "--budget -1",   "--budget 1.5",     "--time nan",      "--time 0",
        "--timeout x",      "--flags quick", "--seed -3",        "--strategy best", "--device 77",
        "--objective tiem", "--limit error", "--baseline-per W", "--size 4y4",      "--input a",
    };
    sample_write((Sample){0});
    for (size_t index = 0; index < G_N_ELEMENTS(options); index++)
        test_text(test_run(2, "tune p.json --json %s", options[index])->json, "error");
    test_run(1, "best");
}

static void test_changes_are_measured_afresh(void)
{
    Sample sample = {.prelude = "#include \"factor.h\"", .body = "out[i] = FACTOR * x;", .values = "[0]"};
    test_write("factor.h", "#define FACTOR 2\n");
    sample_write(sample);
    assert_counts(sample_tune(""), 1, 0);
    test_write("factor.h", "#define FACTOR 3\n");
    assert_counts(sample_tune(""), 1, 0);
    sample.extra = "'CompilerOptions': ['-cl-mad-enable']";
    sample_write(sample);
    assert_counts(sample_tune(""), 1, 0);
    sample.input = "'FillType': 'Random', 'RandomSeed': 5";
    sample_write(sample);
    assert_counts(sample_tune(""), 1, 0);
    assert_counts(sample_tune("--size 512"), 1, 0);
    assert_counts(sample_tune("--cold-cache"), 1, 0);
    sample.values = "[0, 1, 2]";
    sample_write(sample);
    assert_counts(sample_tune(""), 2, 1);
    sample_set_variable("POCL_MAX_PTHREAD_COUNT", "1");
    assert_counts(sample_tune(""), 3, 0);
}

/* The later run has only wrong configurations to measure, so it must bring the stored baseline back. */
static void test_a_longer_list_keeps_its_baseline(void)
{
    Sample sample = {.body = "out[i] = V < 2 ? x : 0;", .values = "[0, 1]"};
    sample_write(sample);
    sample_tune("");
    sample.values = "[0, 2, 3]";
    sample_write(sample);
    sample_assert_statuses(sample_tune(""), "ok wrong_result wrong_result");
}

static int count_workers(void)
{
    g_autofree char *folder = g_get_current_dir();
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    int count = 0;
    for (const char *name = NULL; (name = g_dir_read_name(processes));) {
        g_autofree char *link = g_build_filename("/proc", name, "cwd", NULL),
                        *target = g_file_read_link(link, NULL);
        g_autofree char *path = g_build_filename("/proc", name, "comm", NULL), *command = NULL;
        count += g_strcmp0(target, folder) == 0 && g_file_get_contents(path, &command, NULL, NULL) &&
                 g_str_has_prefix(command, "swarmtune");
    }
    return count;
}

/* V = 5 hangs, and with one worker the five before it are stored by then. */
static int stop_midway(int signal_number)
{
    sample_write((Sample){.body = "volatile __global float *p = out + i; do *p = x; while (V == 5);",
                          .values = "[0, 1, 2, 3, 4, 5, 6, 7]"});
    g_auto(GStrv) words = test_command_line("tune p.json --strategy exhaustive --workers 1 --timeout 600");
    GPid tuner = 0;
    g_assert_true(
        g_spawn_async(NULL, words, NULL,
                      G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                      NULL, NULL, &tuner, NULL));
    int status = 0;
    while (!strstr(test_run(0, "sql \"SELECT 'stored' || count(*) FROM trials\"")->output, "stored5")) {
        g_assert_cmpint(waitpid(tuner, &status, WNOHANG), ==, 0);
        g_usleep(50000);
    }
    g_assert_cmpint(count_workers(), >=, 2); /* the driver forks to link */
    kill(tuner, signal_number);
    waitpid(tuner, &status, 0);
    for (int wait = 0; wait < 200 && count_workers() > 0; wait++)
        g_usleep(50000);
    g_assert_cmpint(count_workers(), ==, 0);
    return status;
}

static void test_interruption(void)
{
    int status = stop_midway(SIGINT);
    g_assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 130);
    assert_counts(sample_tune("--timeout 1"), 3, 5);
}

static void test_kill(void)
{
    g_autofree char *cache = g_canonicalize_filename("cache", NULL);
    sample_set_variable("XDG_CACHE_HOME", cache);
    g_assert_true(WIFSIGNALED(stop_midway(SIGKILL)));
    assert_counts(sample_tune("--timeout 1"), 3, 5);
    g_autoptr(GDir) left = g_dir_open("cache/swarmtune", 0, NULL);
    for (const char *name = NULL; (name = g_dir_read_name(left));)
        g_assert_cmpstr(name, ==, "analyses");
}

static void test_no_code_is_built_twice(void)
{
    sample_write((Sample){.body = "out[i] = V * 0 + x;",
                          .values = "[0, 1]",
                          .group = "G",
                          .parameter = "{'Name': 'G', 'Type': 'int', 'Values': '[4, 8, 16]'}"});
    sample_mock("gpu");
    sample_set_variable("MOCK_LOG", "built.txt");
    assert_counts(sample_tune("--workers 2"), 6, 0);
    g_assert_cmpint(sample_count_built("#define V "), ==, 2);
}

/* All share one program, so nothing but the device's choice can change their order. */
static void test_newer_proposals_overtake(void)
{
    sample_write((Sample){.values = "[0]",
                          .group = "G",
                          .parameter = "{'Name': 'G', 'Type': 'int', 'Values': '[4, 8, 16, 32, 64, 128]'}"});
    sample_mock("gpu");
    const char *limits[] = {"--budget 6", "--time 60"};
    for (size_t is_timed = 0; is_timed < G_N_ELEMENTS(limits); is_timed++) {
        const cJSON *tuned = test_run(0, "tune p.json --flags none --workers 4 --json --db %zu.db %s",
                                      is_timed, limits[is_timed])
                                 ->json;
        g_assert_cmpint(test_number(tuned, "measured"), ==, 6);
        const char *query =
            "SELECT config ->> 'G' AS g FROM measurements WHERE position < 6 ORDER BY position";
        const cJSON *launched = test_run(0, "sql \"%s\" --json --db %zu.db", query, is_timed)->json;
        const cJSON *proposal = test_item(tuned, "trials")->child;
        bool is_in_order = true;
        for (const cJSON *row = test_item(launched, "rows")->child; row;
             row = row->next, proposal = proposal->next)
            is_in_order &= test_number(row, "g") == test_number(proposal, "config.G");
        g_assert_cmpint(is_in_order, !=, is_timed);
    }
}

static void test_sizes_share_their_builds(void)
{
    sample_write((Sample){.body = "out[i] = V * 0 + x;", .values = "[0]"});
    sample_mock("gpu");
    sample_set_variable("MOCK_LOG", "built.txt");
    const cJSON *json = sample_tune("--size 64 --size 128 --size 4096 --workers 2")->json;
    g_assert_cmpstr(test_text(json, "runs.2.trials.0.status"), ==, "ok");
    g_assert_cmpint(test_number(json, "runs.2.best.global_size.0"), ==, 4096);
    g_assert_cmpint(sample_count_built("#define V "), ==, 1);
}

static void test_inputs_share_their_workers(void)
{
    test_write("few.dat", "1 2 3\n1 2\n2 3\n");
    test_write("more.dat", "1 2 3\n1 2\n2 3\n4 5 6 7\n4 5 6 7\n");
    const char *command = "tune apriori --set min-support=2 --budget 1 --json";
    const cJSON *json = test_run(0, "%s --input few.dat --input more.dat", command)->json;
    g_assert_cmpstr(test_text(json, "runs.1.trials.0.status"), ==, "ok");
    g_assert_cmpint(test_number(json, "runs.1.measured"), ==, 1);
    g_assert_cmpint(test_number(test_run(0, "%s --input more.dat", command)->json, "reused"), ==, 1);
    test_write("empty.dat", "%s", "");
    test_assert_contains(test_run(2, "%s --input few.dat --input empty.dat", command)->messages, "empty.dat");
}

#define TILE "{'Name': 'T', 'Type': 'int', 'Values': '[1, 2]'"

static void test_declaring_activity_keeps_results(void)
{
    Sample sample = {.body = "out[i] = V ? x + 0 * T : x;", .values = "[0, 1]", .parameter = TILE "}"};
    sample_write(sample);
    test_run(0, "measure p.json --config V=0,T=2 --config V=1,T=2 --rounds 1 --workers 1");
    sample.parameter = TILE ", 'Active': 'V == 1'}";
    sample_write(sample);
    const TestResult *result = sample_tune("--workers 1");
    sample_assert_statuses(result, "ok ok ok");
    g_assert_cmpint(test_number(result->json, "reused"), ==, 2);
    sample.parameter = TILE ", 'Active': 'W == 1'}";
    sample_write(sample);
    test_assert_contains(test_run(2, "space p.json")->messages, "TuningParameters[1].Active: column 1");
}

static void test_a_short_time_gives_a_verified_answer(void)
{
    sample_write((Sample){0});
    const TestResult *result = sample_tune("--time 0.01 --workers 1");
    g_assert_cmpint(test_number(result->json, "measured"), >=, 2);
    g_assert_true(cJSON_IsTrue(cJSON_GetObjectItem(cJSON_GetObjectItem(result->json, "best"), "verified")));
    test_assert_contains(test_run(0, "sql 'SELECT stage FROM trials'")->output, "winner");
}

static void test_predict_recalls_the_method(void)
{
    sample_write((Sample){.body = "out[i] = x * (1 + 0.001f * V);", .values = "[0, 1]"});
    sample_assert_statuses(sample_tune("--tolerance 0.01 --cold-cache --workers 1"), "ok ok");
    g_assert_cmpstr(test_text(test_run(0, "predict p.json --json")->json, "source"), ==, "measured");
    g_assert_cmpstr(test_text(test_run(0, "predict p.json --tolerance 0.1 --json")->json, "source"), ==,
                    "default");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/reuse/finished-command", test_a_finished_command_tries_none);
    test_add("/reuse/no-budget", test_a_search_without_budget_stops_and_stays_stopped);
    test_add("/reuse/small-budgets", test_small_budgets_and_spaces);
    test_add("/reuse/sizes", test_sizes_share_their_builds);
    test_add("/reuse/inputs", test_inputs_share_their_workers);
    test_add("/reuse/bad-options", test_bad_options);
    test_add("/reuse/changes", test_changes_are_measured_afresh);
    test_add("/reuse/stored-baseline", test_a_longer_list_keeps_its_baseline);
    test_add("/reuse/interruption", test_interruption);
    test_add("/reuse/kill", test_kill);
    test_add("/reuse/builds", test_no_code_is_built_twice);
    test_add("/reuse/overtaking", test_newer_proposals_overtake);
    test_add("/reuse/activity", test_declaring_activity_keeps_results);
    test_add("/reuse/short-time", test_a_short_time_gives_a_verified_answer);
    test_add("/reuse/method", test_predict_recalls_the_method);
    return g_test_run();
}
