#include "cli/results.h"
#include "capture/compiler/record.h"
#include "measure/pool.h"

enum { MAX_DEVICE_INDEX = 99 };

typedef struct {
    char *problem, *device, *driver, *input, *size, *since, *until, *run;
    char **where;
    gboolean wants_csv;
} Options;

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
        const char *value =
            entry->arg == text ? swt_question_keep(question, *(char **)entry->arg_data) : NULL;
        question->is_filtered |= value != NULL;
        if (parsed && value && !*value) /* as from a variable that is not set; it would match every name */
            parsed = swt_fail(error, SWT_ERROR_INPUT, "--%s is empty", entry->long_name);
    }
    if (options->where) {
        question->filter.settings = swt_question_keep(question, g_strjoinv(",", options->where));
        question->is_filtered = true;
        g_strfreev(options->where);
    }
    return parsed;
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
    question->filter.device =
        swt_question_keep(question, g_strdup(g_array_index(devices, SwtDeviceInfo, index).name));
    return true;
}

static void note(const char *text)
{
    swt_command_note("%s", text);
}

bool swt_question_parse(SwtQuestion *question, SwtInvocation *invocation, SwtQuestionOptions shared,
                        const GOptionEntry *own, GError **error)
{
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
    question->note = note;
    question->filter.driver = options.driver;
    question->filter.input = options.size ? swt_size_label(options.size) : options.input;
    SwtQuestionWords words = {operand ?: options.problem, options.size, options.since, options.until,
                              options.run};
    if (words.problem && swt_recording_is_in(words.problem))
        words.problem =
            swt_question_keep(question, swt_recording_problem_path(words.problem, SWT_FLAGS_SAFE));
    return read_device(question, options.device, error) &&
           swt_question_open(question, invocation->database_path, &words, error);
}

void swt_question_answer(const SwtQuestion *question, SwtInvocation *invocation, const char *key, cJSON *rows,
                         const SwtColumn *columns)
{
    if (question->style != SWT_LISTING_JSON)
        swt_listing_print_rows(rows, columns, question->style, stdout);
    cJSON_AddItemToObject(invocation->json, key, rows);
}
