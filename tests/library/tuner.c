/* libswarmtune-tuner, as a program links it. */
#include "swarmtune/tuner.h"
#include "tests/tune/sample.h"

#include <locale.h>
#include <math.h>

#define NAME "'General': {'BenchmarkName': 'own'}, "
#define SPACE                                                                                            \
    "'ConfigurationSpace': {'TuningParameters': [{'Name': 'A', 'Values': 'range(1, 9)'}, {'Name': 'B', " \
    "'Values': [0.5, 1.5, 2.5]}], 'Conditions': ['A != 5']}"

/* The tuner lasts until the test ends. A document is written with single quotes. */
static SwtTuner *new_tuner(const char *problem)
{
    g_autofree char *text = g_strdelimit(g_strdup(problem), "'", '"');
    SwtTuner *tuner = swt_tuner_new(text);
    swt_tuner_set(tuner, "workers", "1");
    swt_tuner_set(tuner, "flags", "none");
    g_test_queue_destroy((GDestroyNotify)swt_tuner_free, tuner);
    return tuner;
}

static const cJSON *result_of(SwtTuner *tuner)
{
    cJSON *json = cJSON_Parse(swt_tuner_result(tuner));
    g_test_queue_destroy((GDestroyNotify)cJSON_Delete, json);
    return json;
}

static void assert_succeeded(SwtTuner *tuner, SwtTunerStatus status)
{
    g_assert_cmpstr(swt_tuner_error(tuner), ==, NULL);
    g_assert_cmpint(status, ==, SWT_TUNER_OK);
}

static SwtTuner *new_unchecked_tuner(void)
{
    static const char source[] = "__kernel void k(__global int *data, __global const int *other) {\n"
                                 "#if V == 0\n#error broken\n#endif\n data[get_global_id(0)] += V; }";
    static const int data[16] = {10, 20};
    SwtTuner *tuner =
        new_tuner("{'ConfigurationSpace': {'TuningParameters': [{'Name': 'V', 'Values': [0, 1, 2, 3]}]},"
                  " 'Metrics': [{'Name': 'own score', 'Better': 'Higher'}],"
                  " 'KernelSpecification': {'KernelName': 'k', 'KernelFile': 'k.cl', 'GlobalSize': {'X': "
                  "16}, 'LocalSize': {'X': 16},"
                  "  'Arguments': [{'Type': 'int32', 'MemoryType': 'Vector', 'Size': 16, 'AccessType': "
                  "'ReadWrite', 'Output': 0,"
                  "   'FillType': 'BinaryRaw', 'DataSource': 'data'},"
                  "  {'Type': 'int32', 'MemoryType': 'Vector', 'Size': 16, 'AccessType': 'ReadOnly', "
                  "'FillType': 'Random'}]}}");
    swt_tuner_add_file(tuner, "k.cl", source, strlen(source));
    swt_tuner_add_file(tuner, "data", data, sizeof data);
    return tuner;
}

static void test_runs_once(void)
{
    SwtTuner *tuner = new_unchecked_tuner();
    g_assert_cmpint(swt_tuner_run(tuner), ==, SWT_TUNER_NO_ANSWER);
    test_assert_contains(swt_tuner_error(tuner), "broken");
    swt_tuner_set(tuner, "config", "V=3");
    assert_succeeded(tuner, swt_tuner_run(tuner));
    size_t size = 0;
    const int *data = swt_tuner_output(tuner, 0, &size);
    g_assert_cmpmem(data, size, ((int[]){13, 23, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3}),
                    16 * sizeof(int));
    g_assert_true(!swt_tuner_output(tuner, 1, NULL) && !swt_tuner_output(tuner, 2, NULL));
    g_assert_false(g_file_test(g_getenv("SWARMTUNE_DB"), G_FILE_TEST_EXISTS));
}

static void judge(SwtTuner *tuner, SwtTunerEvent event, const char *text, void *seen)
{
    double value = swt_tuner_number(tuner, "V");
    if (event == SWT_TUNER_OUTPUTS) {
        g_assert_cmpfloat(((const int *)swt_tuner_output(tuner, 0, NULL))[1], ==, 20 + value);
        if (value == 3)
            swt_tuner_reject(tuner, "too much");
    }
    if (event == SWT_TUNER_TIMED)
        swt_tuner_report(tuner, "own score", 10 * value);
    if (event == SWT_TUNER_TRIAL) {
        g_autoptr(cJSON) trial = cJSON_Parse(text);
        g_string_append_printf(seen, "%s %d, ", test_text(trial, "status"),
                               cJSON_GetArraySize(test_item(trial, "samples_ms")));
    }
}

static void test_lets_the_caller_judge(void)
{
    SwtTuner *tuner = new_unchecked_tuner();
    g_autoptr(GString) seen = g_string_new(NULL);
    swt_tuner_listen(tuner, judge, seen);
    swt_tuner_set(tuner, "strategy", "exhaustive");
    swt_tuner_set(tuner, "outputs", "0");
    swt_tuner_set(tuner, "samples", "7");
    swt_tuner_set(tuner, "search-only", "1");
    swt_tuner_set(tuner, "objective", "own score");
    assert_succeeded(tuner, swt_tuner_tune(tuner));
    g_assert_cmpstr(seen->str, ==, "build_failed 0, ok 7, ok 7, wrong_result 0, ");
    g_assert_cmpfloat(swt_tuner_number(tuner, "V"), ==, 2);
    g_assert_cmpstr(test_text(result_of(tuner), "trials.3.reason"), ==, "too much");
    assert_succeeded(tuner, swt_tuner_query(tuner, "SELECT problem, metrics FROM best"));
    g_assert_cmpstr(swt_tuner_result(tuner), ==,
                    "{\"rows\":[{\"problem\":\"k\",\"metrics\":{\"own score\":20}}]}");
}

static void cancel_at_trial(SwtTuner *tuner, SwtTunerEvent event, G_GNUC_UNUSED const char *text,
                            G_GNUC_UNUSED void *data)
{
    if (event == SWT_TUNER_TRIAL)
        swt_tuner_cancel(tuner);
}

static void test_carries_on_after_cancelling(void)
{
    sample_write((Sample){.values = "[0, 1]", .body = "out[i] = x + V;"});
    SwtTuner *tuner = new_tuner("p.json");
    swt_tuner_listen(tuner, cancel_at_trial, NULL);
    g_assert_cmpint(swt_tuner_tune(tuner), ==, SWT_TUNER_CANCELLED);
    g_assert_cmpstr(test_text(result_of(tuner), "ending"), ==, "interrupted");
    swt_tuner_listen(tuner, NULL, NULL);
    swt_tuner_set(tuner, "search-only", "1");
    assert_succeeded(tuner, swt_tuner_tune(tuner));
    g_assert_cmpfloat(test_number(result_of(tuner), "reused"), ==, 1);
    g_assert_cmpstr(test_text(result_of(tuner), "trials.1.status"), ==, "wrong_result");
    assert_succeeded(tuner, swt_tuner_predict(tuner));
    g_assert_cmpstr(swt_tuner_text(tuner, "V"), ==, "0");
    swt_tuner_set(tuner, "rounds", "1");
    assert_succeeded(tuner, swt_tuner_measure(tuner));
    g_assert_cmpfloat(test_number(result_of(tuner), "trials.0.time_ms"), >, 0);
}

/* A=3, B=1.5 is the fastest that works. Returns how many times were wanted. */
static size_t converse(SwtTuner *tuner, size_t most)
{
    size_t count = 0;
    for (; count < most && swt_tuner_ask(tuner); count++) {
        double a = swt_tuner_number(tuner, "A"), b = swt_tuner_number(tuner, "B");
        g_assert_cmpfloat(a, !=, 5);
        if (a == 8)
            swt_tuner_reject(tuner, "wrong");
        swt_tuner_report(tuner, "size", a * b);
        swt_tuner_tell(tuner, a == 8 ? 0.1 : a == 7 ? NAN : 1 + fabs(a - 3) + fabs(b - 1.5));
    }
    return count;
}

static SwtTuner *new_own_tuner(const char *option, const char *value)
{
    SwtTuner *tuner = new_tuner(
        "{" NAME SPACE ", 'Metrics': [{'Name': 'size'}, {'Name': 'rate', 'Expression': 'size / time'}]}");
    swt_tuner_set(tuner, option, value);
    return tuner;
}

static void assert_answer(SwtTuner *tuner, double a, const char *b)
{
    g_assert_false(swt_tuner_ask(tuner));
    assert_succeeded(tuner, swt_tuner_status(tuner));
    g_assert_cmpfloat(swt_tuner_number(tuner, "A"), ==, a);
    g_assert_cmpstr(swt_tuner_text(tuner, "B"), ==, b);
}

static void test_asks_until_tuned(void)
{
    const char *const options[][2] = {
        {"seed", "1"}, {"budget", "21"}, {"time", "600"}, {"strategy", "exhaustive"}};
    for (size_t index = 0; index < G_N_ELEMENTS(options); index++) {
        for (int start = 0; start < 5; start++) {
            SwtTuner *tuner = new_own_tuner(options[index][0], options[index][1]);
            swt_tuner_set(tuner, "input", options[index][0]);
            size_t count = converse(tuner, start == 0 ? 10 : SIZE_MAX);
            g_assert_cmpint(count > 0, ==, start < 2);
            if (start == 0) {
                swt_tuner_cancel(tuner);
                g_assert_false(swt_tuner_ask(tuner));
                g_assert_cmpint(swt_tuner_status(tuner), ==, SWT_TUNER_CANCELLED);
                continue;
            }
            assert_answer(tuner, 3, "1.5");
            g_assert_cmpfloat(test_number(result_of(tuner), "reused"), >=, 2);
            g_assert_cmpfloat(test_number(result_of(tuner), "best.metrics.rate"), ==, 4.5);
        }
    }
    g_assert_cmpfloat(
        test_number(test_run(0, "sql --json 'SELECT count(*) AS runs FROM runs'")->json, "rows.0.runs"), ==,
        3 * 4);
    const TestResult *best = test_run(0, "best --input time --json");
    g_assert_cmpfloat(test_number(best->json, "best.0.config.A"), ==, 3);
    g_assert_cmpstr(test_text(best->json, "best.0.backend"), ==, "caller");
}

static void test_asks_for_a_reported_objective(void)
{
    g_assert_cmpuint(converse(new_own_tuner("strategy", "exhaustive"), SIZE_MAX), >,
                     0); /* with other finalists */
    for (int start = 0; start < 2; start++) {
        SwtTuner *tuner = new_own_tuner("objective", "max:size");
        swt_tuner_set(tuner, "strategy", "exhaustive");
        g_assert_cmpint(converse(tuner, SIZE_MAX) > 0, ==, start == 0);
        assert_answer(tuner, 6, "2.5");
    }
}

/* Seeded spaces, each with one best configuration, tuned by processes that end at random moments. */
static void test_survives_any_ending(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 6; round++) {
        int side = g_rand_int_range(random, 2, 7), bound = g_rand_int_range(random, 3, 12);
        g_autofree char *problem =
            g_strdup_printf("{\"General\": {\"BenchmarkName\": \"space %d\"}, \"ConfigurationSpace\": "
                            "{\"Conditions\": [\"A + B <= %d\"],"
                            " \"TuningParameters\": [{\"Name\": \"A\", \"Values\": \"range(%d)\"}, "
                            "{\"Name\": \"B\", \"Values\": \"range(%d)\"}]}}",
                            round, bound, side, side);
        int best_a = MIN(side - 1, bound), best_b = MIN(side - 1, bound - best_a);
        for (int most = g_rand_int_range(random, 1, 9), left = 0; left == 0; most *= 2) {
            SwtTuner *tuner = swt_tuner_new(problem);
            swt_tuner_set(tuner, "budget", "36");
            for (left = most; left > 0 && swt_tuner_ask(tuner); left--) {
                double a = swt_tuner_number(tuner, "A"), b = swt_tuner_number(tuner, "B");
                g_assert_cmpfloat(a + b, <=, bound);
                swt_tuner_tell(tuner, 100 - 10 * a - b);
            }
            g_assert_cmpstr(swt_tuner_error(tuner), ==, NULL);
            g_assert_true(left == 0 ||
                          (swt_tuner_number(tuner, "A") == best_a && swt_tuner_number(tuner, "B") == best_b));
            swt_tuner_free(tuner);
        }
    }
}

static void test_names_mistakes(void)
{
    static const char *const cases[][3] = {
        {"bugdet", "1", "bugdet: there is no such option"},
        {"budget", "0", "budget takes a whole number"},
        {"objective", "speed", "'speed'"},
        {"db", ".", "a folder"},
        {"strategy", "best", "best"},
        {"outputs", "all", "has no kernel"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        SwtTuner *tuner = new_own_tuner(cases[index][0], cases[index][1]);
        g_assert_false(swt_tuner_ask(tuner));
        g_assert_cmpint(swt_tuner_status(tuner), ==, SWT_TUNER_BAD_INPUT);
        test_assert_contains(swt_tuner_error(tuner), cases[index][2]);
        g_assert_cmpfloat(swt_tuner_number(tuner, "A"), ==, 1);
    }
    SwtTuner *unreported = new_tuner("{" NAME SPACE "}"), *broken = new_tuner("{'a'"),
             *empty = swt_tuner_new(NULL);
    g_assert_cmpuint(converse(unreported, SIZE_MAX), ==, 1);
    test_assert_contains(swt_tuner_error(unreported), "'size' is reported");
    SwtTuner *unnamed = new_tuner("{" SPACE "}");
    g_assert_false(swt_tuner_ask(unnamed));
    test_assert_contains(swt_tuner_error(unnamed), "BenchmarkName");
    g_assert_false(swt_tuner_ask(broken));
    g_assert_true(isnan(swt_tuner_number(broken, "A")));
    g_assert_cmpint(swt_tuner_tune(broken), ==, SWT_TUNER_BAD_INPUT);
    g_assert_cmpint(swt_tuner_tune(empty), ==, SWT_TUNER_BAD_INPUT);
    swt_tuner_free(empty);
    g_assert_cmpuint(converse(new_own_tuner("db", ":memory:"), 3), ==, 3); /* it is freed in mid-search */
}

static void check_comma(G_GNUC_UNUSED SwtTuner *tuner, G_GNUC_UNUSED SwtTunerEvent event,
                        G_GNUC_UNUSED const char *text, G_GNUC_UNUSED void *data)
{
    g_assert_cmpstr(localeconv()->decimal_point, ==, ",");
}

static void test_ignores_the_locale(void)
{
    test_write("comma", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    g_autofree char *folder = g_get_current_dir(), *output = NULL, *warnings = NULL;
    g_spawn_command_line_sync("localedef -c -i comma ./comma_locale", &output, &warnings, NULL, NULL);
    sample_set_variable("LOCPATH", folder);
    if (!setlocale(LC_NUMERIC, "comma_locale")) {
        g_test_skip("localedef cannot make a locale");
        return;
    }
    for (int start = 0; start < 2; start++) {
        SwtTuner *tuner = new_own_tuner("tolerance", "0.25");
        swt_tuner_set(tuner, "time", "600.5");
        swt_tuner_listen(tuner, start == 0 ? check_comma : NULL, NULL);
        g_assert_cmpint(converse(tuner, SIZE_MAX) > 0, ==, start == 0);
        assert_answer(tuner, 3, "1.5");
        setlocale(LC_NUMERIC, "C");
    }
}

static const char *run_example(const char *name)
{
    const char *words[] = {g_test_get_filename(G_TEST_BUILT, "examples/tuner", name, NULL), NULL};
    return test_run_words(0, g_strdupv((char **)words))->output;
}

static void test_examples(void)
{
    g_assert_cmpstr(run_example("kernel"), ==, "data[21] is 42\n");
    const char *first = run_example("own_code"), *second = run_example("own_code");
    g_assert_cmpint(g_ascii_strtoll(first, NULL, 10), >=, 8);
    g_assert_true(g_str_has_prefix(second, "0 steps"));
    g_assert_cmpstr(strchr(first, ';'), ==, strchr(second, ';'));
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/library/runs-once", test_runs_once);
    test_add("/library/lets-the-caller-judge", test_lets_the_caller_judge);
    test_add("/library/carries-on-after-cancelling", test_carries_on_after_cancelling);
    test_add("/library/asks-until-tuned", test_asks_until_tuned);
    test_add("/library/asks-for-a-reported-objective", test_asks_for_a_reported_objective);
    test_add("/library/survives-any-ending", test_survives_any_ending);
    test_add("/library/names-mistakes", test_names_mistakes);
    test_add("/library/ignores-the-locale", test_ignores_the_locale);
    test_add("/library/examples", test_examples);
    return g_test_run();
}
