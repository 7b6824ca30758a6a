/* swarmtune-mpi under mpirun: on PoCL, and with replayed devices where a rank must be fast, slow or broken.
 */
#include "tests/tune/sample.h"

#include <glib/gstdio.h>
#include <math.h>
#include <signal.h>
#include <sys/wait.h>

#define VALUE_COUNT 60
#define NO_DEVICE "OCL_ICD_VENDORS=/nonexistent"
#define REPLAY "bench/swarmtune-replay"

/* A rank for each of the NULL-terminated `settings`, which are words for env. */
static GStrv mpirun_words(const char *program, const char *arguments, const char *const *settings)
{
    g_autofree char *path = g_shell_quote(g_test_get_filename(G_TEST_BUILT, program, NULL));
    g_autoptr(GString) line = g_string_new("mpirun --oversubscribe --bind-to none");
    for (const char *const *rank = settings; *rank; rank++)
        g_string_append_printf(line, "%s -n 1 env %s %s %s", rank == settings ? "" : " :", *rank, path,
                               arguments);
    GStrv words = NULL;
    g_assert_true(g_shell_parse_argv(line->str, NULL, &words, NULL));
    return words;
}

#define RUN_RANKS(status, program, arguments, ...) \
    test_run_words(status,                         \
                   mpirun_words(program, arguments " --json", (const char *const[]){__VA_ARGS__, NULL}))

/* Settings for a rank that works elsewhere, and that cannot see the test's folder where that can be arranged.
 */
static const char *stranger(void)
{
    g_autofree char *folder = g_get_current_dir();
    int status = 1;
    g_spawn_command_line_sync("sh -c 'unshare -m mount -t tmpfs none . 2>/dev/null'", NULL, NULL, &status,
                              NULL);
    char *settings =
        status == 0
            ? g_strdup_printf("-C / unshare -m sh -c 'mount -t tmpfs none %s && exec \"$@\"' -", folder)
            : g_strdup("-C /");
    g_test_queue_free(settings);
    return settings;
}

static void test_a_problem_travels(void)
{
    test_write("half.h", "#define HALF 0.5f\n");
    g_autofree char *data = g_strnfill(5 << 20, 'A');
    test_write("in.bin", "%s", data);
    sample_write((Sample){
        .prelude = "#include \"half.h\"",
        .body = "if (V == 2) *(__global volatile int *)(8L * i) = 1; out[i] = V == 3 ? 0 : HALF * x;",
        .values = "[0, 1, 2, 3, 4, 5]",
        .input = "'FillType': 'BinaryRaw', 'DataSource': 'in.bin'",
        .size = 5 << 18});
    const TestResult *result =
        RUN_RANKS(0, "swarmtune-mpi", "tune p.json --strategy exhaustive", NO_DEVICE, stranger());
    sample_assert_statuses(result, "ok ok crashed wrong_result ok ok");
    test_assert_contains(test_text(result->json, "finals_site"), "rank 1");
}

static void test_workloads_travel(void)
{
    g_autofree char *library = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(g_test_get_filename(G_TEST_BUILT, "tests/tune/normalise.so", NULL),
                                      &library, &size, NULL));
    g_assert_true(g_file_set_contents("own.so", library, (gssize)size, NULL));
    test_write("baskets.dat", "1 2 3\n1 2\n2 3\n");
    test_write("c.json", "{\"budget\": 1, \"problems\": [{\"problem\": \"own.so\", \"set\": \"length=99\"}, "
                         "{\"problem\": \"apriori\", "
                         "\"input\": \"baskets.dat\", \"set\": {\"min-support\": 2}}]}");
    const cJSON *json = RUN_RANKS(0, "swarmtune-mpi", "campaign c.json", NO_DEVICE, stranger())->json;
    test_assert_contains(test_text(json, "problems.0.trials.0.site"), "rank 1");
    g_assert_cmpstr(test_text(json, "problems.0.trials.0.status"), ==, "ok");
    g_assert_cmpstr(test_text(json, "problems.1.trials.0.status"), ==, "ok");
}

static void test_ranks_on_one_processor_take_turns(void)
{
    sample_write((Sample){0});
    g_autofree char *mock = g_strconcat(
        "MOCK_WATCH=1 LD_PRELOAD=", g_test_get_filename(G_TEST_BUILT, "tests/tune/mock_driver.so", NULL),
        NULL);
    sample_assert_statuses(RUN_RANKS(0, "swarmtune-mpi", "tune p.json --strategy exhaustive", mock, mock),
                           "ok ok ok ok");
    sample_assert_undisturbed();
}

/* A record in which V takes `scale` * (100 + |V - best|) / 100 ms, and its settings for a rank. */
static const char *record(const char *path, double scale, int best, int build_ms)
{
    sample_write(
        (Sample){.body = "out[i] = V;", .values = "[0] + list(range(1, " G_STRINGIFY(VALUE_COUNT) "))"});
    g_autoptr(GString) lines = g_string_new(NULL);
    for (int value = 0; value < VALUE_COUNT; value++)
        g_string_append_printf(lines, "V=%d %f %d 0\n", value, scale * (100 + abs(value - best)) / 100,
                               build_ms);
    test_write(path, "%s", lines->str);
    char *settings = g_strconcat("SWARMTUNE_REPLAY=", path, NULL);
    g_test_queue_free(settings);
    return settings;
}

#define EXHAUST "tune p.json --strategy exhaustive --workers 1"

/* One rank measures everything three times as fast, and is stuck on the last and best configuration if it
 * gets that. So the other's time for the best is worse than all of its own. */
static void test_a_faster_rank_cannot_pick_the_winner(void)
{
    const char *fast = record("fast/gpu", 1, VALUE_COUNT - 1, 1),
               *slow = record("slow/gpu", 3, VALUE_COUNT - 1, 50);
    g_autofree char *lines = NULL;
    g_assert_true(g_file_get_contents("fast/gpu", &lines, NULL, NULL));
    test_write("fast/gpu", "V=%d 1 0 1000000\n%s", VALUE_COUNT - 1, lines);
    const cJSON *json = RUN_RANKS(0, REPLAY, EXHAUST " --timeout 1000", fast, slow)->json;
    test_assert_contains(test_text(json, "trials.59.site"), "rank 1");
    g_assert_cmpint(test_number(json, "best.config.V"), ==, VALUE_COUNT - 1);
    double scale = strstr(test_text(json, "finals_site"), "rank 1") ? 3 : 1;
    g_assert_cmpfloat_with_epsilon(test_number(json, "best.time_ms"), scale, 1e-6);
    g_assert_cmpfloat_with_epsilon(test_number(json, "best.speedup"), 1.59, 1e-6);
}

static void test_a_slow_rank_holds_up_no_other(void)
{
    const cJSON *json =
        RUN_RANKS(0, REPLAY, EXHAUST, record("slow/gpu", 1, 7, 1000000), record("gpu", 1, 7, 5))->json;
    g_assert_cmpint(test_number(json, "measured"), ==, VALUE_COUNT);
    g_assert_cmpint(test_number(json, "best.config.V"), ==, 7);
    g_assert_cmpfloat(test_number(json, "elapsed_s"), <, 100); /* the deadline of a build is 120 s */
    test_assert_contains(test_text(json, "finals_site"), "rank 1");
}

static void test_a_broken_rank_is_left_out(void)
{
    const TestResult *result = RUN_RANKS(0, REPLAY, EXHAUST, record("gpu", 1, 7, 20),
                                         record("broken/gpu", NAN, 7, 0), "SWARMTUNE_REPLAY=no/gpu");
    test_assert_contains(result->messages, "fails here");
    test_assert_contains(result->messages, "rank 2");
    g_assert_cmpint(test_number(result->json, "measured"), ==, VALUE_COUNT);
    g_assert_null(strstr(result->output, "launch_failed"));
}

/* The quick device is done before the other's second proposals, whose own results lead the other way. */
static void test_unlike_devices_borrow(void)
{
    const char *quick = record("quick", 50, 41, 0), *slow = record("slow", 1, 0, 300);
    const cJSON *json = RUN_RANKS(0, REPLAY, "tune p.json --budget 10 --workers 1", quick, slow)->json,
                *trial = NULL;
    g_assert_cmpfloat(test_number(json, "runs.0.best.time_ms"), >=, 50);
    g_assert_cmpint(test_number(json, "runs.1.best.config.V"), ==, 0);
    bool has_borrowed = false;
    cJSON_ArrayForEach(trial, test_item(json, "runs.1.trials"))
        has_borrowed |= test_number(trial, "config.V") == test_number(json, "runs.0.best.config.V");
    g_assert_true(has_borrowed);
}

static double stored_trials(void)
{
    return test_number(test_run(0, "sql --json 'SELECT count(DISTINCT config) AS n FROM trials'")->json,
                       "rows.0.n");
}

static double processor_seconds(int process)
{
    clockid_t clock = 0;
    struct timespec time = {0};
    g_assert_true(clock_getcpuclockid(process, &clock) == 0 && clock_gettime(clock, &time) == 0);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void test_ranks_rest_and_may_die(void)
{
    const char *gpu = record("gpu", 1, 7, 500);
    g_autofree char *known = g_strconcat(gpu, " sh -c 'echo $$ >pid && exec \"$@\"' -", NULL), *pid = NULL;
    g_auto(GStrv) words = mpirun_words(REPLAY, EXHAUST, (const char *const[]){gpu, known, NULL});
    GPid mpirun = 0;
    g_assert_true(g_spawn_async(NULL, words, NULL,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                                    G_SPAWN_STDERR_TO_DEV_NULL,
                                NULL, NULL, &mpirun, NULL));
    int status = 0;
    while (stored_trials() == 0) {
        g_assert_cmpint(waitpid(mpirun, &status, WNOHANG), ==, 0);
        g_usleep(100000);
    }
    g_assert_true(g_file_get_contents("pid", &pid, NULL, NULL));
    int rank = (int)g_ascii_strtoll(pid, NULL, 10);
    double before_s = processor_seconds(rank);
    g_usleep(500000);
    g_assert_cmpfloat(processor_seconds(rank) - before_s, <, 0.1);

    g_assert_cmpint(kill(rank, SIGKILL), ==, 0);
    g_assert_cmpint(waitpid(mpirun, &status, 0), ==, mpirun);
    double kept = stored_trials();
    gpu = record("gpu", 1, 7, 0);
    const cJSON *json = RUN_RANKS(0, REPLAY, EXHAUST, gpu, gpu)->json;
    g_assert_cmpint(test_number(json, "reused"), ==, kept);
    g_assert_cmpint(test_number(json, "measured"), ==, VALUE_COUNT - kept);
    g_assert_cmpint(test_number(json, "best.config.V"), ==, 7);
}

/* Unasked, Open MPI binds each of two ranks to a core. */
static void test_two_ranks_keep_their_cores(void)
{
    const cJSON *alone = test_run(0, "devices --json")->json;
    const char *words[] = {
        "mpirun",  "--oversubscribe", "-n", "2", g_test_get_filename(G_TEST_BUILT, "swarmtune-mpi", NULL),
        "devices", "--json",          NULL};
    const cJSON *devices = test_item(test_run_words(0, g_strdupv((char **)words))->json, "devices");
    const cJSON *second = cJSON_GetArrayItem(devices, cJSON_GetArraySize(devices) / 2);
    g_assert_cmpint(test_number(second, "rank"), ==, 1);
    if (g_get_num_processors() == sysconf(_SC_NPROCESSORS_ONLN))
        g_assert_cmpint(test_number(second, "compute_units"), ==,
                        test_number(alone, "devices.0.compute_units"));
}

static void test_bad_input_ends_all_ranks(void)
{
    test_assert_contains(test_text(RUN_RANKS(2, "swarmtune-mpi", "tune absent.json", "", "")->json, "error"),
                         "absent.json");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    g_autofree char *mpirun = g_find_program_in_path("mpirun");
    g_setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", true);
    g_setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", true);
    g_setenv("OMPI_MCA_odls_base_sigkill_timeout", "0", true);
    g_setenv("LSAN_OPTIONS", "detect_leaks=0", true); /* Open MPI leaks, from modules that it has unloaded */
    if (!mpirun)
        return g_test_run();
    test_add("/ranks/problem", test_a_problem_travels);
    test_add("/ranks/workloads", test_workloads_travel);
    test_add("/ranks/turns", test_ranks_on_one_processor_take_turns);
    test_add("/ranks/faster", test_a_faster_rank_cannot_pick_the_winner);
    test_add("/ranks/slow", test_a_slow_rank_holds_up_no_other);
    test_add("/ranks/broken", test_a_broken_rank_is_left_out);
    test_add("/ranks/unlike", test_unlike_devices_borrow);
    test_add("/ranks/rest-and-death", test_ranks_rest_and_may_die);
    test_add("/ranks/binding", test_two_ranks_keep_their_cores);
    test_add("/ranks/bad-input", test_bad_input_ends_all_ranks);
    return g_test_run();
}
