/* Writing runs and their trials. */
#include "config.h"

#include "db/record.h"
#include "io/json.h"

#include <math.h>

#define NOW "strftime('%Y-%m-%dT%H:%M:%fZ')"
#define DEVICE_IDENTITY "(name, vendor, platform, driver, environment, compute_units)"

const char *const swt_stage_names[] = {"search", "finalist", "winner", "measure"};

static gint64 find_device(SwtDatabase *database, const SwtDeviceInfo *device)
{
    return swt_sql_run(database, "SELECT id FROM devices WHERE " DEVICE_IDENTITY " = (?, ?, ?, ?, ?, ?)",
                       "ttttti", device->name, device->vendor, device->platform, device->driver,
                       device->environment, (gint64)device->compute_units);
}

gint64 swt_record_find_subject(SwtDatabase *database, const SwtSubject *subject, bool imported)
{
    return swt_sql_run(database,
                       "SELECT id FROM subjects"
                       " WHERE (problem_key, input_key, method_key, device_id, imported) = (?, ?, ?, ?, ?)",
                       "tttii", subject->problem_key, subject->input_key, subject->method_key,
                       find_device(database, subject->device), (gint64)imported);
}

static gint64 add_subject(SwtDatabase *database, const SwtSubject *subject, bool imported)
{
    const SwtDeviceInfo *device = subject->device;
    swt_sql_run(
        database,
        "INSERT INTO devices VALUES (NULL, ?, ?, ?, ?, ?, ?, iif(?, NULL, json_object('is_processor', ?,"
        " 'has_double', ?, 'max_group_size', ?, 'local_memory_bytes', ?, 'global_memory_bytes', ?,"
        " 'cache_bytes', ?))) ON CONFLICT DO NOTHING",
        "tttttiiiiiiii", device->name, device->vendor, device->platform, device->driver, device->environment,
        (gint64)device->compute_units, (gint64)imported, (gint64)device->is_processor,
        (gint64)device->has_double, (gint64)device->max_group_size, (gint64)device->local_memory_bytes,
        (gint64)device->global_memory_bytes, (gint64)device->cache_bytes);
    swt_sql_run(database, "INSERT INTO subjects VALUES (NULL, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", "tttii",
                subject->problem_key, subject->input_key, subject->method_key, find_device(database, device),
                (gint64)imported);
    return swt_record_find_subject(database, subject, imported);
}

SwtRunCursor swt_record_run(SwtDatabase *database, const SwtSubject *subject, const SwtRunStart *start,
                            const char *uuid, const char *source)
{
    SwtRunCursor cursor = {.subject = add_subject(database, subject, source != NULL)};
    g_autofree char *path = start->problem_path ? g_canonicalize_filename(start->problem_path, NULL) : NULL;
    g_autofree char *seed = start->strategy ? g_strdup_printf("%" G_GUINT64_FORMAT, start->seed) : NULL;
    cursor.run = swt_sql_run(
        database,
        "INSERT INTO runs (uuid, subject_id, problem, kernel, input, path, source, command, version, "
        "strategy, seed,"
        " search_key, parameters, default_config, default_config_hash, objectives, limits, started_at)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, " NOW ") RETURNING id",
        "tittttttttttttitt", uuid, cursor.subject, subject->problem_name, subject->kernel_name,
        subject->input_label, path, source, start->command, PACKAGE_VERSION, start->strategy, seed,
        start->search_key, start->parameters, start->default_config,
        swt_sql_config_hash(start->default_config), start->objectives, start->limits);
    return cursor;
}

gint64 swt_database_start_run(SwtDatabase *database, const SwtSubject *subject, const SwtRunStart *start,
                              GError **error)
{
    g_autofree char *uuid = g_uuid_string_random();
    swt_sql_begin_write(database);
    SwtRunCursor cursor = swt_record_run(database, subject, start, uuid, NULL);
    return swt_sql_finish(database, error) ? cursor.run : 0;
}

static char *number_list(const double *numbers, size_t count)
{
    g_autoptr(cJSON) list = cJSON_CreateArray();
    for (size_t index = 0; index < count; index++)
        cJSON_AddItemToArray(list, swt_json_number(numbers[index]));
    return cJSON_PrintUnformatted(list);
}

void swt_record_trial(SwtDatabase *database, SwtRunCursor *cursor, const SwtRunStep *step,
                      const SwtTrialDetails *details)
{
    const SwtTrial *trial = step->trial;
    const double *metrics = trial->metrics;
    bool is_ok = trial->status == SWT_STATUS_OK;
    swt_sql_run(database,
                "INSERT OR FAIL INTO trials VALUES (NULL, ?, ?, random(), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                "?, ?, ?, ?, ?,"
                " ?, ?)",
                "iittrtttrrrrrrrrrttt", cursor->subject, swt_sql_config_hash(step->config),
                swt_stage_names[step->stage], swt_status_names[trial->status],
                is_ok && isfinite(metrics[SWT_METRIC_TIME]) ? metrics[SWT_METRIC_TIME] : NAN, step->config,
                is_ok ? NULL : swt_phase_names[trial->phase], trial->reason, trial->low_ms, trial->high_ms,
                metrics[SWT_METRIC_ERROR], metrics[SWT_METRIC_ENERGY], metrics[SWT_METRIC_BUILD_TIME],
                metrics[SWT_METRIC_LOCAL_MEMORY], trial->deadline_s, trial->checksum, details->measured_at,
                details->samples, details->extra, trial->log);
    swt_sql_run(database, "INSERT INTO steps VALUES (?, ?, ?, 0, ?)", "iiir", cursor->run,
                (gint64)sqlite3_last_insert_rowid(database->connection), cursor->step_count++,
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
    double now = (double)g_get_real_time() / G_USEC_PER_SEC;
    for (const SwtRunStep *step = steps; step < steps + count; step++) {
        if (step->reused_id) {
            record_reuse(database, &cursor, step);
            continue;
        }
        const SwtTrial *trial = step->trial;
        g_autofree char *samples =
            trial->sample_count ? number_list(trial->samples_ms, trial->sample_count) : NULL;
        swt_record_trial(database, &cursor, step, &(SwtTrialDetails){.measured_at = now, .samples = samples});
    }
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
