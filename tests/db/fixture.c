#include "tests/db/fixture.h"

#include <sqlite3.h>

const SwtDeviceInfo fixture_device = {
    .name = "Test GPU", .vendor = "Vendor", .platform = "Platform", .driver = "1.0", .compute_units = 4};
const SwtSubject fixture_subject = {"scale",    "scale_kernel",           "source-1", "64", "input-1",
                                    "method-1", .device = &fixture_device};
const SwtRunStart fixture_start = {
    .command = "tune",
    .problem_path = "scale.json",
    .strategy = "swarm",
    .seed = G_MAXUINT64,
    .search_key = "search-1",
    .parameters = "{\"V\":[0,1,2,3,4,5]}",
    .default_config = "{\"V\":1}",
    .objectives = "[\"time\"]",
    .limits = "[]",
};

SwtDatabase *fixture_open(void)
{
    g_autoptr(GError) error = NULL;
    SwtDatabase *database = swt_database_open(NULL, SWT_DATABASE_WRITE, &error);
    g_assert_no_error(error);
    return database;
}

gint64 fixture_run(SwtDatabase *database, const SwtSubject *subject)
{
    g_autoptr(GError) error = NULL;
    gint64 run = swt_database_start_run(database, subject, &fixture_start, &error);
    g_assert_no_error(error);
    return run;
}

void fixture_trial(SwtDatabase *database, gint64 run, int value, SwtStage stage, double time_ms)
{
    g_autofree char *config = g_strdup_printf("{\"V\":%d}", value);
    SwtTrial trial = swt_trial_empty();
    trial.metrics[SWT_METRIC_TIME] = time_ms;
    trial.samples_ms = &time_ms;
    trial.sample_count = !isnan(time_ms);
    if (isnan(time_ms)) {
        trial.status = SWT_STATUS_BUILD_FAILED;
        trial.phase = SWT_PHASE_BUILD;
        trial.reason = "no such type";
        trial.log = "line 3: no such type\n</script><b>\033[31m";
    }
    g_autoptr(GError) error = NULL;
    SwtRunStep step = {.config = config, .stage = stage, .trial = &trial, .elapsed_s = value};
    swt_database_add_steps(database, run, &step, 1, &error);
    g_assert_no_error(error);
}

gint64 fixture_search(const SwtSubject *subject, const double *times_ms, size_t count)
{
    g_autoptr(SwtDatabase) database = fixture_open();
    gint64 run = fixture_run(database, subject);
    for (size_t index = 0; index < count; index++)
        fixture_trial(database, run, (int)index + 1, SWT_STAGE_SEARCH, times_ms[index]);
    g_assert_true(swt_database_end_run(database, run, &(SwtRunEnd){.ending = "budget"}, NULL));
    return run;
}

static int keep_value(void *text, G_GNUC_UNUSED int count, char **values, G_GNUC_UNUSED char **names)
{
    g_string_assign(text, values[0] ? values[0] : "NULL");
    return 0;
}

void fixture_assert_sql(const char *path, const char *sql, const char *expected)
{
    sqlite3 *connection = NULL;
    g_assert_cmpint(sqlite3_open(path ? path : g_getenv("SWARMTUNE_DB"), &connection), ==, SQLITE_OK);
    g_autoptr(GString) value = g_string_new(NULL);
    char *message = NULL;
    sqlite3_exec(connection, sql, keep_value, value, &message);
    g_assert_cmpstr(message, ==, NULL);
    sqlite3_close(connection);
    g_assert_cmpstr(value->str, ==, expected);
}

void fixture_assert_sound(const char *path)
{
    fixture_assert_sql(path, "PRAGMA integrity_check", "ok");
    fixture_assert_sql(path, "PRAGMA foreign_key_check", "");
    fixture_assert_sql(path, "SELECT id FROM trials WHERE id NOT IN (SELECT trial_id FROM steps)", "");
    fixture_assert_sql(path,
                       "SELECT id FROM runs WHERE (step_count, reused_count) <>"
                       " (SELECT count(*), total(reused) FROM steps WHERE run_id = id)",
                       "");
}

GBytes *fixture_contents(const char *path)
{
    char *bytes = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(path ? path : g_getenv("SWARMTUNE_DB"), &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

void fixture_assert_unchanged(const char *path, GBytes *before)
{
    g_autoptr(GBytes) after = fixture_contents(path);
    g_assert_true(g_bytes_equal(before, after));
}
