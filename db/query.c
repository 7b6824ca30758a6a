/* The best configurations, runs, and what one run found. */
#include "db/rows.h"

/* A condition on `r`, a row of run_list, with the values that query_filtered binds. */
#define RUN_FILTER                                                                                      \
    " (?1 = 0 OR r.run = ?1) AND (?2 ISNULL OR ?2 = r.problem OR ?2 = r.kernel)"                        \
    " AND (?3 ISNULL OR ?3 = r.problem_key AND (?12 = r.problem_id OR r.imported AND ?13 = r.problem))" \
    " AND (?4 ISNULL OR instr(lower(r.device), lower(?4)))"                                             \
    " AND (?5 ISNULL OR instr(lower(r.driver), lower(?5))) AND (?6 ISNULL OR ?6 = r.input)"             \
    " AND (?7 ISNULL OR julianday(r.started_at) >= julianday(?7))"                                      \
    " AND (?8 ISNULL OR julianday(r.started_at) < julianday(?8))"

/* Why the run `r`, with its row `s` of run_states, is out of date. A filter that names the driver, or the
 * kernel and its data by their file, makes those current. */
#define OUTDATED                                                                             \
    "CASE WHEN s.old_kernel AND ?3 ISNULL THEN 'older kernel'"                               \
    " WHEN s.old_driver AND ?5 ISNULL THEN 'older driver'"                                   \
    " WHEN r.input = ?10 AND r.command <> 'import' AND r.input_key <> ?11 THEN 'other data'" \
    " WHEN iif(r.input_key = ?11, s.superseded_on_same_data, s.superseded) THEN 'superseded' END"

static sqlite3_stmt *query_filtered(SwtDatabase *database, const char *sql, const SwtFilter *filter)
{
    swt_sql_begin_read(database);
    return swt_sql_query(database, sql, "ittttttttttit", filter->run, filter->problem, filter->problem_key,
                         filter->device, filter->driver, filter->input, filter->since, filter->until,
                         filter->settings, filter->file_input_label, filter->file_input_key,
                         filter->problem_id, filter->file_name);
}

static void call_admits(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    const SwtFilter *filter = sqlite3_user_data(context);
    const char *config = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_int(context, config && filter->file_admits(config, filter->file));
}

/* The view `best`, with filters and with the rows that are out of date. */
cJSON *swt_database_best(SwtDatabase *database, const SwtFilter *filter, GError **error)
{
    static const char sql[] =
        "WITH chosen AS MATERIALIZED ("
        "  SELECT r.problem, r.kernel, r.input, r.run, r.problem_id, r.subject_id, " OUTDATED " AS outdated,"
        "    max(r.run + ((" OUTDATED " ISNULL) << 62))"
        "  FROM run_states s JOIN run_list r USING (run) WHERE" RUN_FILTER
        " GROUP BY r.problem_id, r.subject_id)"
        "SELECT c.problem, c.kernel, b.device, c.input, b.config, b.time_ms, b.low_ms, b.high_ms, "
        "b.default_time_ms,"
        "  b.speedup, b.evidence, b.driver, c.outdated, c.run, c.subject_id, c.problem_id, b.backend,"
        "  nullif(b.objectives, '[\"time\"]') AS objectives, nullif(b.limits, '[]') AS limits, b.metrics"
        " FROM chosen c CROSS JOIN results b ON b.subject_id = c.subject_id AND b.problem_id = c.problem_id"
        " AND b.trial = (SELECT id FROM eligible_trials WHERE run = b.run AND (?9 ISNULL OR matches(config, "
        "?9))"
        "    AND iif(c.input IS ?10, admits(config), is_listed)"
        "  ORDER BY stage <> 'winner', time_ms LIMIT 1)"
        " ORDER BY c.problem, b.device, length(c.input), c.input, c.outdated NOT NULL, c.run DESC";
    swt_sql_check(database, sqlite3_create_function(database->connection, "admits", 1, SQLITE_UTF8,
                                                    (void *)filter, call_admits, NULL, NULL));
    return swt_sql_rows(database, query_filtered(database, sql, filter), error);
}

/* The time of the latest trial that the run `r` has of a configuration. */
#define TIME_IN_RUN(config)                                                                                \
    "(SELECT t.time_ms FROM trials t INDEXED BY trials_by_config CROSS JOIN steps p"                       \
    " WHERE (t.subject_id, t.config_hash, t.config) = (r.subject_id, config_hash(" config "), " config ")" \
    " AND p.run_id = r.run AND p.trial_id = t.id ORDER BY t.id DESC LIMIT 1)"

cJSON *swt_database_runs(SwtDatabase *database, const SwtFilter *filter, GError **error)
{
    // clang-format off
    static const char sql[] =
        "SELECT r.run, r.started_at, r.problem, r.kernel, r.device, r.input, r.command, r.trials, r.reused,"
        "  ifnull(r.ending, 'unfinished') AS ending, r.best_config,"
        TIME_IN_RUN("r.best_config") " AS time_ms, r.default_config,"
        TIME_IN_RUN("r.default_config") " AS default_time_ms,"
        "  r.ended_at, r.platform, r.driver, r.strategy, r.seed, r.parameters, r.objectives, r.limits,"
        "  r.path, r.source, " OUTDATED " AS outdated, r.subject_id, r.problem_id, r.language, r.backend"
        " FROM run_states s JOIN run_list r USING (run) WHERE" RUN_FILTER " AND (?9 ISNULL OR EXISTS ("
        "  SELECT 1 FROM steps p JOIN trials t ON t.id = p.trial_id"
        "  WHERE p.run_id = r.run AND matches(t.config, ?9)))"
        " ORDER BY r.run";
    // clang-format on
    return swt_sql_rows(database, query_filtered(database, sql, filter), error);
}

/* A killed run records no end. It counts as dead after five minutes, and ten of its steps, without a step. */
bool swt_database_is_busy(SwtDatabase *database, const SwtFilter *filter, int within_s, bool *is_busy,
                          GError **error)
{
    static const char sql[] =
        "SELECT count(*) FROM run_list r WHERE NOT r.imported AND" RUN_FILTER
        " AND 86400 * (julianday() - julianday(ifnull(r.ended_at, r.started_at))) < iif(r.ended_at NOT NULL, "
        "?14,"
        "  300 + (SELECT ifnull(max(elapsed_s) * (1 + 10.0 / count(*)), 0) FROM steps WHERE run_id = r.run))";
    sqlite3_stmt *count = query_filtered(database, sql, filter);
    if (count)
        sqlite3_bind_int(count, 14, within_s);
    *is_busy = swt_sql_value(database, count) > 0;
    return swt_sql_finish(database, error);
}

cJSON *swt_database_run(SwtDatabase *database, gint64 run, GError **error)
{
    SwtFilter filter = {.run = run ? run : swt_sql_run(database, "SELECT max(id) FROM runs", "")};
    g_autoptr(cJSON) rows = swt_database_runs(database, &filter, error);
    if (rows && !rows->child && run)
        g_set_error(error, SWT_ERROR, SWT_ERROR_NO_ANSWER,
                    "%s has no run %" G_GINT64_FORMAT "; see 'swarmtune list'", database->path, run);
    else if (rows && !rows->child)
        g_set_error(error, SWT_ERROR, SWT_ERROR_NO_ANSWER, "%s has no runs", database->path);
    return cJSON_DetachItemFromArray(rows, 0);
}

/* Two ways to the trials `t` of run ?1, by its steps `p`. A run that holds much of its subject is read
 * through the subject's indexes, which spares most of its rows. */
#define FROM_STEPS " FROM steps p CROSS JOIN trials t WHERE p.run_id = ?1 AND t.id = p.trial_id"
#define FROM_SUBJECT                                                              \
    " FROM trials t CROSS JOIN steps p WHERE p.run_id = ?1 AND p.trial_id = t.id" \
    " AND t.subject_id = (SELECT subject_id FROM runs WHERE id = ?1)"
#define LATEST_IN_RUN                                                                                       \
    " AND NOT EXISTS (SELECT 1 FROM trials o INDEXED BY trials_by_config CROSS JOIN steps q"                \
    "  WHERE (o.subject_id, o.config_hash) = (t.subject_id, t.config_hash) AND o.id > t.id AND o.config = " \
    "t.config"                                                                                              \
    "  AND q.run_id = ?1 AND q.trial_id = o.id)"
#define MATCHING " AND (?2 ISNULL OR matches(t.config, ?2))"

static bool dominates_subject(SwtDatabase *database, gint64 run)
{
    return swt_sql_run(database,
                       "SELECT step_count * 10 > (SELECT total(step_count - reused_count) FROM runs"
                       " WHERE subject_id = r.subject_id) FROM runs r WHERE id = ?",
                       "i", run);
}

#define TOP(from)                                                                                     \
    "SELECT t.config, t.time_ms, t.low_ms, t.high_ms, t.stage, t.error, t.energy_j, t.build_time_ms," \
    " t.local_memory_bytes, t.extra AS metrics" from " AND t.time_ms > 0" MATCHING LATEST_IN_RUN      \
    " ORDER BY t.stage <> 'winner', t.time_ms LIMIT ?3"

sqlite3_stmt *swt_sql_query_top(SwtDatabase *database, gint64 run, const char *settings, size_t limit)
{
    const char *sql = dominates_subject(database, run) ? TOP(FROM_SUBJECT) : TOP(FROM_STEPS);
    return swt_sql_query(database, sql, "iti", run, settings, (gint64)limit);
}

cJSON *swt_database_top(SwtDatabase *database, gint64 run, const char *settings, size_t limit, GError **error)
{
    swt_sql_begin_read(database);
    return swt_sql_rows(database, swt_sql_query_top(database, run, settings, limit), error);
}

#define FAILURES(from)                                                                       \
    "SELECT e.status, e.phase, e.reason, count, e.config, e.log FROM ("                      \
    "  SELECT count(*) AS count, min(t.id) AS example" from " AND t.status <> 'ok'" MATCHING \
    "  GROUP BY t.status, t.phase, t.reason) JOIN trials e ON e.id = example ORDER BY count DESC, example"

cJSON *swt_database_failures(SwtDatabase *database, gint64 run, const char *settings, GError **error)
{
    swt_sql_begin_read(database);
    const char *sql = dominates_subject(database, run) ? FAILURES(FROM_SUBJECT) : FAILURES(FROM_STEPS);
    return swt_sql_rows(database, swt_sql_query(database, sql, "it", run, settings), error);
}

cJSON *swt_database_front(SwtDatabase *database, gint64 run, const char *settings, GError **error)
{
    sqlite3_stmt *points =
        swt_sql_query(database,
                      "SELECT config, objectives FROM front_points t WHERE run_id = ?1" MATCHING
                      " ORDER BY json_extract(objectives, '$[0]'), position",
                      "it", run, settings);
    return swt_sql_rows(database, points, error);
}

typedef struct {
    const SwtScope *scope;
    SwtResultVisitor visit;
    void *context;
} Visit;

static void visit_trial(SwtDatabase *database, const Visit *visit, gint64 trial)
{
    sqlite3_stmt *row =
        swt_sql_query(database, "SELECT " SWT_RESULT_COLUMNS " FROM trials t WHERE id = ?1" MATCHING, "it",
                      trial, visit->scope->settings);
    if (!swt_sql_next(database, row))
        return;
    SwtResult result = swt_sql_result(database, row, 0);
    visit->visit(&result, visit->context);
}

/* One step from each of `sample` equal spans, at a random place: a fixed stride would fall in with the order
 * of an exhaustive search. */
static void visit_sample(SwtDatabase *database, const Visit *visit)
{
    const SwtScope *scope = visit->scope;
    gint64 first = swt_sql_run(database, "SELECT min(trial_id) FROM steps WHERE run_id = ?", "i", scope->run);
    gint64 last = swt_sql_run(database, "SELECT max(trial_id) FROM steps WHERE run_id = ?", "i", scope->run);
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    double span = (double)(last - first + 1) / (double)scope->sample;
    gint64 trial = 0;
    for (size_t index = 0; index < scope->sample && trial < last; index++) {
        gint64 place = first + (gint64)(span * ((double)index + g_rand_double(random)));
        trial = swt_sql_run(database, "SELECT min(trial_id) FROM steps WHERE run_id = ? AND trial_id >= ?",
                            "ii", scope->run, MAX(place, trial + 1));
        visit_trial(database, visit, trial);
    }
}

static sqlite3_stmt *query_scope(SwtDatabase *database, const SwtScope *scope)
{
    if (scope->run)
        return swt_sql_query(
            database,
            "SELECT t.id" FROM_STEPS LATEST_IN_RUN " ORDER BY ("
            "  SELECT min(q.position) FROM trials o INDEXED BY trials_by_config CROSS JOIN steps q"
            "  WHERE (o.subject_id, o.config_hash) = (t.subject_id, t.config_hash) AND q.run_id = ?1"
            "  AND q.trial_id = o.id)",
            "i", scope->run);
    return swt_sql_query(
        database,
        "SELECT id FROM problem_trials c WHERE subject_id = ?1 AND problem_id = ?2" SWT_BY_FIRST_TRIAL, "ii",
        scope->subject, scope->problem);
}

bool swt_database_visit(SwtDatabase *database, const SwtScope *scope, SwtResultVisitor visit, void *context,
                        GError **error)
{
    Visit walk = {scope, visit, context};
    swt_sql_begin_read(database);
    if (scope->sample && !scope->settings &&
        swt_sql_run(database, "SELECT step_count FROM runs WHERE id = ?", "i", scope->run) >
            (gint64)scope->sample) {
        visit_sample(database, &walk);
    } else {
        sqlite3_stmt *trials = query_scope(database, scope);
        while (swt_sql_next(database, trials))
            visit_trial(database, &walk, sqlite3_column_int64(trials, 0));
    }
    return swt_sql_finish(database, error);
}
