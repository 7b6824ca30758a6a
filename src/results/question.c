#include "results/question.h"

#include "base/file.h"
#include "base/output.h"
#include "db/identity.h"
#include "problem/space/config.h"

enum { MAX_AGE_DAYS = 100000 };

void swt_question_clear(SwtQuestion *question)
{
    swt_database_close(question->database);
    g_clear_pointer(&question->problem, swt_problem_free);
    g_clear_pointer(&question->texts, g_ptr_array_unref);
}

const char *swt_question_keep(SwtQuestion *question, char *text)
{
    question->texts = question->texts ?: g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(question->texts, text);
    return text;
}

/* A date alone stands for the start of that day here, or for its end. */
static GDateTime *parse_date(const char *text, bool is_end)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    char *unit = NULL;
    guint64 days = g_ascii_strtoull(text, &unit, 10);
    if (g_ascii_isdigit(*text) && g_str_equal(unit, "d"))
        return days <= MAX_AGE_DAYS ? g_date_time_add_days(now, -(int)days) : NULL;
    const char *colon = strchr(text, ':');
    g_autofree char *full = g_strconcat(text, !colon ? "T00:00:00" : strlen(colon) == 3 ? ":00" : "", NULL);
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(full, g_date_time_get_timezone(now));
    return date ? g_date_time_add_days(date, is_end && !colon) : NULL;
}

static bool read_date(SwtQuestion *question, const char *option, const char *text, const char **bound,
                      GError **error)
{
    if (!text)
        return true;
    g_autoptr(GDateTime) date = parse_date(text, bound == &question->filter.until);
    g_autoptr(GDateTime) universal = date ? g_date_time_to_utc(date) : NULL;
    if (!universal)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s takes 2030-01-31, 2030-01-31T14:00, or 7d for 7 days ago, not '%s'", option,
                        text);
    *bound = swt_question_keep(question, g_date_time_format_iso8601(universal));
    return true;
}

static bool check_settings(const char *settings, GError **error)
{
    if (settings && !g_regex_match_simple("^[^,=]+=[^,]*(,[^,=]+=[^,]*)*$", settings, G_REGEX_RAW, 0))
        return swt_fail(error, SWT_ERROR_INPUT, "--where takes values such as A=1,B=2, not '%s'", settings);
    return true;
}

bool swt_problem_named(const char *name, const char *size, SwtProblem **problem, GError **error)
{
    if (!name || !(g_str_has_suffix(name, ".json") ||
                   (strchr(name, '.') && g_file_test(name, G_FILE_TEST_IS_REGULAR))))
        return true;
    return (*problem = swt_problem_load(name, &(SwtProblemOptions){.size = size}, error)) != NULL;
}

static bool space_admits(const char *key, void *space)
{
    g_autofree SwtChoice *config = g_new0(SwtChoice, swt_space_parameter_count(space) + 1);
    return swt_config_from_key(space, key, false, config) && swt_space_valid(space, config);
}

static bool read_problem(SwtQuestion *question, const char *name, const char *size, GError **error)
{
    SwtFilter *filter = &question->filter;
    if (!swt_problem_named(name, size, &question->problem, error))
        return false;
    const SwtProblem *problem = question->problem;
    if (!problem) {
        filter->problem = name;
        return true;
    }
    filter->problem_key = problem->problem_key;
    filter->file_name = problem->name;
    filter->file_input_label = problem->input_label;
    filter->file_input_key = problem->input_key;
    filter->file_admits = space_admits;
    filter->file = problem->space;
    filter->input = size ? problem->input_label : filter->input;
    return true;
}

static void read_file_keys(const char *path, const char *label, SwtFileKeys *keys)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(SwtProblem) plain = swt_problem_load(path, NULL, NULL);
    g_autoptr(SwtProblem) resized = plain && !g_str_equal(plain->input_label, label)
                                        ? swt_problem_load(path, &(SwtProblemOptions){.size = label}, NULL)
                                        : NULL;
    const SwtProblem *problem = resized ?: plain;
    if (!problem)
        return;
    g_auto(SwtIdentity) identity = swt_identity_of(problem);
    *keys = (SwtFileKeys){g_strdup(problem->problem_key), g_strdup(problem->input_key),
                          g_strdup(problem->reference_key), g_strdup(identity.parameters)};
}

static bool open_database(SwtQuestion *question, const char *path, GError **error)
{
    question->database = swt_database_open(path, SWT_DATABASE_READ, error);
    if (question->database && question->problem)
        question->filter.problem_id = swt_problem_id(question->database, question->problem);
    return question->database && swt_database_read_files(question->database, read_file_keys, error);
}

bool swt_question_reopen(SwtQuestion *question, GError **error)
{
    g_autoptr(SwtDatabase) old = question->database;
    return open_database(question, swt_database_path(old), error);
}

bool swt_question_choose_run(SwtQuestion *question, const char *text, GError **error)
{
    g_autoptr(cJSON) run = text ? swt_question_run(question, text, error) : NULL;
    question->filter.run = run ? (gint64)swt_row_number(run, "run") : 0;
    return run || !text;
}

bool swt_question_open(SwtQuestion *question, const char *path, const SwtQuestionWords *words, GError **error)
{
    SwtFilter *filter = &question->filter;
    return read_date(question, "--since", words->since, &filter->since, error) &&
           read_date(question, "--until", words->until, &filter->until, error) &&
           check_settings(filter->settings, error) &&
           read_problem(question, words->problem, words->size, error) &&
           open_database(question, path, error) && swt_question_choose_run(question, words->run, error);
}

cJSON *swt_question_run(const SwtQuestion *question, const char *text, GError **error)
{
    guint64 run = 0;
    if (!g_str_equal(text, "last") && !g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT64, &run, NULL)) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT,
                    "a run is a number that 'swarmtune list' shows, or 'last', not '%s'", text);
        return NULL;
    }
    return swt_database_run(question->database, (gint64)run, error);
}

bool swt_question_fail_empty(const SwtQuestion *question, const char *things, GError **error)
{
    const char *database = swt_database_path(question->database);
    if (question->problem)
        return swt_fail(error, SWT_ERROR_NO_ANSWER,
                        "%s has no %s that match %s as it is now; see 'swarmtune list %s'", database, things,
                        question->problem->path, question->problem->name);
    const char *name = question->filter.problem;
    if (name && g_file_test(name, G_FILE_TEST_IS_DIR))
        return swt_fail(
            error, SWT_ERROR_NO_ANSWER,
            "%s has no %s of a problem named %s; for a captured folder, name one of its kernels or launches",
            database, things, name);
    return swt_fail(error, SWT_ERROR_NO_ANSWER, "%s has no %s%s", database, things,
                    question->is_filtered ? " that match; see 'swarmtune list'" : "");
}

cJSON *swt_question_current(const SwtQuestion *question, SwtRowQuery query, GError **error)
{
    g_autoptr(cJSON) rows = query(question->database, &question->filter, error);
    if (!rows)
        return NULL;
    int hidden = 0;
    for (cJSON *row = rows->child, *next; row; row = next) {
        next = row->next;
        if (!swt_row_text(row, "outdated") || question->wants_all || question->filter.run)
            continue;
        cJSON_Delete(cJSON_DetachItemViaPointer(rows, row));
        hidden++;
    }
    if (hidden && question->note)
        question->note("out-of-date results are left out; 'swarmtune best --all' shows them");
    if (!rows->child) {
        swt_question_fail_empty(question, hidden ? "current results" : "valid results", error);
        return NULL;
    }
    return g_steal_pointer(&rows);
}

bool swt_question_save(const SwtQuestion *question, const char *path, const GString *text, GError **error)
{
    if (swt_name_is_compressed(path))
        return swt_fail(error, SWT_ERROR_INPUT, "%s: files are not written compressed; drop the ending",
                        path);
    const char *inputs[] = {swt_database_path(question->database),
                            question->problem ? question->problem->path : NULL, NULL};
    g_auto(SwtOutput) output = {0};
    if (!swt_output_open(&output, path, inputs, error))
        return false;
    fwrite(text->str, 1, text->len, output.stream);
    return swt_output_commit(&output, error);
}

cJSON *swt_question_named_runs(const SwtQuestion *question, char **names, GError **error)
{
    g_autoptr(cJSON) runs = cJSON_CreateArray();
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (; *names; names++) {
        g_autoptr(cJSON) run = swt_question_run(question, *names, error);
        if (!run)
            return NULL;
        if (g_hash_table_contains(named, swt_row_text(run, "run")))
            continue;
        g_hash_table_add(named, (char *)swt_row_text(run, "run"));
        cJSON_AddItemToArray(runs, g_steal_pointer(&run));
    }
    return g_steal_pointer(&runs);
}

cJSON *swt_question_runs(const SwtQuestion *question, bool only_outdated, GError **error)
{
    g_autoptr(cJSON) runs = swt_database_runs(question->database, &question->filter, error);
    if (!runs)
        return NULL;
    for (cJSON *run = runs->child, *next; run; run = next) {
        next = run->next;
        if (only_outdated && !swt_row_text(run, "outdated"))
            cJSON_Delete(cJSON_DetachItemViaPointer(runs, run));
    }
    if (!runs->child) {
        swt_question_fail_empty(question, only_outdated ? "out-of-date runs" : "runs", error);
        return NULL;
    }
    return g_steal_pointer(&runs);
}

const SwtColumn swt_run_columns[] = {
    {"run", "run", SWT_SHOW_PLAIN},
    {"started", "started_at", SWT_SHOW_DATE},
    {"problem", "problem", SWT_SHOW_PLAIN},
    {"device", "device", SWT_SHOW_PLAIN},
    {"input", "input", SWT_SHOW_PLAIN},
    {"trials", "trials", SWT_SHOW_PLAIN},
    {"reused", "reused", SWT_SHOW_PLAIN},
    {"best (ms)", "time_ms", SWT_SHOW_NUMBER},
    {"ending", "ending", SWT_SHOW_PLAIN},
    {"out of date", "outdated", SWT_SHOW_PLAIN},
    {"imported from", "source", SWT_SHOW_PLAIN},
    {0},
};
