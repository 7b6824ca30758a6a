/* Each problem keeps its own results: through edits, moves, merges and the migration, for every reader. */
#include "db/connection.h"
#include "swarmtune/swarmtune.h"
#include "swarmtune/workload.h"
#include "tests/db/fixture.h"

#include <dlfcn.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

#define FORMAT_1 "tests/db/format-1/"
#define TUNE "tune --workers 1 --flags none --json "

enum { NOBODY = 65534 };

static GString *read_text(const char *path)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return g_string_new(text);
}

static void copy_edited(const char *from, const char *to, const char *old, const char *new)
{
    g_autoptr(GString) text = read_text(from);
    g_assert_true(!old || g_string_replace(text, old, new, 0) > 0);
    test_write(to, "%s", text->str);
}

static void copy_problems(const char *folder)
{
    static const char *const names[] = {"sum.cl", "narrow.json", "wide.json", "shift.cl", "shift.json"};
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++) {
        g_autofree char *from = g_build_filename(test_source_path(FORMAT_1), names[index], NULL);
        g_autofree char *to = g_build_filename(folder, names[index], NULL);
        copy_edited(from, to, NULL, NULL);
    }
}

/* The library's measured value of a parameter, or 0 where it has none. */
static double library_value(const char *name, const char *device, size_t size, const char *parameter)
{
    SwtTuning *tuning = swt_tuning_open(NULL, &(SwtTunedKernel){.name = name, .device = device});
    SwtSettings settings;
    double value = swt_tuning_for_size(tuning, &size, 1, &settings) == SWT_MEASURED
                       ? swt_settings_number(&settings, parameter, 0)
                       : 0;
    swt_tuning_close(tuning);
    return value;
}

/* Asserts the answers of `best`, by file and by name, of `predict` and of the library. */
static void assert_answers(const char *name, const char *parameter, double value)
{
    g_autofree char *path = g_strconcat("config.", parameter, NULL);
    const char *endings[] = {"", ".json"};
    for (size_t index = 0; index < G_N_ELEMENTS(endings); index++) {
        const cJSON *rows = test_item(test_run(0, "best %s%s --json", name, endings[index])->json, "best");
        g_assert_cmpint(cJSON_GetArraySize(rows), ==, 1);
        g_assert_cmpfloat(test_number(rows->child, path), ==, value);
    }
    const cJSON *predicted = test_run(0, "predict %s.json --flags none --json", name)->json;
    g_assert_cmpfloat(test_number(predicted, path), ==, value);
    g_assert_cmpstr(test_text(predicted, "source"), ==, "measured");
    g_assert_cmpfloat(library_value(name, test_text(predicted, "device"), 256, parameter), ==, value);
}

static void assert_exports(const char *problem, const char *wanted, const char *unwanted)
{
    const char *header = test_run(0, "export %s --format c-header", problem)->output;
    test_assert_contains(header, wanted);
    g_assert_null(strstr(header, unwanted));
}

static void test_two_problems(void)
{
    copy_problems(".");
    const char *device = test_text(test_run(0, TUNE "narrow.json")->json, "device");
    test_run(0, TUNE "wide.json");
    test_run(1, "remove --outdated --yes");
    assert_answers("narrow", "WIDTH", 3);
    assert_answers("wide", "WIDTH", 31);
    assert_exports("narrow.json", "-DWIDTH=3\"", "-DWIDTH=31");
    g_assert_null(strstr(test_run(0, "export narrow --format csv")->output, "31,"));
    g_assert_cmpfloat(library_value("sum", device, 256, "WIDTH"), ==, 0); /* the kernel's name fits both */

    /* Another file of the same name is a third problem, also in a merged database. */
    copy_problems("other");
    copy_edited("narrow.json", "other/narrow.json", "[3]", "[5]");
    test_run(0, TUNE "other/narrow.json");
    assert_exports("narrow.json", "-DWIDTH=3\"", "-DWIDTH=5");
    test_run(0, "import results.db --db merged.db");
    const char *sql =
        "SELECT group_concat(width) FROM (SELECT config ->> 'WIDTH' AS width FROM best ORDER BY 1)";
    fixture_assert_sql(NULL, sql, "3,5,31");
    fixture_assert_sql("merged.db", sql, "3,5,31");
    test_run(0, "remove --problem wide.json --yes");
    fixture_assert_sql(NULL, sql, "3,5");
    fixture_assert_sound(NULL);
}

static void test_moved_and_copied(void)
{
    copy_problems("old");
    test_run(0, TUNE "old/narrow.json");
    g_assert_cmpint(g_rename("old", "new"), ==, 0);
    test_run(0, "best new/narrow.json");
    g_assert_cmpfloat(test_number(test_run(0, TUNE "new/narrow.json")->json, "reused"), ==, 2);
    fixture_assert_sql(NULL, "SELECT group_concat(path LIKE '%/new/narrow.json') FROM problems", "1");

    copy_edited("new/narrow.json", "new/longer.json", "[16, 64]", "[16, 32, 64]");
    g_assert_cmpfloat(test_number(test_run(0, TUNE "new/longer.json")->json, "reused"), ==, 2);
    fixture_assert_sql(NULL, "SELECT count(*) FROM best", "2");

    /* While the original is there, a file that differs only in its data is a problem of its own. */
    copy_problems("third");
    copy_edited("new/narrow.json", "third/narrow.json", "\"Random\"", "\"Random\", \"RandomSeed\": 5");
    test_run(0, TUNE "third/narrow.json");
    test_run(0, "import results.db --db merged.db");
    fixture_assert_sql(NULL, "SELECT count(*) FROM best", "3");
    fixture_assert_sql("merged.db", "SELECT count(*) FROM best", "3");
}

static void test_edit_and_revert(void)
{
    static const struct {
        const char *file, *old, *new;
        int status;
    } edits[] = {
        {"sum.cl", "= total;", "= totl;", 1},
        {"sum.cl", "= total;", "= 2 * total;", 0},
        {"narrow.json", "\"Random\"", "\"Random\", \"RandomSeed\": 5", 0},
        {"narrow.json", "[3]", "[13]", 0},
        {"narrow.json", "[3]", "[4], \"Default\": 4", 0},
    };
    copy_problems(".");
    test_run(0, TUNE "narrow.json");
    double time_ms = test_number(test_run(0, "best --json")->json, "best.0.time_ms");
    for (size_t index = 0; index < G_N_ELEMENTS(edits); index++) {
        copy_edited(edits[index].file, edits[index].file, edits[index].old, edits[index].new);
        test_run(edits[index].status, TUNE "narrow.json");
        if (edits[index].status) /* what never worked replaces nothing, even while it is in the file */
            test_run(0, "remove --outdated --yes");
        copy_problems(".");
        const cJSON *runs = test_item(test_run(0, "list --json")->json, "runs");
        g_assert_true(cJSON_IsNull(test_item(runs, "0.outdated")));
        g_assert_cmpfloat(test_number(test_run(0, "best narrow --json")->json, "best.0.time_ms"), ==,
                          time_ms);
        g_assert_cmpfloat(test_number(test_run(0, "best narrow.json --json")->json, "best.0.time_ms"), ==,
                          time_ms);
        assert_exports("narrow.json", "-DWIDTH=3\"", "-DWIDTH=13");
        assert_exports("narrow", "-DWIDTH=3\"", "-DWIDTH=13");
    }
    test_run(0, "remove --outdated --yes");
    g_assert_cmpfloat(test_number(test_run(0, TUNE "narrow.json")->json, "measured"), ==, 0);
    assert_answers("narrow", "WIDTH", 3);
}

/* The earlier winner is far faster, but the file no longer lists its value. */
static void test_removed_value(void)
{
    copy_problems(".");
    test_run(0, TUNE "narrow.json");
    copy_edited("narrow.json", "narrow.json", "[3]", "[2000]");
    test_run(0, TUNE "narrow.json");
    assert_answers("narrow", "WIDTH", 2000);
}

/* Each is tried both ways, so one of them goes against the faster configuration. */
static void test_goals(void)
{
    static const struct {
        const char *options;
        double value;
    } goals[] = {
        {"--limit 'block_size_x > 20'", 64},
        {"--limit 'block_size_x < 20'", 16},
        {"--objective max:block_size_x", 64},
        {"--objective block_size_x", 16},
        {"--limit 'block_size_x > 20' --limit 'error < 0.1'", 64}, /* changes the way of verifying */
        {"--limit 'block_size_x < 20' --limit 'error < 0.1'", 16},
    };
    copy_problems(".");
    test_run(0, TUNE "shift.json");
    for (size_t index = 0; index < G_N_ELEMENTS(goals); index++) {
        test_run(0, TUNE "shift.json %s", goals[index].options);
        assert_answers("shift", "block_size_x", goals[index].value);
    }
    const cJSON *checked = test_run(0, "predict shift.json --size 512 --check 2 --flags none --json")->json;
    g_assert_cmpfloat(test_number(checked, "config.block_size_x"), ==, 16);
    assert_exports("shift.json", "\"16\"", "\"64\"");
}

static void test_back_ends(void)
{
    SwtSubject cuda = fixture_subject;
    cuda.identity = (SwtIdentity){.first_config = "{\"V\":1}", .language = "cuda", .backend = "cuda"};
    FIXTURE_SEARCH(&fixture_subject, 1, 2);
    g_autoptr(SwtDatabase) database = fixture_open();
    g_autoptr(GArray) known = swt_database_known(database, &cuda, NULL, NULL);
    g_assert_cmpuint(known->len, ==, 0);
    FIXTURE_SEARCH(&cuda, 4, 3);
    fixture_assert_sql(NULL,
                       "SELECT group_concat(backend || time_ms) FROM (SELECT * FROM best ORDER BY backend)",
                       "cuda3.0,opencl1.0");
}

/* Two problems on one subject, in random turns: each has the best that it would have alone. */
static void test_random_turns(void)
{
    enum { VALUES = 5 };
    const char *names[] = {"one", "other"};
    double times_ms[2][VALUES] = {{0}};
    g_autoptr(SwtDatabase) database = fixture_open();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int turn = 0; turn < 40; turn++) {
        int problem = g_rand_int_range(random, 0, 2), value = g_rand_int_range(random, 0, VALUES);
        SwtSubject subject = fixture_subject;
        subject.problem_name = names[problem];
        times_ms[problem][value] = g_rand_int_range(random, 0, 3) ? g_rand_int_range(random, 1, 1000) : FAILS;
        fixture_trial(database, fixture_run(database, &subject), value, SWT_STAGE_SEARCH,
                      times_ms[problem][value]);
        for (problem = 0; problem < 2; problem++) {
            double least = INFINITY;
            for (value = 0; value < VALUES; value++)
                least = times_ms[problem][value] > 0 ? fmin(least, times_ms[problem][value]) : least;
            g_autofree char *sql =
                g_strdup_printf("SELECT time_ms FROM best WHERE problem = '%s'", names[problem]);
            g_autofree char *expected = isfinite(least) ? g_strdup_printf("%.1f", least) : g_strdup("");
            fixture_assert_sql(NULL, sql, expected);
        }
    }
}

static void test_import_tune_export(void)
{
    copy_problems(".");
    const char *device = test_text(test_run(0, TUNE "shift.json")->json, "device");
    test_write("old.csv", "block_size_x,time_ms\n16,1234\n");
    test_run(0, "import old.csv --problem shift.json --size 256 --device '%s'", device);
    g_assert_null(strstr(test_run(0, "export shift.json --format csv")->output, ",1234"));
}

/* Writes the old database as if this machine's device had filled it. Returns the device's name. */
static const char *write_format_1(const char *sql_path)
{
    copy_problems(".");
    const char *device = test_text(test_run(0, TUNE "shift.json --budget 1 --db new.db")->json, "device");
    swt_database_close(
        swt_database_open_with(NULL, SWT_DATABASE_WRITE, (const char *[]){swt_migrations[0], NULL}, NULL));
    g_autoptr(GString) rows = read_text(test_source_path(sql_path));
    g_autofree char *folder = g_get_current_dir();
    g_string_replace(rows, "@FOLDER@", folder, 0);
    g_string_append(rows, "ATTACH 'new.db' AS new; REPLACE INTO devices SELECT * FROM new.devices;"
                          "UPDATE models SET device = (SELECT name FROM devices); PRAGMA user_version");
    fixture_assert_sql(NULL, rows->str, "1");
    return device;
}

static void assert_old_winners(const char *device)
{
    const cJSON *rows = test_item(test_run(0, "best shift --json")->json, "best");
    g_assert_cmpfloat(library_value("shift", device, 256, "block_size_x"), ==,
                      test_number(rows, "0.config.block_size_x"));
    g_assert_cmpfloat(library_value("shift", device, 1024, "block_size_x"), ==,
                      test_number(rows, "1.config.block_size_x"));
}

static void test_format_1(void)
{
    const char *device = write_format_1(FORMAT_1 "results.sql");
    g_autoptr(GBytes) before = fixture_contents(NULL);
    assert_old_winners(device);
    g_assert_cmpfloat(library_value("wide", device, 256, "WIDTH"), ==, 0); /* its model ignored the limit */
    fixture_assert_unchanged(NULL, before);

    swt_database_close(fixture_open());
    fixture_assert_sql(NULL, "PRAGMA user_version", "2");
    fixture_assert_sound(NULL);
    assert_old_winners(device);
    const cJSON *tuned = test_run(0, TUNE "narrow.json")->json;
    g_assert_cmpfloat(test_number(tuned, "reused"), ==, 2);
    g_assert_cmpfloat(test_number(tuned, "measured"), ==, 0);
    assert_old_winners(device);
    assert_answers("narrow", "WIDTH", 3);
    assert_answers("wide", "WIDTH", 31);
    assert_answers("wide", "block_size_x", 64);
    fixture_assert_sql(NULL, "SELECT count(*) FROM problems", "3");
}

/* What a program or a workload that was compiled against release 0.1 relies on, and that release's model. */
static void test_program_of_0_1(void)
{
    struct {
        int source;
        const char *reason;
        double confidence;
        bool is_far, is_outdated;
        const char *kernel_name;
        unsigned dimensions;
        size_t global[3], local[3];
        const struct {
            const char *name, *text;
            double number;
        } * values;
        size_t value_count;
        char options[4096];
    } settings;
    const struct {
        const char *name, *device, *driver;
        const char *const *sources;
        size_t source_count;
    } kernel = {.name = "shift", .device = write_format_1(FORMAT_1 "results.sql")};
    G_STATIC_ASSERT(sizeof settings == sizeof(SwtSettings) && sizeof kernel == sizeof(SwtTunedKernel));
    G_STATIC_ASSERT(offsetof(SwtHost, build) == 19 * sizeof(void *) &&
                    sizeof(SwtWorkload) == 12 * sizeof(void *));
    void *library = dlopen("libswarmtune.so.0", RTLD_NOW | RTLD_NOLOAD);
    g_assert_nonnull(library);
    dlclose(library);
    for (int pass = 0; pass < 2; pass++) {
        SwtTuning *tuning = swt_tuning_open(NULL, (const void *)&kernel);
        g_assert_cmpint(swt_tuning_for_size(tuning, &(size_t){512}, 1, (void *)&settings), ==,
                        1); /* predicted */
        g_assert_cmpstr(settings.kernel_name, ==, "shift");
        g_assert_true(settings.dimensions == 1 && settings.global[0] == 512 && settings.local[0] == 64);
        g_assert_true(settings.value_count == 1 && settings.values[0].number == 64);
        swt_tuning_close(tuning);
        swt_database_close(fixture_open()); /* migrates it */
    }
}

static void test_folder_of_0_1(void)
{
    const char *device = write_format_1(FORMAT_1 "captured.sql");
    static const char *const names[] = {"capture.json", "01-twice/1.json",
                                        "programs/8d7b40bd2269aa474bc6c6ec45217bd8.cl"};
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++) {
        g_autofree char *to = g_build_filename("captured", names[index], NULL);
        g_autofree char *from = g_build_filename(test_source_path(FORMAT_1), to, NULL);
        copy_edited(from, to, index < 2 ? "@DEVICE@" : NULL, device);
    }
    static const char *const data[] = {"captured/data/154029114ebb5ac5b59900a74043c4e1.bin",
                                       "captured/data/c60b23a1cc7cef2d0d6a08de862fa614.bin"};
    g_assert_cmpint(g_mkdir("captured/data", 0777), ==, 0);
    for (int factor = 1; factor <= 2; factor++) {
        gint32 numbers[64];
        for (int index = 0; index < 64; index++)
            numbers[index] = factor * (0x21212121 + index);
        g_assert_true(g_file_set_contents(data[factor - 1], (const char *)numbers, sizeof numbers, NULL));
    }
    const cJSON *tuned = test_run(0, TUNE "captured --budget 3")->json;
    g_assert_cmpfloat(test_number(tuned, "reused"), ==, 2);
    g_assert_cmpfloat(test_number(tuned, "measured"), ==, 1);
    fixture_assert_sql(NULL, "SELECT count(*) FROM trials WHERE status <> 'ok'", "0");
}

static void test_killed_writer(void)
{
    const char *device = write_format_1(FORMAT_1 "results.sql");
    double winner = library_value("shift", device, 256, "block_size_x");
    g_assert_cmpfloat(winner, >, 0);
    pid_t writer = fork();
    if (writer == 0) {
        sqlite3 *connection = NULL;
        sqlite3_open("results.db", &connection);
        _exit(sqlite3_exec(
            connection,
            "PRAGMA cache_size = 1; BEGIN; DELETE FROM models; CREATE TABLE t AS SELECT zeroblob(500000)",
            NULL, NULL, NULL));
    }
    waitpid(writer, NULL, 0);
    g_assert_true(g_file_test("results.db-journal", G_FILE_TEST_EXISTS));

    /* First as a user who may only read. */
    g_autofree char *folder = g_get_current_dir();
    g_assert_cmpint(g_chmod(folder, 0755) | g_chmod("results.db", 0444) | g_chmod("results.db-journal", 0444),
                    ==, 0);
    pid_t reader = fork();
    if (reader == 0) {
        g_setenv("TMPDIR", "/tmp", true);
        _exit((geteuid() == 0 && setuid(NOBODY) != 0) ||
              library_value("shift", device, 256, "block_size_x") != winner);
    }
    int status = -1;
    waitpid(reader, &status, 0);
    g_assert_cmpint(status, ==, 0);
    g_assert_cmpint(g_chmod("results.db", 0644) | g_chmod("results.db-journal", 0644), ==, 0);
    g_assert_cmpfloat(library_value("shift", device, 256, "block_size_x"), ==, winner);
    g_assert_false(g_file_test("results.db-journal", G_FILE_TEST_EXISTS));
}

static void test_paths(void)
{
    copy_problems("problem");
    test_write("problem/inc/first.h", "#if block_size_x == 64\noops oops;\n#endif\n");
    copy_edited("problem/shift.cl", "problem/shift.cl", "kernel void", "#include <first.h>\nkernel void");
    g_autofree char *folder = realpath("problem", NULL);
    g_autofree char *expected = g_strdup_printf("-I%s -I%s/inc -I inc", folder, folder);
    copy_edited("problem/shift.json", "problem/relative.json", "\"Language\"",
                "\"CompilerOptions\": [\"-I inc\"], \"Language\"");
    test_assert_contains(test_text(test_run(0, TUNE "problem/relative.json")->json, "best.build_options"),
                         expected);

    g_autofree char *option = g_strdup_printf("-I%s/inc", folder);
    copy_edited("problem/relative.json", "problem/absolute.json", "-I inc", option);
    test_run(0, TUNE "problem/absolute.json --db absolute.db");
    test_run(0, "report --output page.html --db absolute.db");
    g_autoptr(GString) page = read_text("page.html");
    test_assert_contains(page->str, "first.h:2");
    g_assert_null(strstr(page->str, "/problem"));
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/identity/two-problems", test_two_problems);
    test_add("/identity/moved-and-copied", test_moved_and_copied);
    test_add("/identity/edit-and-revert", test_edit_and_revert);
    test_add("/identity/removed-value", test_removed_value);
    test_add("/identity/goals", test_goals);
    test_add("/identity/back-ends", test_back_ends);
    test_add("/identity/random-turns", test_random_turns);
    test_add("/identity/import-tune-export", test_import_tune_export);
    test_add("/identity/format-1", test_format_1);
    test_add("/identity/program-of-0.1", test_program_of_0_1);
    test_add("/identity/folder-of-0.1", test_folder_of_0_1);
    test_add("/identity/killed-writer", test_killed_writer);
    test_add("/identity/paths", test_paths);
    return g_test_run();
}
