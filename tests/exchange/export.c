/* Exports, read back by swarmtune and by Kernel Tuner. */
#include "problem/space/config.h"
#include "tests/db/fixture.h"

#define TEXT(string)                             \
    {                                            \
        .kind = SWT_VALUE_TEXT, .text = (string) \
    }
#define REAL(number)                             \
    {                                            \
        .kind = SWT_VALUE_REAL, .real = (number) \
    }
#define INTEGER(number)                                \
    {                                                  \
        .kind = SWT_VALUE_INTEGER, .integer = (number) \
    }

static const SwtValue widths[] = {INTEGER(-1), INTEGER(8), INTEGER(64), INTEGER(9007199254740993)};
static const SwtValue factors[] = {REAL(0.1 + 0.2), REAL(1e-7), REAL(2.5)};
static const SwtValue options[] = {TEXT("-cl-mad-enable"), TEXT("=1+1"), TEXT("a,\"b\";\xc3\xa9\\"),
                                   TEXT("'-x"), TEXT("")};
static const SwtParameter parameters[] = {
    {.name = "width", .values = widths, .value_count = G_N_ELEMENTS(widths)},
    {.name = "Factor", .values = factors, .value_count = G_N_ELEMENTS(factors)},
    {.name = "option", .values = options, .value_count = G_N_ELEMENTS(options)},
};

/* Stores each configuration of the space with a random outcome. */
static void store_random_results(void)
{
    g_autoptr(SwtSpace) space = swt_space_new(parameters, G_N_ELEMENTS(parameters), NULL, 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(SwtDatabase) database = fixture_open();
    SwtRunStart start = fixture_start;
    start.parameters = "{\"width\":[],\"Factor\":[],\"option\":[]}";
    gint64 run = swt_database_start_run(database, &fixture_subject, &start, NULL);
    SwtChoice config[G_N_ELEMENTS(parameters)];
    for (bool more = swt_space_first(space, config); more; more = swt_space_next(space, config)) {
        g_autofree char *key = swt_config_key(space, config);
        bool is_best = config[0] == 2 && config[1] == 1 && config[2] == 2;
        SwtTrial trial = swt_trial_empty();
        trial.status =
            is_best || g_rand_boolean(random) ? SWT_STATUS_OK : g_rand_int_range(random, 0, SWT_STATUS_COUNT);
        trial.metrics[SWT_METRIC_TIME] = is_best ? 1 : g_rand_double_range(random, 2, 9);
        trial.metrics[SWT_METRIC_ERROR] = g_rand_double(random);
        trial.samples_ms = trial.metrics;
        trial.sample_count = 1;
        g_assert_true(
            swt_database_add_steps(database, run, &(SwtRunStep){.config = key, .trial = &trial}, 1, NULL));
    }
}

static void test_round_trips(void)
{
    store_random_results();
    const char *formats[][2] = {
        {"t4", ", error, samples_ms"}, {"t4-ktt", ""}, {"kernel-tuner", ", error, samples_ms"}, {"csv", ""}};
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++) {
        const char *format = formats[index][0];
        test_run(0, "export --format %s --output exported", format);
        test_run(0, "import exported --db %s.db", format);
        g_autofree char *query = g_strdup_printf("'SELECT config, time_ms%s FROM trials WHERE time_ms UNION "
                                                 "ALL SELECT config, time_ms%s FROM trials'",
                                                 formats[index][1], *formats[index][1] ? ", 0, 0" : "");
        g_assert_cmpstr(test_run(0, "sql %s --csv --db %s.db", query, format)->output, ==,
                        test_run(0, "sql %s --csv", query)->output);
    }
    fixture_assert_sql("t4.db", "SELECT problem || kernel || device || input || driver FROM run_list",
                       "scalescale_kernelTest GPU641.0");
    g_assert_null(strstr(test_run(0, "export --format csv")->output, ",="));
    test_run(0, "export --output table.CSV");
    g_assert_cmpint(cJSON_GetArraySize(test_item(
                        test_run(0, "replay table.CSV --budget 60 --seeds 1 --json")->json, "runs.0.rows")),
                    ==, 60);
}

static void test_kernel_tuner_replays(void)
{
    const char *script =
        "import sys, importlib.util\n"
        "if not importlib.util.find_spec('kernel_tuner'): sys.exit(77)\n"
        "from kernel_tuner.interface import tune_cache\n"
        "results, run = tune_cache('cache.json', quiet=True)\n"
        "print(len(results), run['best_config']['width'], run['best_config']['time'], sep=',')\n";
    store_random_results();
    test_run(0, "export --format kernel-tuner --output cache.json");
    g_autofree char *output = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char *[]){"python3", "-c", (char *)script, NULL}, NULL, G_SPAWN_SEARCH_PATH,
                      NULL, NULL, &output, NULL, &status, NULL) ||
        status == 77 << 8) {
        g_test_skip("python3 has no Kernel Tuner");
        return;
    }
    fixture_assert_sql(NULL, "SELECT count(time_ms) || ',64,1.0' FROM trials", g_strstrip(output));
}

static void test_cache_layout(void)
{
    FIXTURE_SEARCH(&fixture_subject, 2, FAILS);
    const char *cache = test_run(0, "export --format kernel-tuner")->output;
    test_assert_contains(cache,
                         "\"problem_size\":[64],\"tune_params_keys\":[\"V\"],\"tune_params\":{\"V\":[1,2]}");
    test_assert_contains(cache, "\n\"1\": {\"V\":1,\"time\":2.0,");
    test_assert_contains(cache, "\n\"2\": {\"V\":2,\"time\":\"CompilationFailedConfig\",");
    g_assert_true(g_str_has_suffix(cache, "}}\n}"));
}

static void test_choice_of_results(void)
{
    test_run(1, "export");
    SwtSubject larger = fixture_subject;
    larger.input_label = larger.input_key = "128";
    FIXTURE_SEARCH(&fixture_subject, 1, FAILS);
    FIXTURE_SEARCH(&larger, 3);
    FIXTURE_SEARCH(&larger, 4.5);
    g_assert_cmpstr(test_run(0, "export --format csv")->output, ==,
                    "input,V,time_ms\n64,1,1.0\n64,2,failed\n128,1,4.5\n");
    g_assert_cmpstr(test_run(0, "export --format csv --run 2")->output, ==, "V,time_ms\n1,3.0\n");
    g_assert_cmpstr(test_text(test_run(0, "export --format csv --where V=2 --json")->json, "text"), ==,
                    "V,time_ms\n2,failed\n");
    test_assert_contains(test_run(2, "export")->messages, "choose with --input");
    test_assert_contains(test_run(2, "export --format xml")->messages, "kernel-tuner, csv or c-header");
    g_autoptr(GBytes) before = fixture_contents(NULL);
    test_run(2, "export --size 64 --output results.db");
    test_run(2, "export --size 64 --output no/such/folder");
    fixture_assert_unchanged(NULL, before);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/export/round-trips", test_round_trips);
    test_add("/export/kernel-tuner-replays", test_kernel_tuner_replays);
    test_add("/export/cache-layout", test_cache_layout);
    test_add("/export/choice-of-results", test_choice_of_results);
    return g_test_run();
}
