#include "cli/results.h"
#include "base/file.h"
#include "base/output.h"
#include "db/identity.h"
#include "measure/pool.h"
#include "measure/target.h"
#include "problem/space/config.h"

enum { MAX_AGE_DAYS = 100000, MAX_DEVICE_INDEX = 99 };

typedef struct {
    char *problem, *device, *driver, *input, *size, *since, *until, *run;
    char **where;
    gboolean wants_csv;
} Options;

void swt_question_clear(SwtQuestion *question)
{
    swt_database_close(question->database);
    g_clear_pointer(&question->problem, swt_problem_free);
    g_clear_pointer(&question->texts, g_ptr_array_unref);
}

static const char *keep(SwtQuestion *question, char *text)
{
    g_ptr_array_add(question->texts, text);
    return text;
}

static bool parse_options(SwtQuestion *question, SwtInvocation *invocation, SwtQuestionOptions shared,
                          const GOptionEntry *own, Options *options, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const struct {
        SwtQuestionOptions group;
        GOptionEntry entry;
    } offered[] = {
        {SWT_OPTION_FILTERS,
         {"problem", 0, 0, text, &options->problem,
          "Only this problem: its name, its kernel's, or its T1 file", "PROBLEM"}},
        {SWT_OPTION_FILTERS,
         {"device", 0, 0, text, &options->device, "Only this device: its index, or part of its name",
          "DEVICE"}},
        {SWT_OPTION_FILTERS,
         {"driver", 0, 0, text, &options->driver, "Only drivers with this in their version", "VERSION"}},
        {SWT_OPTION_FILTERS, {"input", 0, 0, text, &options->input, "Only this input", "LABEL"}},
        {SWT_OPTION_FILTERS,
         {"size", 0, 0, text, &options->size, "Only this size, such as 4096x4096", "SIZE"}},
        {SWT_OPTION_FILTERS,
         {"since", 0, 0, text, &options->since,
          "Only runs from then on: 2030-01-31, 2030-01-31T14:00, or 7d for 7 days ago", "DATE"}},
        {SWT_OPTION_FILTERS, {"until", 0, 0, text, &options->until, "Only runs up to then", "DATE"}},
        {SWT_OPTION_WHERE,
         {"where", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->where,
          "Only configurations with these values", "A=1,B=2"}},
        {SWT_OPTION_RUN, {"run", 0, 0, text, &options->run, "Only this run: its number, or 'last'", "RUN"}},
        {SWT_OPTION_ALL,
         {"all", 0, 0, G_OPTION_ARG_NONE, &question->wants_all,
          "Include results of older kernels, drivers and data", NULL}},
        {SWT_OPTION_CSV, {"csv", 0, 0, G_OPTION_ARG_NONE, &options->wants_csv, "Print CSV", NULL}},
    };
    g_autoptr(GArray) entries = g_array_new(true, true, sizeof(GOptionEntry));
    for (; own && own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    for (size_t index = 0; index < G_N_ELEMENTS(offered); index++)
        if (shared & offered[index].group)
            g_array_append_vals(entries, &offered[index].entry, 1);
    bool parsed = swt_command_parse(invocation, (const GOptionEntry *)entries->data, error);
    for (size_t index = 0; index < G_N_ELEMENTS(offered); index++) {
        const GOptionEntry *entry = &offered[index].entry;
        const char *value = entry->arg == text ? keep(question, *(char **)entry->arg_data) : NULL;
        question->is_filtered |= value != NULL;
        if (parsed && value && !*value) /* as from a variable that is not set; it would match every name */
            parsed = swt_fail(error, SWT_ERROR_INPUT, "--%s is empty", entry->long_name);
    }
    if (options->where) {
        question->filter.settings = keep(question, g_strjoinv(",", options->where));
        question->is_filtered = true;
        g_strfreev(options->where);
    }
    return parsed;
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
    *bound = keep(question, g_date_time_format_iso8601(universal));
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

/* Only an index, as 'swarmtune devices' shows it, needs OpenCL. */
static bool read_device(SwtQuestion *question, const char *word, GError **error)
{
    guint64 index = 0;
    if (!word || !g_ascii_string_to_unsigned(word, 10, 0, MAX_DEVICE_INDEX, &index, NULL)) {
        question->filter.device = word && g_ascii_strcasecmp(word, "all") == 0 ? NULL : word;
        return true;
    }
    g_autoptr(SwtPool) pool = swt_pool_new(error);
    if (!pool)
        return false;
    const GArray *devices = swt_pool_devices(pool);
    if (index >= devices->len)
        return swt_fail(error, SWT_ERROR_INPUT, "--device: there is no device '%s'; see 'swarmtune devices'",
                        word);
    question->filter.device = keep(question, g_strdup(g_array_index(devices, SwtDeviceInfo, index).name));
    return true;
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

bool swt_question_choose_run(SwtQuestion *question, const char *text, GError **error)
{
    g_autoptr(cJSON) run = text ? swt_question_run(question, text, error) : NULL;
    question->filter.run = run ? (gint64)swt_row_number(run, "run") : 0;
    return run || !text;
}

bool swt_question_parse(SwtQuestion *question, SwtInvocation *invocation, SwtQuestionOptions shared,
                        const GOptionEntry *own, GError **error)
{
    question->texts = g_ptr_array_new_with_free_func(g_free);
    Options options = {0};
    if (!parse_options(question, invocation, shared, own, &options, error))
        return false;
    const char *operand = shared & SWT_OPTION_PROBLEM ? invocation->operands[0] : NULL;
    const char *clash = options.wants_csv && invocation->wants_json ? "--csv or --json"
                        : options.input && options.size             ? "--input or --size"
                        : options.problem && operand                ? "PROBLEM or --problem"
                                                                    : NULL;
    if (clash)
        return swt_fail(error, SWT_ERROR_INPUT, "give %s, not both", clash);
    question->is_filtered |= operand != NULL;
    question->style = invocation->wants_json ? SWT_LISTING_JSON
                      : options.wants_csv    ? SWT_LISTING_CSV
                                             : SWT_LISTING_TABLE;
    SwtFilter *filter = &question->filter;
    filter->driver = options.driver;
    filter->input = options.size ? swt_size_label(options.size) : options.input;
    return read_date(question, "--since", options.since, &filter->since, error) &&
           read_date(question, "--until", options.until, &filter->until, error) &&
           check_settings(filter->settings, error) && read_device(question, options.device, error) &&
           read_problem(question, operand ? operand : options.problem, options.size, error) &&
           open_database(question, invocation->database_path, error) &&
           swt_question_choose_run(question, options.run, error);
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
    if (hidden)
        swt_command_note("out-of-date results are left out; 'swarmtune best --all' shows them");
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

void swt_question_answer(const SwtQuestion *question, SwtInvocation *invocation, const char *key, cJSON *rows,
                         const SwtColumn *columns)
{
    if (question->style != SWT_LISTING_JSON)
        swt_listing_print_rows(rows, columns, question->style, stdout);
    cJSON_AddItemToObject(invocation->json, key, rows);
}
