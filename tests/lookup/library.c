/* libswarmtune and the exported header, against what the problem's own file says. */
#include "predict/advice.h"
#include "problem/launch.h"
#include "swarmtune/swarmtune.h"
#include "tests/predict/stored.h"

#include <glib/gstdio.h>
#include <math.h>
#include <sqlite3.h>

#define COMPILER "${CC:-cc} $CFLAGS"
#define CONDITION "TILE == 1 or (cells // (TILE - 1) >= min(GROUP, 24) ** 2 and not ProblemSize[-1] & 1)"

static const SwtDeviceInfo DEVICE = {.name = "A \"GPU\"", .driver = "1.0", .max_group_size = 256};
static const unsigned WIDTHS[] = {64, 256, 1024, 4096};

static void tune_all(void)
{
    stored_write_problem(CONDITION);
    for (size_t index = 0; index < G_N_ELEMENTS(WIDTHS); index++)
        stored_tune(&DEVICE, WIDTHS[index], 64, 0);
    test_run(0, "train");
}

static SwtTuning *open_with(const char *database, SwtTunedKernel kernel)
{
    kernel.name = kernel.name ?: "sample";
    kernel.device = kernel.device ?: DEVICE.name;
    SwtTuning *tuning = swt_tuning_open(database, &kernel);
    g_test_queue_destroy((GDestroyNotify)swt_tuning_close, tuning);
    return tuning;
}

static SwtSettings ask(SwtTuning *tuning, size_t width, size_t height, SwtOrigin expected)
{
    SwtSettings settings;
    g_assert_cmpint(swt_tuning_for_size(tuning, (size_t[]){width, height}, 2, &settings), ==, expected);
    g_assert_cmpint(settings.source, ==, expected);
    return settings;
}

static void assert_default(SwtTuning *tuning, const char *reason)
{
    SwtSettings settings = ask(tuning, 256, 64, SWT_DEFAULT);
    test_assert_contains(settings.reason, reason);
    g_assert_cmpstr(settings.options, ==, "");
    g_assert_cmpfloat(swt_settings_number(&settings, "TILE", 7), ==, 7);
}

static void test_sources_of_answers(void)
{
    tune_all();
    SwtTuning *tuning = open_with(NULL, (SwtTunedKernel){.name = "scale", .driver = "1.0"});
    SwtSettings measured = ask(tuning, 1024, 64, SWT_MEASURED), near = ask(tuning, 1104, 64, SWT_PREDICTED),
                far = ask(tuning, 1 << 20, 64, SWT_PREDICTED);
    g_assert_cmpstr(strchr(measured.options, ' ') + 1, ==, /* after the header's folder */
                    "-cl-std=CL1.2 -cl-mad-enable -Dgrid_size_x=8 -Dblock_size_y=2 -DTILE=4 -DGROUP=32 "
                    "-DSTYLE=\"1 + 2\"");
    g_assert_cmpstr(measured.kernel_name, ==, "scale");
    g_assert_cmpstr(swt_settings_text(&measured, "STYLE", NULL), ==, "1 + 2");
    g_assert_cmpfloat(swt_settings_number(&near, "TILE", 0), ==, 4);
    g_assert_true(far.is_far && !near.is_far && far.confidence < near.confidence && !near.is_outdated);
    ask(open_with(NULL, (SwtTunedKernel){.driver = "2.0"}), 1024, 64, SWT_PREDICTED);

    SwtSettings settings;
    const char *names[] = {"ProblemSize_1", "ProblemSize_0", "rows"};
    g_assert_cmpint(swt_tuning_for_features(tuning, names, (double[]){64, 1024}, 2, &settings), ==,
                    SWT_MEASURED);
    g_assert_cmpstr(settings.options, ==, measured.options);
    g_assert_cmpint(swt_tuning_for_features(tuning, names, (double[]){64, 1024, 1}, 3, &settings), ==,
                    SWT_DEFAULT);
    g_assert_cmpint(swt_tuning_for_features(tuning, names, (double[]){NAN}, 1, &settings), ==, SWT_DEFAULT);
    g_assert_cmpint(swt_tuning_for_size(tuning, (size_t[]){1024}, 1, &settings), ==, SWT_DEFAULT);
    ask(tuning, 0, 64, SWT_DEFAULT);
    ask(tuning, SIZE_MAX, SIZE_MAX, SWT_DEFAULT);
}

static void test_model_of_earlier_release(void)
{
    tune_all();
    sqlite3 *connection = NULL;
    g_assert_cmpint(sqlite3_open(g_getenv("SWARMTUNE_DB"), &connection), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_exec(connection,
                                 "UPDATE models SET predictor = CAST(x'03505753' || substr(predictor, 5, 12) "
                                 "|| zeroblob(500) AS BLOB)",
                                 NULL, NULL, NULL),
                    ==, SQLITE_OK);
    sqlite3_close(connection);
    SwtTuning *tuning = open_with(NULL, (SwtTunedKernel){0});
    for (size_t index = 0; index < G_N_ELEMENTS(WIDTHS); index++) {
        SwtSettings settings = ask(tuning, WIDTHS[index], 64, SWT_MEASURED);
        g_assert_cmpfloat(swt_settings_number(&settings, "TILE", 0), ==, stored_best_tile(WIDTHS[index]));
    }
    SwtSettings near = ask(tuning, 1104, 64, SWT_PREDICTED);
    g_assert_cmpfloat(swt_settings_number(&near, "TILE", 0), ==, stored_best_tile(1024));
    g_assert_true(near.is_outdated);
    test_run(0, "train");
    g_assert_false(ask(open_with(NULL, (SwtTunedKernel){0}), 1104, 64, SWT_PREDICTED).is_outdated);
}

static gint64 advised_groups(unsigned rows)
{
    const StoredWorkload *workload = stored_workload(&DEVICE, rows);
    g_autoptr(SwtDatabase) database = swt_database_open(NULL, SWT_DATABASE_READ, NULL);
    g_auto(SwtAdvice) advice = {0};
    SwtAdviceRequest request = {database, &workload->subject, &workload->problem, workload->plan, .count = 1};
    g_assert_true(swt_advice_make(&advice, &request, NULL));
    return swt_plan_value(workload->plan, swt_advice_at(&advice, 0)->config, "GROUPS")->integer;
}

/* 4 did better than the default of 32, which is no reason to go far below a default of 4. */
static void test_workload_changes_are_bounded(void)
{
    stored_tune_workload(stored_workload(&DEVICE, 2000), -3);
    g_assert_cmpint(advised_groups(500), ==, 2);
}

static void test_workload_changes_keep_to_a_method(void)
{
    stored_tune_workload(stored_workload(&DEVICE, 5000), 1);
    g_assert_cmpint(advised_groups(5001), ==, 64);
    g_assert_cmpint(advised_groups(4999), ==, 32);
}

static void test_workload_changes_follow_defaults(void)
{
    for (unsigned rows = 100; rows < 1000; rows *= 3)
        stored_tune_workload(stored_workload(&DEVICE, rows), 1);
    test_run(0, "train");
    const StoredWorkload *large = stored_workload(&DEVICE, 2000);
    g_autoptr(SwtDatabase) database = swt_database_open(NULL, SWT_DATABASE_READ, NULL);
    g_auto(SwtAdvice) advice = {0};
    g_assert_true(swt_advice_make(
        &advice, &(SwtAdviceRequest){database, &large->subject, &large->problem, large->plan, .count = 1},
        NULL));
    g_assert_cmpint(swt_plan_value(large->plan, swt_advice_at(&advice, 0)->config, "GROUPS")->integer, ==,
                    64);
    g_assert_cmpstr(swt_plan_value(large->plan, swt_advice_at(&advice, 0)->config, "STYLE")->text, ==,
                    "quick");
    g_assert_cmpint(swt_plan_value(large->plan, advice.nearest_config, "GROUPS")->integer, ==, 8);

    SwtTuning *tuning = open_with(NULL, (SwtTunedKernel){.name = "sum"});
    SwtSettings settings;
    const char *name = "rows";
    g_assert_cmpint(swt_tuning_for_features(tuning, &name, (double[]){300}, 1, &settings), ==, SWT_MEASURED);
    g_assert_cmpint(swt_tuning_for_features(tuning, &name, (double[]){2000}, 1, &settings), ==, SWT_DEFAULT);
    g_assert_cmpint(swt_tuning_for_features(tuning, &name, (double[]){500}, 1, &settings), ==, SWT_PREDICTED);
    g_assert_cmpfloat(swt_settings_number(&settings, "GROUPS", 0), ==, 8);
}

/* `line` has the parameters' values, the launch sizes and the options in any order, separated by bars. */
static void assert_agrees_with_file(size_t width, size_t height, const char *line)
{
    g_autoptr(SwtProblem) problem = stored_load(width, height);
    g_auto(GStrv) parts = g_strsplit(line, "|", -1);
    SwtChoice config[4] = {0};
    for (size_t index = 0; index < G_N_ELEMENTS(config); index++) {
        const SwtParameter *parameter = &swt_space_parameters(problem->space)[index];
        for (char buffer[SWT_NUMBER_TEXT_SIZE];
             !g_str_equal(swt_value_text(parameter->values[config[index]], buffer), parts[index]);)
            g_assert_cmpuint(++config[index], <, parameter->value_count);
    }
    g_assert_true(swt_space_valid(problem->space, config));
    g_autoptr(SwtLaunch) launch = swt_launch_new(problem, config, NULL);
    g_autofree char *options = swt_launch_user_options(problem, config);
    g_autofree char *sizes = g_strdup_printf("%zu %zu %zu %zu", launch->global[0], launch->global[1],
                                             launch->local[0], launch->local[1]);
    g_assert_cmpstr(parts[4], ==, sizes);
    g_assert_cmpuint(strlen(parts[5]), ==, strlen(options));
    g_auto(GStrv) given = g_strsplit(parts[5], " ", -1), expected = g_strsplit(options, " ", -1);
    for (char **word = expected; *word; word++)
        g_assert_true(g_strv_contains((const char *const *)given, *word));
}

static void test_any_size(void)
{
    tune_all();
    SwtTuning *tuning = open_with(NULL, (SwtTunedKernel){0});
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        size_t width = g_rand_int_range(random, 1, 2000) << round % 4,
               height = g_rand_int_range(random, 1, 60);
        SwtSettings settings = ask(tuning, width, height, SWT_PREDICTED);
        const SwtTunedValue *values = settings.values;
        g_autofree char *line = g_strdup_printf(
            "%s|%s|%s|%s|%zu %zu %zu %zu|%s", values[0].text, values[1].text, values[2].text, values[3].text,
            settings.global[0], settings.global[1], settings.local[0], settings.local[1], settings.options);
        assert_agrees_with_file(width, height, line);
    }
}

static char *shell_output(const char *command)
{
    char *output = NULL;
    int status = 0;
    g_assert_true(g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", (char *)command, NULL}, NULL,
                               G_SPAWN_DEFAULT, NULL, NULL, &output, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
    return output;
}

static void test_header(void)
{
    test_run(1, "export --output tuned.h");
    tune_all();
    test_run(0, "export s.json --output tuned.h");
    test_write(
        "main.c", "%s",
        "#include \"tuned.h\"\nint main(void) {\n  sample_settings s; size_t size[2] = {64, 64};\n"
        "  if (sample_lookup(\"other\", size, &s) != sample_DEFAULT) return 1;\n"
        "  for (size_t i = 0; i < 100; i++) {\n    size[0] = i ? 37 * i : 1024; size[1] = i ? 1 + i % 7 : "
        "64;\n"
        "    if (sample_lookup(\"A \\\"GPU\\\"\", size, &s) != (i ? sample_PREDICTED : sample_MEASURED)) "
        "return 1;\n"
        "    printf(\"%s|%s|%s|%s|%zu %zu %zu %zu|%s\\n\", s.values[0], s.values[1], s.values[2], "
        "s.values[3],\n"
        "           s.global[0], s.global[1], s.local[0], s.local[1], s.options);\n  }\n  return 0;\n}\n");
    g_autofree char *output =
        shell_output(COMPILER " -std=c99 -pedantic -Wall -Wextra -Werror main.c -o main && ./main");
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    g_assert_true(g_str_has_prefix(lines[0], "4|32|") && g_str_has_prefix(lines[96], "8|32|"));
    for (size_t index = 0; index < 100; index++)
        assert_agrees_with_file(index ? 37 * index : 1024, index ? 1 + index % 7 : 64, lines[index]);

    stored_write_problem("math.gcd(cells, TILE) == TILE");
    stored_tune(&DEVICE, 64, 64, 0);
    test_assert_contains(test_run(2, "export sample --format c-header")->messages, "math.gcd");
}

static void test_edited_kernel(void)
{
    tune_all();
    g_autofree char *source = NULL;
    g_assert_true(g_file_get_contents("s.cl", &source, NULL, NULL));
    const char *texts[] = {source, "\xef\xbb\xbf#define FACTOR 2\r\n", "/* new */"};
    ask(open_with(NULL, (SwtTunedKernel){.sources = texts, .source_count = 1}), 256, 64, SWT_MEASURED);
    assert_default(open_with(NULL, (SwtTunedKernel){.sources = texts, .source_count = 3}),
                   "not the one that was tuned");
    test_write("s.h", "#define FACTOR 3\n");
    assert_default(open_with(NULL, (SwtTunedKernel){.sources = texts, .source_count = 1}), "edited or gone");
    stored_tune(&DEVICE, 512, 64, 0);
    test_run(0, "train");
    ask(open_with(NULL, (SwtTunedKernel){0}), 512, 64, SWT_MEASURED);
    g_unlink("s.cl");
    g_unlink("s.json");
    ask(open_with(NULL, (SwtTunedKernel){.sources = texts, .source_count = 2}), 256, 64, SWT_MEASURED);
}

static void change_database(const char *sql)
{
    sqlite3 *connection = NULL;
    sqlite3_open(g_getenv("SWARMTUNE_DB"), &connection);
    g_assert_cmpint(sqlite3_exec(connection, sql, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(connection);
}

static void test_bad_databases(void)
{
    assert_default(open_with("missing.db", (SwtTunedKernel){0}), "missing");
    g_assert_false(g_file_test("missing.db", G_FILE_TEST_EXISTS));
    test_write("text.db", "not a database, but long enough to be taken for the start of one\n");
    assert_default(open_with("text.db", (SwtTunedKernel){0}), "not swarmtune's");
    assert_default(NULL, "memory");
    tune_all();
    assert_default(open_with(NULL, (SwtTunedKernel){.device = "other"}), "no model");
    static const char *const damages[] = {"predictor = substr(predictor, 1, 500)", "configs = '[[1]]'",
                                          "inputs = '[]'", "recipe = '[[\"global\", \"x\", \"1\"]]'"};
    for (size_t index = 0; index < G_N_ELEMENTS(damages); index++) {
        g_autofree char *sql = g_strconcat("UPDATE models SET ", damages[index], NULL);
        change_database(sql);
        assert_default(open_with(NULL, (SwtTunedKernel){0}), "damaged");
        test_run(0, "train");
    }
    change_database("PRAGMA user_version = 99");
    assert_default(open_with(NULL, (SwtTunedKernel){0}), "newer");
}

static void test_newer_results(void)
{
    tune_all();
    stored_tune(&DEVICE, 2048, 64, 4);
    for (int is_trained = 0; is_trained <= 1; is_trained++) {
        SwtSettings settings = ask(open_with(NULL, (SwtTunedKernel){0}), 1104, 64, SWT_PREDICTED);
        g_assert_cmpint(settings.is_outdated, ==, !is_trained);
        g_assert_cmpfloat(swt_settings_number(&settings, "TILE", 4), !=, 4);
        test_run(0, "train");
    }
    test_run(0, "remove last");
    SwtSettings settings = ask(open_with(NULL, (SwtTunedKernel){0}), 1104, 64, SWT_PREDICTED);
    g_assert_true(!settings.is_outdated && swt_settings_number(&settings, "TILE", 0) == 4);

    test_run(0, "import --db merged.db '%s'", g_getenv("SWARMTUNE_DB"));
    g_assert_cmpstr(ask(open_with("merged.db", (SwtTunedKernel){0}), 1104, 64, SWT_PREDICTED).options, ==,
                    settings.options);
    test_run(0, "remove --problem sample --yes");
    assert_default(open_with(NULL, (SwtTunedKernel){0}), "no model");
}

static void *ask_many(void *tuning)
{
    for (size_t round = 0; round < 20000; round++) {
        size_t width = 5000 + round * 7 % 3000;
        SwtSettings settings = ask(tuning, width, 64, SWT_PREDICTED);
        size_t tile = (size_t)swt_settings_number(&settings, "TILE", 0);
        g_assert_true(width % tile == 0 && settings.global[0] - width / tile < settings.local[0]);
    }
    return NULL;
}

static void test_threads(void)
{
    tune_all();
    SwtTuning *tuning = open_with(NULL, (SwtTunedKernel){0});
    GThread *threads[4];
    for (size_t index = 0; index < G_N_ELEMENTS(threads); index++)
        threads[index] = g_thread_new(NULL, ask_many, tuning);
    for (size_t index = 0; index < G_N_ELEMENTS(threads); index++)
        g_thread_join(threads[index]);
}

static void test_example(void)
{
    g_autofree char *command = g_strdup_printf(
        COMPILER " -I'%s' '%s' -L'%s' -lswarmtune -lOpenCL -o example", test_source_path("src/api"),
        test_source_path("examples/lookup/transpose.c"), g_test_get_filename(G_TEST_BUILT, ".libs", NULL));
    g_free(shell_output(command));
    g_autofree char *start = g_strdup_printf("LD_LIBRARY_PATH='%s' ./example '%s' 512 256",
                                             g_test_get_filename(G_TEST_BUILT, ".libs", NULL),
                                             test_source_path("examples/transpose/transpose.cl"));
    g_autofree char *before = shell_output(start);
    test_run(0, "tune '%s' --size 256x256 --budget 2", test_source_path("examples/transpose/transpose.json"));
    g_autofree char *after = shell_output(start);
    g_assert_true(g_str_has_prefix(before, "default settings") &&
                  g_str_has_prefix(after, "predicted settings"));
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/library/sources-of-answers", test_sources_of_answers);
    test_add("/library/any-size", test_any_size);
    test_add("/library/header", test_header);
    test_add("/library/edited-kernel", test_edited_kernel);
    test_add("/library/bad-databases", test_bad_databases);
    test_add("/library/newer-results", test_newer_results);
    test_add("/library/model-of-earlier-release", test_model_of_earlier_release);
    test_add("/library/threads", test_threads);
    test_add("/library/example", test_example);
    test_add("/library/workload-changes-follow-defaults", test_workload_changes_follow_defaults);
    test_add("/library/workload-changes-are-bounded", test_workload_changes_are_bounded);
    test_add("/library/workload-changes-keep-to-a-method", test_workload_changes_keep_to_a_method);
    return g_test_run();
}
