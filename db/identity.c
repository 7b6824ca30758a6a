#include "db/identity.h"

#include "db/record.h"
#include "problem/space/config.h"

/* Conditions on a problem `p`, with the values that query_problems binds. */
#define SAME_BACKEND "(p.language, p.backend) = (?1, ?2)"
#define SAME_FILE "p.name = ?3 AND p.path IS ?4"
#define ALIKE                                                                                    \
    "EXISTS (SELECT 1 FROM subjects s CROSS JOIN runs r"                                         \
    " WHERE s.problem_key = ?5 AND r.subject_id = s.id AND r.problem_id = p.id AND NOT EXISTS (" \
    "  SELECT 1 FROM json_each(?6) a JOIN json_each(r.parameters) b USING (key) WHERE a.value <> b.value))"

static sqlite3_stmt *query_problems(SwtDatabase *database, const char *sql, const SwtSubject *subject)
{
    const SwtIdentity *identity = &subject->identity;
    return swt_sql_query(database, sql, "tttttt", identity->language ?: SWT_USUAL_BACKEND,
                         identity->backend ?: SWT_USUAL_BACKEND, subject->problem_name, identity->path,
                         subject->problem_key, identity->parameters);
}

gint64 swt_database_find_problem(SwtDatabase *database, const SwtSubject *subject)
{
    return swt_sql_value(database, query_problems(database,
                                                  "SELECT id FROM problems p WHERE " SAME_BACKEND
                                                  " AND (" SAME_FILE " OR " ALIKE ") ORDER BY " SAME_FILE
                                                  " DESC, name <> ?3, id DESC LIMIT 1",
                                                  subject));
}

gint64 swt_database_add_problem(SwtDatabase *database, const SwtSubject *subject, gint64 last_shared)
{
    const SwtIdentity *identity = &subject->identity;
    gint64 id = swt_database_find_problem(database, subject);
    sqlite3_stmt *row = swt_sql_query(database, "SELECT path FROM problems WHERE id = ? AND name = ?", "it",
                                      id, subject->problem_name);
    if (swt_sql_next(database, row)) {
        const char *former = swt_sql_text(row, 0);
        if (g_strcmp0(former, identity->path) == 0 || id <= last_shared)
            return id;
        if (last_shared < 0 && !(former && g_file_test(former, G_FILE_TEST_EXISTS))) /* it was moved */
            return swt_sql_run(database, "UPDATE problems SET path = ? WHERE id = ? RETURNING id", "ti",
                               identity->path, id);
    }
    return swt_sql_run(database, "INSERT INTO problems VALUES (NULL, ?, ?, ?, ?) RETURNING id", "tttt",
                       subject->problem_name, identity->path, identity->language ?: SWT_USUAL_BACKEND,
                       identity->backend ?: SWT_USUAL_BACKEND);
}

/* Returns whether there were any. Captured launches are not edited, and their data is large. */
static bool add_present_files(SwtDatabase *database, SwtFileReader read)
{
    sqlite3_stmt *row = swt_sql_query(
        database,
        "WITH tuned AS MATERIALIZED ("
        "  SELECT path, input, problem_key, input_key || method_key || parameters AS version, run"
        "  FROM run_list WHERE NOT imported AND NOT instr(method_key, ' program=')"
        "  AND problem_id IN (SELECT id FROM problems WHERE path NOT NULL))"
        " SELECT path, input FROM tuned GROUP BY path, input"
        "  HAVING count(DISTINCT problem_key || version) > 1"
        " UNION SELECT path, input FROM (SELECT path, input, max(run) FROM tuned GROUP BY path"
        "  HAVING count(DISTINCT problem_key) > 1)",
        "");
    bool has_any = false;
    for (; swt_sql_next(database, row); has_any = true) {
        SwtFileKeys keys = {0};
        read(swt_sql_text(row, 0), swt_sql_text(row, 1), &keys);
        swt_sql_run(database, "INSERT INTO temp.present_files VALUES (?, ?, ?, ?, ?, ?)", "tttttt",
                    swt_sql_text(row, 0), swt_sql_text(row, 1), keys.problem_key, keys.input_key,
                    keys.reference_key, keys.parameters);
        g_free(keys.problem_key);
        g_free(keys.input_key);
        g_free(keys.reference_key);
        g_free(keys.parameters);
    }
    return has_any;
}

/* The runs of an edit that was undone: their file disagrees with them, and agrees with another search. */
static const char find_undone_runs[] =
    "CREATE TEMP TABLE undone_runs AS WITH judged AS MATERIALIZED ("
    "  SELECT r.run, r.path, r.input, r.device, r.is_search,"
    "    r.problem_key = f.problem_key AND r.input_key = f.input_key"
    "    AND instr(r.method_key, f.reference_key) = 1 AND NOT EXISTS ("
    "      SELECT 1 FROM json_each(f.parameters) a JOIN json_each(r.parameters) b USING (key)"
    "      WHERE a.value <> b.value) AS agrees"
    "  FROM present_files f CROSS JOIN run_list r"
    "  WHERE r.path = f.path AND r.input = f.input AND NOT r.imported)"
    " SELECT run FROM judged WHERE NOT agrees"
    " AND (path, input, device) IN (SELECT path, input, device FROM judged WHERE agrees AND is_search)";

/* A stored view sees no temporary table, so the views that follow undone_runs get temporary copies. */
static void copy_views(SwtDatabase *database)
{
    swt_sql_script(database, find_undone_runs);
    g_autoptr(GString) views = g_string_new(strstr(swt_migrations[1], "CREATE VIEW deciding_runs"));
    g_string_replace(views, "CREATE VIEW", "CREATE TEMP VIEW", 0);
    swt_sql_script(database, views->str);
}

bool swt_database_read_files(SwtDatabase *database, SwtFileReader read, GError **error)
{
    swt_sql_script(
        database,
        "PRAGMA query_only = OFF; "
        "CREATE TEMP TABLE present_files (path, input, problem_key, input_key, reference_key, parameters)");
    if (add_present_files(database, read))
        copy_views(database);
    swt_sql_script(database, "PRAGMA query_only = ON");
    return swt_sql_finish(database, error);
}

SwtIdentity swt_identity_of(const SwtProblem *problem)
{
    g_autoptr(cJSON) parameters = swt_space_json(problem->space);
    const char *backend = swt_problem_is_cuda(problem) ? "cuda" : problem->commands ? "command" : NULL;
    return (SwtIdentity){.language = backend,
                         .backend = backend,
                         .path = g_canonicalize_filename(problem->path, NULL),
                         .parameters = cJSON_PrintUnformatted(parameters),
                         .first_config = swt_config_key(problem->space, problem->start)};
}

void swt_identity_clear(SwtIdentity *identity)
{
    g_free((char *)identity->path);
    g_free((char *)identity->parameters);
    g_free((char *)identity->first_config);
}

gint64 swt_problem_id(SwtDatabase *database, const SwtProblem *problem)
{
    g_auto(SwtIdentity) identity = swt_identity_of(problem);
    return swt_database_find_problem(database, &(SwtSubject){.problem_name = problem->name,
                                                             .problem_key = problem->problem_key,
                                                             .identity = identity});
}
