/* What a tuning run reads of earlier ones. */
#include "db/identity.h"
#include "db/record.h"
#include "db/rows.h"

#include <math.h>

enum { RELATED_SAMPLE = 20000, RELATED_FASTEST = 2000 };

static SwtStoredTrial read_stored_trial(SwtDatabase *database, sqlite3_stmt *row)
{
    SwtResult result = swt_sql_result(database, row, 2);
    result.trial.reason = g_strdup(result.trial.reason);
    return (SwtStoredTrial){sqlite3_column_int64(row, 0),
                            g_strdup(result.config),
                            result.stage,
                            result.trial,
                            sqlite3_column_int(row, 1),
                            0,
                            g_strdup(result.extra)};
}

static void clear_stored_trial(void *element)
{
    SwtStoredTrial *stored = element;
    g_free(stored->config);
    g_free(stored->extra);
    swt_trial_clear(&stored->trial);
}

GArray *swt_recall_rows(SwtDatabase *database, sqlite3_stmt *row)
{
    GArray *known = g_array_new(false, false, sizeof(SwtStoredTrial));
    g_array_set_clear_func(known, clear_stored_trial);
    while (swt_sql_next(database, row)) {
        SwtStoredTrial stored = read_stored_trial(database, row);
        g_array_append_val(known, stored);
    }
    return known;
}

GArray *swt_recall_trials(SwtDatabase *database, gint64 problem, gint64 subject, const SwtIdentity *own,
                          const char *search_key)
{
    sqlite3_stmt *row = swt_sql_query(
        database,
        "SELECT id, config IN ("
        "    SELECT t.config FROM runs r JOIN steps p ON p.run_id = r.id JOIN trials t ON t.id = p.trial_id"
        "    WHERE r.subject_id = ?1 AND r.search_key = ?2), " SWT_RESULT_COLUMNS
        ", max(id + ((problem_id = ?3) << 62))"
        " FROM problem_trials c WHERE subject_id = ?1 AND (problem_id = ?3 OR problem_id IN ("
        "    SELECT problem_id FROM problem_trials WHERE subject_id = ?1 AND config_hash = config_hash(?4)"
        "    AND status = 'ok' INTERSECT SELECT id FROM problems WHERE backend = ?5))"
        " AND time_ms IS NOT 1e-6" /* see eligible_trials */
        " GROUP BY config_hash, config" SWT_BY_FIRST_TRIAL,
        "ititt", subject, search_key, problem, own ? own->first_config : NULL,
        own && own->backend ? own->backend : SWT_USUAL_BACKEND);
    return swt_recall_rows(database, row);
}

GArray *swt_database_known(SwtDatabase *database, const SwtSubject *subject, const char *search_key,
                           GError **error)
{
    swt_sql_begin_read(database);
    g_autoptr(GArray) known =
        swt_recall_trials(database, swt_database_find_problem(database, subject),
                          swt_record_find_subject(database, subject), &subject->identity, search_key);
    return swt_sql_finish(database, error) ? g_steal_pointer(&known) : NULL;
}

void swt_stored_goal_clear(SwtStoredGoal *goal)
{
    g_free(goal->objectives);
    g_free(goal->limits);
    g_free(goal->chosen);
}

SwtStoredGoal swt_recall_goal(SwtDatabase *database, gint64 problem, gint64 subject, const char *problem_key,
                              const char *device, const char *input_key)
{
    sqlite3_stmt *row = swt_sql_query(
        database,
        "SELECT objectives, limits, iif(r.subject_id = ?2, best_config, NULL)"
        " FROM deciding_runs k CROSS JOIN run_list r USING (run)"
        " WHERE k.problem_id = ?1 AND k.subject_id IN (SELECT id FROM subjects WHERE problem_key = ?3"
        "  AND (id = ?2 OR NOT EXISTS (SELECT 1 FROM run_list WHERE subject_id = ?2 AND problem_id = ?1 AND "
        "is_search)))"
        " AND is_search AND command <> 'import'"
        " ORDER BY r.subject_id <> ?2, device <> ?4, input_key <> ?5, imported, run DESC LIMIT 1",
        "iittt", problem, subject, problem_key, device, input_key);
    if (!swt_sql_next(database, row))
        return (SwtStoredGoal){0};
    return (SwtStoredGoal){g_strdup(swt_sql_text(row, 0)), g_strdup(swt_sql_text(row, 1)),
                           g_strdup(swt_sql_text(row, 2))};
}

bool swt_database_goal(SwtDatabase *database, const SwtSubject *subject, SwtStoredGoal *goal, GError **error)
{
    swt_sql_begin_read(database);
    *goal = swt_recall_goal(database, swt_database_find_problem(database, subject),
                            swt_record_find_subject(database, subject), subject->problem_key,
                            subject->device->name, subject->input_key);
    return swt_sql_finish(database, error);
}

static SwtStoredTable *read_table(SwtDatabase *database, gint64 subject)
{
    SwtStoredTable *table = g_new(SwtStoredTable, 1);
    table->configs = g_ptr_array_new_with_free_func(g_free);
    table->times_ms = g_array_new(false, false, sizeof(double));
    gint64 count = swt_sql_run(
        database, "SELECT total(step_count - reused_count) FROM runs WHERE subject_id = ?", "i", subject);
    sqlite3_stmt *row = swt_sql_query(
        database,
        "SELECT config, time_ms FROM current_trials WHERE id IN ("
        "  SELECT id FROM trials WHERE subject_id = ?1 AND config_hash % ?2 = 0 UNION SELECT id FROM ("
        "    SELECT id FROM trials WHERE subject_id = ?1 AND time_ms > 0"
        "    ORDER BY stage <> 'winner', time_ms LIMIT ?3)) ORDER BY id",
        "iii", subject, 1 + count / RELATED_SAMPLE, (gint64)RELATED_FASTEST);
    while (swt_sql_next(database, row)) {
        double time_ms = swt_sql_real(row, 1) > 0 ? swt_sql_real(row, 1) : INFINITY;
        g_ptr_array_add(table->configs, g_strdup(swt_sql_text(row, 0)));
        g_array_append_val(table->times_ms, time_ms);
    }
    return table;
}

static void free_table(void *element)
{
    SwtStoredTable *table = element;
    g_ptr_array_unref(table->configs);
    g_array_unref(table->times_ms);
    g_free(table);
}

GPtrArray *swt_database_related(SwtDatabase *database, const SwtSubject *subject, size_t limit,
                                GError **error)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(free_table);
    swt_sql_begin_read(database);
    sqlite3_stmt *row = swt_sql_query(
        database,
        "SELECT subject_id FROM run_list r"
        " WHERE subject_id <> ?1 AND (problem_key = ?2 OR problem = ?3 OR kernel = ?4)"
        " GROUP BY subject_id HAVING EXISTS (SELECT 1 FROM trials WHERE subject_id = r.subject_id AND "
        "time_ms > 0)"
        " ORDER BY max(8 * (problem_key = ?2) + 4 * (problem = ?3) + 2 * (device = ?5) + (input = ?6)) DESC,"
        "  max(run) DESC LIMIT ?7",
        "ittttti", swt_record_find_subject(database, subject), subject->problem_key, subject->problem_name,
        subject->kernel_name, subject->device->name, subject->input_label, (gint64)limit);
    while (swt_sql_next(database, row))
        g_ptr_array_add(tables, read_table(database, sqlite3_column_int64(row, 0)));
    return swt_sql_finish(database, error) ? g_steal_pointer(&tables) : NULL;
}

bool swt_database_search_settled(SwtDatabase *database, const SwtSubject *subject, const char *search_key,
                                 bool *settled, GError **error)
{
    swt_sql_begin_read(database);
    *settled =
        swt_sql_run(database,
                    "SELECT ending = 'settled' FROM runs"
                    " WHERE subject_id = ? AND search_key = ? AND ending NOT NULL ORDER BY id DESC LIMIT 1",
                    "it", swt_record_find_subject(database, subject), search_key);
    return swt_sql_finish(database, error);
}

bool swt_database_search_spent(SwtDatabase *database, const SwtSubject *subject, const char *search_key,
                               double *seconds, bool *ran_out, GError **error)
{
    swt_sql_begin_read(database);
    sqlite3_stmt *row = swt_sql_query(database,
                                      "SELECT total((SELECT max(elapsed_s) FROM steps WHERE run_id = r.id "
                                      "AND NOT reused)), total(ending = 'time')"
                                      " FROM runs r WHERE subject_id = ? AND search_key = ?",
                                      "it", swt_record_find_subject(database, subject), search_key);
    if (swt_sql_next(database, row)) {
        *seconds = swt_sql_real(row, 0);
        *ran_out = swt_sql_real(row, 1) > 0;
    }
    return swt_sql_finish(database, error);
}
