/* Merging another database. Runs are known by their uuid, trials by their configuration and uid. */
#include "db/identity.h"
#include "db/import.h"
#include "db/record.h"
#include "db/rows.h"

typedef struct {
    SwtDatabase *target, *source;
    char *source_name;
    SwtImportCounts *counts;
    GHashTable *copies;  /* of the runs that have something new, by their ids in the source */
    gint64 last_problem; /* of the target before: those that the source keeps apart stay apart */
} Merge;

/* A run that the target holds in part is carried on from its `first_position`. */
typedef struct {
    gint64 source_run, run, subject, first_position;
} Copy;

/* Runs `sql` on the target with the columns of the source's `row`, from `first` on, as values ?2, ?3, ... */
static gint64 run_with_row(const Merge *merge, const char *sql, gint64 id, sqlite3_stmt *row, int first)
{
    sqlite3_stmt *statement = swt_sql_query(merge->target, sql, "i", id);
    for (int position = 2; statement && position <= sqlite3_bind_parameter_count(statement); position++)
        swt_sql_check(merge->target, sqlite3_bind_value(statement, position,
                                                        sqlite3_column_value(row, first + position - 2)));
    return swt_sql_value(merge->target, statement);
}

static gint64 copy_subject(const Merge *merge, gint64 source_subject)
{
    sqlite3_stmt *row =
        swt_sql_query(merge->source,
                      "SELECT problem_key, input_key, method_key, features, name, vendor, platform, driver, "
                      "environment, compute_units,"
                      " properties FROM subjects s JOIN devices d ON d.id = s.device_id WHERE s.id = ?",
                      "i", source_subject);
    if (!swt_sql_next(merge->source, row)) {
        swt_sql_fail(merge->source, SWT_ERROR_INPUT, "the database is damaged (a run has no subject)");
        return 0;
    }
    gint64 device = run_with_row(merge, SWT_ADD_DEVICE("?2, ?3, ?4, ?5, ?6, ?7, ?8"), 0, row, 4);
    return run_with_row(merge, SWT_ADD_SUBJECT("?2, ?3, ?4, ?1, 1, ?5"), device, row, 0);
}

static gint64 copy_problem(const Merge *merge, gint64 source_run)
{
    sqlite3_stmt *row = swt_sql_query(merge->source,
                                      "SELECT name, problem_key, p.path, parameters, p.language, p.backend"
                                      " FROM run_list JOIN problems p ON p.id = problem_id WHERE run = ?",
                                      "i", source_run);
    if (!swt_sql_next(merge->source, row)) {
        swt_sql_fail(merge->source, SWT_ERROR_INPUT, "the database is damaged (a run has no problem)");
        return 0;
    }
    SwtSubject subject = {.problem_name = swt_sql_text(row, 0),
                          .problem_key = swt_sql_text(row, 1),
                          .identity = {.path = swt_sql_text(row, 2),
                                       .parameters = swt_sql_text(row, 3),
                                       .language = swt_sql_text(row, 4),
                                       .backend = swt_sql_text(row, 5)}};
    return swt_database_add_problem(merge->target, &subject, merge->last_problem);
}

#define RUN_START                                                                                   \
    "uuid, problem, kernel, input, path, command, version, strategy, seed, search_key, parameters," \
    " default_config, default_config_hash, objectives, limits, started_at, recipe"
#define RUN_PROGRESS "ended_at, ending, best_config, step_count, reused_count, coverage"
enum {
    RUN_ID,
    RUN_SUBJECT,
    RUN_ENDED_AT,
    RUN_ENDING,
    RUN_STEP_COUNT = RUN_ENDING + 2,
    RUN_UUID = RUN_STEP_COUNT + 3
};

static void copy_front(const Merge *merge, const Copy *copy)
{
    sqlite3_stmt *point =
        swt_sql_query(merge->source, "SELECT position, config, objectives FROM front_points WHERE run_id = ?",
                      "i", copy->source_run);
    while (swt_sql_next(merge->source, point))
        run_with_row(merge, "INSERT OR REPLACE INTO front_points VALUES (?, ?, ?, ?)", copy->run, point, 0);
}

static void copy_run(const Merge *merge, sqlite3_stmt *row)
{
    Copy copy = {.source_run = sqlite3_column_int64(row, RUN_ID)};
    sqlite3_stmt *held =
        swt_sql_query(merge->target,
                      "SELECT id, step_count, source NOT NULL AND ending ISNULL AND (step_count < ?2 OR ?3 "
                      "NOT NULL), subject_id"
                      " FROM runs WHERE uuid = ?1",
                      "tit", swt_sql_text(row, RUN_UUID), (gint64)sqlite3_column_int64(row, RUN_STEP_COUNT),
                      swt_sql_text(row, RUN_ENDING));
    if (swt_sql_next(merge->target, held)) {
        merge->counts->known_runs++;
        if (!sqlite3_column_int(held, 2))
            return;
        copy.run = sqlite3_column_int64(held, 0);
        copy.first_position = sqlite3_column_int64(held, 1);
        copy.subject = sqlite3_column_int64(held, 3);
    } else {
        merge->counts->runs++;
        copy.subject = copy_subject(merge, sqlite3_column_int64(row, RUN_SUBJECT));
        copy.run = run_with_row(merge,
                                "INSERT INTO runs (subject_id, " RUN_START ")"
                                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                                copy.subject, row, RUN_UUID);
        swt_sql_run(merge->target, "UPDATE runs SET source = ?, problem_id = ? WHERE id = ?", "tii",
                    merge->source_name, copy_problem(merge, copy.source_run), copy.run);
    }
    run_with_row(merge, "UPDATE runs SET (" RUN_PROGRESS ") = (?2, ?3, ?4, ?5, ?6, ?7) WHERE id = ?1",
                 copy.run, row, RUN_ENDED_AT);
    copy_front(merge, &copy);
    Copy *kept = g_memdup2(&copy, sizeof copy);
    g_hash_table_insert(merge->copies, &kept->source_run, kept);
}

/* The id in the target of the source's trial, which is added unless it is there. */
static gint64 copy_trial(const Merge *merge, gint64 source_trial, gint64 subject)
{
    sqlite3_stmt *row = swt_sql_query(merge->source,
                                      "SELECT uid, log, " SWT_RESULT_COLUMNS
                                      " FROM trials WHERE id = ? AND json_valid(config)",
                                      "i", source_trial);
    if (!swt_sql_next(merge->source, row)) {
        swt_sql_fail(merge->source, SWT_ERROR_INPUT, "the database is damaged (trial %" G_GINT64_FORMAT ")",
                     source_trial);
        return 0;
    }
    gint64 uid = sqlite3_column_int64(row, 0);
    SwtResult result = swt_sql_result(merge->source, row, 2);
    result.trial.log = (char *)swt_sql_text(row, 1);
    gint64 held =
        swt_sql_run(merge->target, "SELECT id FROM trials WHERE (subject_id, config_hash, uid) = (?, ?, ?)",
                    "iii", subject, swt_sql_config_hash(result.config), uid);
    merge->counts->trials += !held;
    return held ? held : swt_record_trial(merge->target, subject, uid, &result);
}

/* Goes by the trials' order, not run by run: runs may have overlapped, and the latest trial counts. */
static void copy_steps(const Merge *merge)
{
    g_autoptr(GString) runs = g_string_new("[0");
    GHashTableIter each;
    g_hash_table_iter_init(&each, merge->copies);
    for (void *id; g_hash_table_iter_next(&each, &id, NULL);)
        g_string_append_printf(runs, ",%" G_GINT64_FORMAT, *(gint64 *)id);
    sqlite3_stmt *step = swt_sql_query(merge->source,
                                       "SELECT run_id, trial_id, position, reused, elapsed_s FROM steps"
                                       " WHERE run_id IN (SELECT value FROM json_each(?)) ORDER BY trial_id",
                                       "t", g_string_append_c(runs, ']')->str);
    while (!merge->target->failure && swt_sql_next(merge->source, step)) {
        gint64 source_run = sqlite3_column_int64(step, 0), position = sqlite3_column_int64(step, 2);
        const Copy *copy = g_hash_table_lookup(merge->copies, &source_run);
        if (!copy || position < copy->first_position)
            continue;
        gint64 trial = copy_trial(merge, sqlite3_column_int64(step, 1), copy->subject);
        swt_sql_run(merge->target, "INSERT INTO steps VALUES (?, ?, ?, ?, ?)", "iiiir", copy->run, trial,
                    position, (gint64)sqlite3_column_int64(step, 3), swt_sql_real(step, 4));
    }
}

/* Features that the target has stay as they are. */
static void copy_features(const Merge *merge)
{
    sqlite3_stmt *row = swt_sql_query(merge->source, "SELECT * FROM features", "");
    while (swt_sql_next(merge->source, row))
        run_with_row(merge,
                     "INSERT OR IGNORE INTO features VALUES (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)",
                     0, row, 0);
}

bool swt_database_merge(SwtDatabase *database, SwtDatabase *source, SwtImportCounts *counts, GError **error)
{
    g_autofree char *source_name = g_path_get_basename(source->path);
    g_autoptr(GHashTable) copies = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    Merge merge = {database, source, source_name, counts, copies, 0};
    *counts = (SwtImportCounts){0};
    swt_sql_begin_bulk(database);
    merge.last_problem = swt_sql_run(database, "SELECT max(id) FROM problems", "");
    swt_sql_begin_read(source);
    sqlite3_stmt *run = swt_sql_query(
        source, "SELECT id, subject_id, " RUN_PROGRESS ", " RUN_START " FROM runs ORDER BY id", "");
    while (swt_sql_next(source, run))
        copy_run(&merge, run);
    copy_steps(&merge);
    copy_features(&merge);

    g_autoptr(GError) source_failure = NULL;
    if (!swt_sql_finish(source, &source_failure)) {
        g_clear_error(&database->failure);
        database->failure = g_steal_pointer(&source_failure);
    }
    return swt_sql_finish(database, error);
}
