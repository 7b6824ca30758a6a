/* Importing the files of other tuners, and merging databases. */
#include "results/import.h"
#include "db/query.h"
#include "tests/db/fixture.h"

#define CACHE_HEADER                                                                   \
    "{\"device_name\": \"GPU\", \"kernel_name\": \"k\", \"problem_size\": [64, 32],\n" \
    "\"tune_params_keys\": [\"b\", \"A\"], \"tune_params\": {}, \"objective\": [\"time\"],\n\"cache\": {"
#define CACHE_ENTRIES                                                                                 \
    "\n\"4,x\": {\"b\": 4, \"A\": \"caf\\u00e9 \xc3\xa9\\\"\", \"time\": 1.5, \"times\": [1.4, NaN, " \
    "1.6e0], \"compile_time\": 80,"                                                                   \
    " \"GB/s\": 7.5, \"power\": -Infinity, \"timestamp\": \"2030-01-02 03:04:05.5+01:00\"},"          \
    "\n\"8,1.0\": {\"b\": 8, \"A\": 1.0, \"__error__\": \"RuntimeFailedConfig\"},"                    \
    "\n\"16,True\": {\"b\": 16, \"A\": true, \"time\": \"CompilationFailedConfig\"},"                 \
    "\n\"32,1e-07\": {\"b\": 32, \"A\": 0.0000001, \"time\": NaN}"

static void assert_trials(const char *columns, const char *expected)
{
    g_autofree char *sql = g_strdup_printf("SELECT group_concat(%s, ' ') FROM trials", columns);
    fixture_assert_sql(NULL, sql, expected);
}

static void test_kernel_tuner(void)
{
    test_write("cache.json", "%s", "\xef\xbb\xbf" CACHE_HEADER CACHE_ENTRIES "}\r\n}\r\n");
    g_assert_cmpstr(test_text(test_run(0, "import cache.json --json")->json, "imported.0.format"), ==,
                    "kernel-tuner");
    assert_trials("config", "{\"A\":\"caf\xc3\xa9 \xc3\xa9\\\"\",\"b\":4} {\"A\":1.0,\"b\":8} "
                            "{\"A\":1,\"b\":16} {\"A\":1e-07,\"b\":32}");
    assert_trials("status", "ok launch_failed build_failed launch_failed");
    assert_trials("samples_ms || extra || build_time_ms", "[1.4,1.6e0]{\"GB/s\":7.5}80.0");
    assert_trials("strftime('%H:%M:%f', measured_at, 'unixepoch')", "02:04:05.500");
    fixture_assert_sql(NULL, "SELECT problem || device || input || evidence || time_ms FROM best",
                       "kGPU64x32imported1.5");

    g_autoptr(GBytes) before = fixture_contents(NULL);
    test_assert_contains(test_run(0, "import cache.json")->output, "nothing new");
    fixture_assert_unchanged(NULL, before);
}

/* An interrupted run may have stopped at any byte. */
static void test_every_interruption(void)
{
    const char whole[] = CACHE_HEADER CACHE_ENTRIES "}\n}";
    gint64 complete = 0;
    for (size_t length = 1; length < sizeof whole; length++) {
        test_write("cache.json", "%.*s", (int)length, whole);
        complete += length > strlen(CACHE_HEADER) && length < sizeof whole - 3 && whole[length - 1] == '}';
        SwtImportOutcome outcome;
        bool is_imported = swt_import_file("cache.json", NULL, &(SwtImportOptions){0}, &outcome, NULL);
        if (length < strlen(CACHE_HEADER)) {
            g_assert_cmpint(outcome.counts.trials, ==, 0);
            continue;
        }
        g_assert_true(is_imported);
        g_assert_cmpint(outcome.counts.trials, ==, complete);
        if (whole[length - 1] == '}' || whole[length - 1] == ':')
            g_assert_cmpint(outcome.was_cut, ==, whole[length - 1] == ':');
    }
    g_assert_cmpint(complete, ==, 4);
}

static void test_t4(void)
{
    const char *entries =
        "[{\"configuration\": {\"W\": \"32\", \"F\": \"0.500000\"}, \"invalidity\": \"correct\","
        "  \"times\": {\"compilation_time\": 2000, \"runtimes\": [400, 600]},"
        "  \"measurements\": [{\"name\": \"time\", \"value\": \"250\", \"unit\": \"\"}]},\n"
        " {\"configuration\": {\"W\": 64, \"F\": \"7\"}, \"invalidity\": \"correct\", \"times\": "
        "{\"runtimes\": [100, 900]}},\n"
        " {\"configuration\": {\"W\": 8, \"F\": 1}, \"invalidity\": \"correctness\", \"correctness\": 1,"
        "  \"measurements\": [{\"name\": \"time\", \"value\": 1, \"unit\": \"\"}]}]";
    test_write("late.json",
               "{\"results\": %s, \"metadata\": {\"timeunit\": \"microseconds\", \"device\": \"D\"}}",
               entries);
    test_run(0, "import late.json");
    assert_trials("config", "{\"F\":0.5,\"W\":32} {\"F\":\"7\",\"W\":64} {\"F\":1,\"W\":8}");
    assert_trials("ifnull(time_ms, status)", "0.25 0.5 wrong_result");
    assert_trials("samples_ms || build_time_ms", "[0.4,0.6]2.0");
    fixture_assert_sql(NULL, "SELECT problem || device FROM best", "lateD");

    test_write("bare.json", "{\"results\": %s}", entries);
    test_assert_contains(test_run(2, "import bare.json")->messages, "--time-unit");
    test_run(0, "import bare.json --time-unit s --problem p --device E --size 9X2");
    g_assert_cmpfloat(test_number(test_run(0, "best p --device E --size 9,2 --json")->json, "best.0.time_ms"),
                      ==, 250000);
}

static void test_spellings(void)
{
    test_write("cache.json", "%s",
               "{\"problem_size\": [64.0, 1e3], \"tune_params_keys\": [\"F\"],"
               " \"cache\": {\"\": {\"F\": [1,\n  2], \"time\": 1}}}");
    test_run(0, "import cache.json");
    fixture_assert_sql(NULL, "SELECT input || config FROM best", "64x1000{\"F\":\"[1,2]\"}");
}

static void test_ktt(void)
{
    test_write("ktt.json", "%s",
               "{\"Metadata\": {\"Device\": \"D\", \"TimeUnit\": \"Nanoseconds\"}, \"Results\": ["
               "{\"KernelName\": \"a\", \"Status\": \"Ok\", \"TotalDuration\": 2e6, \"Configuration\": ["
               " {\"Name\": \"W\", \"Value\": 4, \"ValueType\": \"UnsignedInt\"},"
               " {\"Name\": \"S\", \"Value\": \"4\", \"ValueType\": \"String\"}]},"
               "{\"KernelName\": \"b\", \"Status\": \"ValidationFailed\", \"TotalDuration\": 1,"
               " \"Configuration\": [{\"Name\": \"W\", \"Value\": 8}]}]}");
    test_run(0, "import ktt.json");
    fixture_assert_sql(NULL,
                       "SELECT group_concat(problem || config || ifnull(time_ms, status)) FROM measurements",
                       "a{\"S\":\"4\",\"W\":4}2.0,b{\"W\":8}wrong_result");
}

static void test_table(void)
{
    test_write("gemm.csv", "My runs\r\nInput;W;Time_ms\r\nsmall;4;1,5\r\nlarge;4;failed\r\nsmall;8;0,75\r\n");
    g_assert_cmpfloat(test_number(test_run(0, "import gemm.csv --json")->json, "imported.0.runs"), ==, 2);
    fixture_assert_sql(NULL, "SELECT group_concat(problem || input || config || time_ms) FROM best",
                       "gemmsmall{\"W\":8}0.75");
    test_assert_contains(test_run(2, "import gemm.csv --size 4")->messages, "several inputs");
}

/* Each file has W=1 and T=0.5 in 2 ms, and a failure for W=2. */
static void test_saved_results(void)
{
    static const char *const files[] = {
        "[{\"W\": 1, \"T\": 0.5, \"time\": 2, \"times\": [2], \"registers\": 9}, {\"W\": 2, \"T\": 0.5, "
        "\"time\": 1e20}]",
        "[[{\"W\": 2, \"T\": 0.5, \"__error__\": \"RuntimeFailedConfig\", \"compile_time\": 1},"
        " {\"W\": 1, \"T\": 0.5, \"time\": 2, \"mine\": 3.217}], {\"device_name\": \"D\"}]",
        "[{\"GB/s\": 7, \"T\": 0.5, \"W\": 1, \"time\": 2}, {\"GB/s\": null, \"T\": 0.5, \"W\": 2, \"time\": "
        "null}]",
        ",W,T,time,times,registers,__error__\n0,1,0.5,2.0,\"[2.0, "
        "2.0]\",9,\n1,2,0.5,,,,RuntimeFailedConfig\n",
        "Unnamed: "
        "0,W,set:T,GFLOP/"
        "s,time_ms,power,timestamp\n0,1,0.5,7,2,80.5,2030-01-02\n1,2,0.5,0,inf,0,2030-01-03\n",
        "{\"W\": {\"0\": 1, \"1\": 2}, \"T\": {\"0\": 0.5, \"1\": 0.5}, \"time\": {\"0\": 2, \"1\": null},"
        " \"times\": {\"0\": [2, 2], \"1\": null}}",
        "W,T,time_ms,status\n1,0.5,2,ok\n2,0.5,1,wrong_result\n",
        "W,T,time_ms\n1,0.5,2\n2,0.5,3.4028235e38\n",
        "W,T,time_ms\n1,0.5,2\n2,0.5,-1\n",
    };
    for (size_t index = 0; index < G_N_ELEMENTS(files); index++) {
        test_write("saved", "%s", files[index]);
        g_autofree char *database = g_strdup_printf("%zu.db", index);
        test_run(0, "import saved --db %s", database);
        fixture_assert_sql(database,
                           "SELECT group_concat(config || ifnull(time_ms, status)) FROM (SELECT * FROM "
                           "trials ORDER BY config)",
                           "{\"T\":0.5,\"W\":1}2.0,{\"T\":0.5,\"W\":2}launch_failed");
    }
    fixture_assert_sql("1.db", "SELECT device FROM best", "D");
    test_write("band.json", "%s", "[{\"bandwidth\": 3, \"time\": 1, \"times\": [1], \"speed\": 7}]");
    test_run(0, "import band.json --db band.db");
    fixture_assert_sql("band.db", "SELECT config FROM best", "{\"bandwidth\":3}");
    test_write("seconds.csv", "W,time\n1,0.002\n");
    test_run(0, "import seconds.csv --time-unit s");
    assert_trials("time_ms", "2.0");
}

static void test_other_objectives(void)
{
    const char *start =
        "{\"objective\": \"score\", \"tune_params_keys\": [\"W\"], \"cache\": {"
        "\"1\": {\"W\": 1, \"time\": 1, \"score\": 8}, \"2\": {\"W\": 2, \"time\": 2, \"score\":";
    test_write("score.json", "%s 9}}}", start);
    test_assert_contains(test_run(2, "import score.json")->messages, "the objective is 'score'");
    test_run(0, "import score.json --by-time");
    test_write("rate.json", "%s 4}}}", start);
    test_run(0, "import rate.json");
    test_write("t4.json", "%s",
               "{\"results\": [{\"configuration\": {\"W\": 1}, \"invalidity\": \"correct\", \"times\": "
               "{\"runtimes\": [1]},"
               " \"objectives\": [\"energy\"]}]}");
    test_assert_contains(test_run(2, "import t4.json --time-unit ms")->messages, "the objective is 'energy'");
}

static void test_exports_keep_meanings(void)
{
    test_write(
        "t4.json", "%s",
        "{\"metadata\": {\"compute_api\": \"CUDA\", \"timeunit\": \"ms\"}, \"results\": [{\"configuration\":"
        " {\"USE_TIME\": 1}, \"invalidity\": \"correct\", \"times\": {\"runtimes\": [1]}}]}");
    test_run(0, "import t4.json");
    test_assert_contains(test_run(0, "export")->output, "\"compute_api\":\"CUDA\"");
    test_run(0, "export --output table.csv");
    test_run(0, "import table.csv --db other.db");
    fixture_assert_sql("other.db", "SELECT config FROM trials", "{\"USE_TIME\":1}");
}

static void test_large_prior_is_thinned(void)
{
    g_autoptr(GString) table = g_string_new("V,time_ms\n");
    for (int row = 50000; row > 0; row--)
        g_string_append_printf(table, "%d,%d\n", row, row);
    test_write("scale.csv", "%s", table->str);
    test_run(0, "import scale.csv");
    g_autoptr(SwtDatabase) database = fixture_open();
    g_autoptr(GPtrArray) related = swt_database_related(database, &fixture_subject, 1, NULL);
    const GArray *times = ((const SwtStoredTable *)related->pdata[0])->times_ms;
    g_assert_cmpfloat_with_epsilon(times->len, 18000.0, 1000);
    g_assert_cmpfloat(g_array_index(times, double, times->len - 2000), ==, 2000);
}

static void assert_refused(const char *start, const char *rest, const char *cause)
{
    test_write("bad", "%s%s", start, rest);
    test_assert_contains(test_run(2, "import bad")->messages, cause);
}

static void test_failure_leaves_no_trace(void)
{
    FIXTURE_SEARCH(&fixture_subject, 1);
    g_autoptr(GBytes) before = fixture_contents(NULL);
    g_autofree char *deep = g_strnfill(5000, '[');
    const char *cases[][2] = {
        {",\n\"2\": {\"b\": 2, \"time\": 1}}}", "line 8: the entry has no value for 'A'"},
        {",\n\"2\": {\"b\": 2, \"A\": 1, \"time\": \"fast\"}}}", "line 8: the time must be a number"},
        {",\n\"2\": {\"b\": 2, \"b\": 1, \"time\": 1}}}", "given twice"},
        {",\n\"2\": {\"b\": 02}}}", "line 8: not valid JSON"},
        {",\n\"2\": {\"b\": \"\xff    \"}}}", "UTF-8"},
        {",\n\"2\": 5}}", "must be an object"},
        {",\n\"2\": {\"b\": [2,\n\"A\": 1, \"time\": 1}",
         "line 9: not valid JSON"}, /* not merely cut short */
        {",\n\"2\": {\"b\": 2, \"A\": 1, \"x\": NaN,\n\"time\": [1]}}}", "line 9: the time must be a number"},
        {"}} and more", "text after the end"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        assert_refused(CACHE_HEADER CACHE_ENTRIES, cases[index][0], cases[index][1]);
    assert_refused("{\"results\": ", deep, "nested");
    assert_refused("{\"metadata\": {}, \"results\": [",
                   "{\"configuration\": {}, \"invalidity\": \"compile\"},", "ends too early");
    assert_refused("{\"ConfigurationSpace\": {}}", "", "holds no results");
    assert_refused("W,time_ms\n1,2\n", "2,soon\n", "line 3");
    assert_refused("{\"W\": {\"0\": 1}, ", "\"time\": {\"0\": 1, \"1\": 2}}", "other rows than 'time'");
    assert_refused("[", "1]", "must be an object");
    g_autoptr(GString) wide = g_string_new("time_ms"), row = g_string_new("\n1");
    for (int column = 0; column <= 4096; column++) {
        g_string_append_printf(wide, ",p%d", column);
        g_string_append(row, ",1");
    }
    assert_refused(wide->str, row->str, "4096 parameters");
    g_assert_true(g_file_set_contents("wide.json", "\xff\xfe{\0}\0", 6, NULL));
    test_assert_contains(test_run(2, "import wide.json")->messages, "UTF-8");
    test_assert_contains(test_run(2, "import absent.json")->messages, "absent.json");
    fixture_assert_unchanged(NULL, before);
}

/* Changed bytes give an import or an error, and never a broken database. */
static void test_random_damage(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int imported = 0;
    for (int round = 0; round < 300; round++) {
        char text[] = CACHE_HEADER CACHE_ENTRIES "}\n}";
        const char bytes[] = "{}[]\",:\\0e-.nu\xc3";
        text[g_rand_int_range(random, 1, sizeof text - 1)] =
            bytes[g_rand_int_range(random, 0, sizeof bytes - 1)];
        test_write("cache.json", "%s", text);
        g_autoptr(GError) error = NULL;
        imported +=
            swt_import_file("cache.json", NULL, &(SwtImportOptions){0}, &(SwtImportOutcome){0}, &error);
        g_assert_true(!error || g_str_has_prefix(error->message, "cache.json: "));
    }
    g_assert_cmpint(imported, >, 20);
    fixture_assert_sound(NULL);
    assert_trials("iif(json_valid(config) AND json_valid(ifnull(extra, '0')) AND "
                  "json_valid(ifnull(samples_ms, '0')), NULL, id)",
                  "NULL");
}

static void test_merge(void)
{
    FIXTURE_SEARCH(&fixture_subject, 3, FAILS, 1);
    g_autoptr(SwtDatabase) database = fixture_open();
    gint64 running = fixture_run(database, &fixture_subject);
    g_assert_true(swt_database_add_steps(database, running, &(SwtRunStep){.reused_id = 3}, 1, NULL));
    g_assert_cmpfloat(
        test_number(test_run(0, "import results.db --db all.db --json")->json, "imported.0.trials"), ==, 3);
    g_autoptr(GBytes) merged = fixture_contents("all.db");
    test_run(0, "import results.db all.db --db all.db");
    fixture_assert_unchanged("all.db", merged);

    /* The unfinished run goes on, beside a later one whose trial it supersedes. */
    fixture_trial(database, fixture_run(database, &fixture_subject), 4, SWT_STAGE_SEARCH, 0.5);
    fixture_trial(database, running, 4, SWT_STAGE_FINALIST, FAILS);
    SwtFrontPoint point = {"{\"V\":3}", (double[]){1}};
    g_assert_true(
        swt_database_end_run(database, running, &(SwtRunEnd){"budget", point.config, &point, 1, 1}, NULL));
    test_run(0, "import results.db --db all.db");
    fixture_assert_sound("all.db");
    fixture_assert_sql("all.db", "SELECT config || evidence || speedup FROM best", "{\"V\":3}imported3.0");
    fixture_assert_sql("all.db", "SELECT count(*) || count(log) FROM trials", "52");
    fixture_assert_sql("all.db", "SELECT ending || config FROM runs JOIN front_points ON run_id = id",
                       "budget{\"V\":3}");

    g_autoptr(SwtDatabase) other = swt_database_open("all.db", SWT_DATABASE_WRITE, NULL);
    g_autoptr(GArray) known = swt_database_known(other, &fixture_subject, "search-1", NULL);
    g_autoptr(GPtrArray) related = swt_database_related(other, &fixture_subject, 5, NULL);
    g_assert_cmpuint(known->len, ==, 0);
    g_assert_cmpuint(related->len, ==, 1);
    fixture_trial(other, fixture_run(other, &fixture_subject), 1, SWT_STAGE_SEARCH, 9);
    fixture_assert_sql("all.db", "SELECT group_concat(evidence || time_ms) FROM best", "searched9.0");

    /* Merged back, this database's own runs stay its own. */
    test_run(0, "import all.db");
    fixture_assert_sql(NULL, "SELECT group_concat(imported, '') FROM run_list", "0001");
}

static void test_failed_merge(void)
{
    FIXTURE_SEARCH(&fixture_subject, 1, 2);
    swt_database_close(swt_database_open("all.db", SWT_DATABASE_WRITE, NULL));
    g_autoptr(GBytes) before = fixture_contents("all.db");
    fixture_assert_sql(NULL, "UPDATE trials SET stage = 'odd' WHERE id = 2", "");
    test_assert_contains(test_run(2, "import results.db --db all.db")->messages,
                         "results.db: the database is damaged");
    fixture_assert_unchanged("all.db", before);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/import/kernel-tuner", test_kernel_tuner);
    test_add("/import/every-interruption", test_every_interruption);
    test_add("/import/t4", test_t4);
    test_add("/import/ktt", test_ktt);
    test_add("/import/table", test_table);
    test_add("/import/saved-results", test_saved_results);
    test_add("/import/other-objectives", test_other_objectives);
    test_add("/import/exports-keep-meanings", test_exports_keep_meanings);
    test_add("/import/large-prior-is-thinned", test_large_prior_is_thinned);
    test_add("/import/failure-leaves-no-trace", test_failure_leaves_no_trace);
    test_add("/import/random-damage", test_random_damage);
    test_add("/import/merge", test_merge);
    test_add("/import/failed-merge", test_failed_merge);
    test_add("/import/spellings", test_spellings);
    return g_test_run();
}
