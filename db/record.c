/* Writing runs and their trials. */
#include "config.h"

#include "base/json.h"
#include "db/identity.h"
#include "db/record.h"

#include <math.h>

#define NOW "strftime('%Y-%m-%dT%H:%M:%fZ')"

const char *const swt_stage_names[] = {"search", "finalist", "winner", "measure"};

gint64 swt_record_find_subject(SwtDatabase *database, const SwtSubject *subject)
{
    const SwtDeviceInfo *device = subject->device;
    return swt_sql_run(
        database,
        "SELECT s.id FROM subjects s JOIN devices d ON d.id = s.device_id"
        " WHERE NOT imported AND (problem_key, input_key, method_key) = (?, ?, ?)"
        " AND (name, vendor, platform, driver, environment, compute_units) = (?, ?, ?, ?, ?, ?)",
        "tttttttti", subject->problem_key, subject->input_key, subject->method_key, device->name,
        device->vendor, device->platform, device->driver, device->environment, (gint64)device->compute_units);
}

static gint64 add_subject(SwtDatabase *database, const SwtSubject *subject, const char *features,
                          bool imported)
{
    const SwtDeviceInfo *device = subject->device;
    g_autoptr(cJSON) limits = cJSON_CreateObject();
    cJSON_AddBoolToObject(limits, "is_processor", device->is_processor);
    cJSON_AddBoolToObject(limits, "has_double", device->has_double);
    swt_json_add_number(limits, "max_group_size", device->max_group_size);
    swt_json_add_number(limits, "local_memory_bytes", device->local_memory_bytes);
    swt_json_add_number(limits, "global_memory_bytes", device->global_memory_bytes);
    swt_json_add_number(limits, "cache_bytes", device->cache_bytes);
    g_autofree char *properties = imported ? NULL : cJSON_PrintUnformatted(limits);
    gint64 device_id = swt_sql_run(database, SWT_ADD_DEVICE("?, ?, ?, ?, ?, ?, ?"), "tttttit", device->name,
                                   device->vendor, device->platform, device->driver, device->environment,
                                   (gint64)device->compute_units, properties);
    return swt_sql_run(database, SWT_ADD_SUBJECT("?, ?, ?, ?, ?, ?"), "tttiit", subject->problem_key,
                       subject->input_key, subject->method_key, device_id, (gint64)imported, features);
}

SwtRunCursor swt_record_run(SwtDatabase *database, const SwtSubject *subject, const SwtRunStart *start,
                            const char *uuid, const char *source)
{
    SwtRunCursor cursor = {.subject = add_subject(database, subject, start->features, source != NULL)};
    g_autofree char *path = start->problem_path ? g_canonicalize_filename(start->problem_path, NULL) : NULL;
    g_autofree char *seed = start->strategy ? g_strdup_printf("%" G_GUINT64_FORMAT, start->seed) : NULL;
    gint64 problem = swt_database_add_problem(database, subject, source ? G_MAXINT64 : -1);
    cursor.run = swt_sql_run(
        database,
        "INSERT INTO runs (uuid, subject_id, problem, kernel, input, path, source, command, version, "
        "strategy, seed,"
        " search_key, parameters, default_config, default_config_hash, objectives, limits, recipe, "
        "problem_id, started_at)"
        " VALUES (ifnull(?, lower(hex(randomblob(16)))), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0),"
        " ?, ?, ?, ?, " NOW ") RETURNING id",
        "tittttttttttttittti", uuid, cursor.subject, subject->problem_name, subject->kernel_name,
        subject->input_label, path, source, start->command, PACKAGE_VERSION, start->strategy, seed,
        start->search_key, start->parameters, start->default_config,
        swt_sql_config_hash(start->default_config), start->objectives, start->limits, start->recipe, problem);
    return cursor;
}

gint64 swt_database_start_run(SwtDatabase *database, const SwtSubject *subject, const SwtRunStart *start,
                              GError **error)
{
    swt_sql_begin_write(database);
    SwtRunCursor cursor = swt_record_run(database, subject, start, NULL, NULL);
    return swt_sql_finish(database, error) ? cursor.run : 0;
}

static char *number_list(const double *numbers, size_t count)
{
    g_autoptr(cJSON) list = cJSON_CreateArray();
    for (size_t index = 0; index < count; index++)
        cJSON_AddItemToArray(list, swt_json_number(numbers[index]));
    return cJSON_PrintUnformatted(list);
}

gint64 swt_record_trial(SwtDatabase *database, gint64 subject, gint64 uid, const SwtResult *result)
{
    const SwtTrial *trial = &result->trial;
    const double *metrics = trial->metrics;
    bool is_ok = trial->status == SWT_STATUS_OK;
    swt_sql_run(
        database,
        "INSERT INTO trials VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        "iiittrtttrrrrrrrrrttt", subject, swt_sql_config_hash(result->config), uid,
        swt_stage_names[result->stage], swt_status_names[trial->status],
        is_ok && isfinite(metrics[SWT_METRIC_TIME]) ? metrics[SWT_METRIC_TIME] : NAN, result->config,
        is_ok ? NULL : swt_phase_names[trial->phase], trial->reason, trial->low_ms, trial->high_ms,
        metrics[SWT_METRIC_ERROR], metrics[SWT_METRIC_ENERGY], metrics[SWT_METRIC_BUILD_TIME],
        metrics[SWT_METRIC_LOCAL_MEMORY], trial->deadline_s, trial->checksum, result->measured_at,
        result->samples, result->extra, trial->log);
    return sqlite3_last_insert_rowid(database->connection);
}

void swt_record_step(SwtDatabase *database, SwtRunCursor *cursor, gint64 trial, double elapsed_s)
{
    swt_sql_run(database, "INSERT INTO steps VALUES (?, ?, ?, 0, ?)", "iiir", cursor->run, trial,
                cursor->step_count++, elapsed_s);
}

static void record_new(SwtDatabase *database, SwtRunCursor *cursor, const SwtRunStep *step)
{
    const SwtTrial *trial = step->trial;
    g_autofree char *samples =
        trial->sample_count ? number_list(trial->samples_ms, trial->sample_count) : NULL;
    SwtResult result = {step->config, step->stage, *trial, (double)g_get_real_time() / G_USEC_PER_SEC,
                        samples,      step->extra};
    gint64 uid = 0;
    sqlite3_randomness(sizeof uid, &uid);
    swt_record_step(database, cursor, swt_record_trial(database, cursor->subject, uid, &result),
                    step->elapsed_s);
}

/* A trial that was removed meanwhile, or that the run holds already, adds nothing. */
static void record_reuse(SwtDatabase *database, SwtRunCursor *cursor, const SwtRunStep *step)
{
    swt_sql_run(database,
                "INSERT INTO steps SELECT ?, id, ?, 1, ? FROM trials WHERE id = ? AND subject_id = ?"
                " ON CONFLICT DO NOTHING",
                "iirii", cursor->run, cursor->step_count, step->elapsed_s, step->reused_id, cursor->subject);
    cursor->step_count += sqlite3_changes(database->connection);
    cursor->reused_count += sqlite3_changes(database->connection);
    if (step->extra)
        swt_sql_run(
            database,
            "UPDATE trials SET extra = json_patch(ifnull(extra, '{}'), ?1) WHERE id = ?2 AND extra IS NOT ?1",
            "ti", step->extra, step->reused_id);
}

void swt_record_counts(SwtDatabase *database, const SwtRunCursor *cursor)
{
    swt_sql_run(database, "UPDATE runs SET step_count = ?, reused_count = ? WHERE id = ?", "iii",
                cursor->step_count, cursor->reused_count, cursor->run);
}

static SwtRunCursor resume_run(SwtDatabase *database, gint64 run)
{
    sqlite3_stmt *row = swt_sql_query(
        database, "SELECT subject_id, step_count, reused_count FROM runs WHERE id = ?", "i", run);
    if (swt_sql_next(database, row))
        return (SwtRunCursor){run, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                              sqlite3_column_int64(row, 2)};
    swt_sql_fail(database, SWT_ERROR_MACHINE, "run %" G_GINT64_FORMAT " was removed while it ran", run);
    return (SwtRunCursor){0};
}

bool swt_database_add_steps(SwtDatabase *database, gint64 run, const SwtRunStep *steps, size_t count,
                            GError **error)
{
    swt_sql_begin_write(database);
    SwtRunCursor cursor = resume_run(database, run);
    for (size_t index = 0; index < count; index++)
        (steps[index].reused_id ? record_reuse : record_new)(database, &cursor, &steps[index]);
    swt_record_counts(database, &cursor);
    return swt_sql_finish(database, error);
}

void swt_record_end(SwtDatabase *database, gint64 run, const SwtRunEnd *end)
{
    swt_sql_run(database, "UPDATE runs SET ended_at = " NOW ", ending = ?, best_config = ? WHERE id = ?",
                "tti", end->ending, end->best_config, run);
    for (size_t point = 0; point < end->front_count; point++) {
        g_autofree char *objectives = number_list(end->front[point].objectives, end->objective_count);
        swt_sql_run(database, "INSERT OR REPLACE INTO front_points VALUES (?, ?, ?, ?)", "iitt", run,
                    (gint64)point, end->front[point].config, objectives);
    }
}

bool swt_database_end_run(SwtDatabase *database, gint64 run, const SwtRunEnd *end, GError **error)
{
    swt_sql_begin_write(database);
    resume_run(database, run);
    swt_record_end(database, run, end);
    return swt_sql_finish(database, error);
}
