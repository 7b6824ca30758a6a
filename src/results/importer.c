#include "results/importer.h"
#include "problem/space/config.h"
#include "search/columns.h"

#include <math.h>

enum { MOST_LISTED_VALUES = 256 };

typedef struct {
    char *name;
    GPtrArray *members;         /* "name":value, for each value */
    GHashTable *by_spelling[2]; /* into `members`; the second is for texts */
    GHashTable *distinct;
    const char *current;
} Parameter;

struct SwtImporter {
    SwtImport *import;
    const SwtImportOptions *options;
    char *stem;            /* the file's name without its endings */
    GPtrArray *parameters; /* as they appeared */
    GPtrArray *sorted;
    GHashTable *by_name;
    GHashTable *runs; /* by kernel and input */
    GString *key, *scratch;
};

static void free_parameter(void *element)
{
    Parameter *parameter = element;
    g_free(parameter->name);
    g_ptr_array_unref(parameter->members);
    g_hash_table_unref(parameter->by_spelling[0]);
    g_hash_table_unref(parameter->by_spelling[1]);
    g_hash_table_unref(parameter->distinct);
    g_free(parameter);
}

SwtImporter *swt_importer_new(SwtImport *import, const char *path, const SwtImportOptions *options)
{
    g_autofree char *name = g_filename_display_basename(path);
    g_autoptr(GRegex) endings =
        g_regex_new("(?<=.)(\\.(t4|ktt|json|csv|tsv|txt|gz|xz))+$", G_REGEX_CASELESS, 0, NULL);
    SwtImporter *importer = g_new(SwtImporter, 1);
    *importer = (SwtImporter){
        .import = import,
        .options = options,
        .stem = g_regex_replace_literal(endings, name, -1, 0, "", 0, NULL),
        .parameters = g_ptr_array_new_with_free_func(free_parameter),
        .sorted = g_ptr_array_new(),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .key = g_string_new(NULL),
        .scratch = g_string_new(NULL),
    };
    return importer;
}

void swt_importer_free(SwtImporter *importer)
{
    g_free(importer->stem);
    g_ptr_array_unref(importer->parameters);
    g_ptr_array_unref(importer->sorted);
    g_hash_table_unref(importer->by_name);
    g_hash_table_unref(importer->runs);
    g_string_free(importer->key, true);
    g_string_free(importer->scratch, true);
    g_free(importer);
}

static Parameter *add_parameter(SwtImporter *importer, const char *name)
{
    Parameter *parameter = g_new0(Parameter, 1);
    parameter->name = g_strdup(name);
    parameter->members = g_ptr_array_new_with_free_func(g_free);
    for (int is_text = 0; is_text < 2; is_text++)
        parameter->by_spelling[is_text] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    parameter->distinct = g_hash_table_new(g_str_hash, g_str_equal);
    g_ptr_array_add(importer->parameters, parameter);
    g_hash_table_insert(importer->by_name, parameter->name, parameter);
    guint place = importer->sorted->len;
    while (place > 0 && strcmp(((Parameter *)importer->sorted->pdata[place - 1])->name, name) > 0)
        place--;
    g_ptr_array_insert(importer->sorted, (int)place, parameter);
    return parameter;
}

static SwtValue value_of(const char *spelling, bool is_text)
{
    SwtValue text = {.kind = SWT_VALUE_TEXT, .text = spelling};
    gint64 integer = 0;
    if (is_text)
        return text;
    if (g_ascii_string_to_signed(spelling, 10, G_MININT64, G_MAXINT64, &integer, NULL))
        return (SwtValue){.kind = SWT_VALUE_INTEGER, .integer = integer};
    if (g_str_equal(spelling, "true") || g_str_equal(spelling, "false"))
        return (SwtValue){.kind = SWT_VALUE_BOOLEAN, .integer = *spelling == 't'};
    char *end = NULL;
    double real = g_ascii_strtod(spelling, &end);
    bool is_real = !*end && strpbrk(spelling, ".eE") && !strpbrk(spelling, "xX") && isfinite(real);
    return is_real ? (SwtValue){.kind = SWT_VALUE_REAL, .real = real} : text;
}

/* Takes the member from a key that the space module wrote, so that the two cannot differ. */
static const char *add_member(Parameter *parameter, SwtValue value)
{
    g_autoptr(SwtSpace) space = swt_space_new(
        &(SwtParameter){.name = parameter->name, .values = &value, .value_count = 1}, 1, NULL, 0);
    g_autofree char *key = swt_config_key(space, &(SwtChoice){0});
    g_autofree char *member = g_strndup(key + 1, strlen(key) - 2);
    const char *held = g_hash_table_lookup(parameter->distinct, member);
    if (held)
        return held;
    g_hash_table_add(parameter->distinct, member);
    g_ptr_array_add(parameter->members, member);
    return g_steal_pointer(&member);
}

const char *swt_importer_set(SwtImporter *importer, const char *name, const char *spelling, bool is_text)
{
    Parameter *parameter = g_hash_table_lookup(importer->by_name, name);
    if (!parameter && importer->parameters->len == SWT_IMPORT_MAX_PARAMETERS)
        return "exceeds the limit of " G_STRINGIFY(SWT_IMPORT_MAX_PARAMETERS) " parameters";
    if (!parameter)
        parameter = add_parameter(importer, name);
    if (parameter->current)
        return "is given twice";
    parameter->current = g_hash_table_lookup(parameter->by_spelling[is_text], spelling);
    if (!parameter->current) {
        parameter->current = add_member(parameter, value_of(spelling, is_text));
        g_hash_table_insert(parameter->by_spelling[is_text], g_strdup(spelling), (char *)parameter->current);
    }
    return NULL;
}

const char *swt_importer_take_key(SwtImporter *importer)
{
    GString *key = g_string_assign(importer->key, "{");
    for (guint index = 0; index < importer->sorted->len; index++) {
        Parameter *parameter = importer->sorted->pdata[index];
        if (parameter->current && key->len > 1)
            g_string_append_c(key, ',');
        if (parameter->current)
            g_string_append(key, g_steal_pointer(&parameter->current));
    }
    return g_string_append_c(key, '}')->str;
}

static const char *first_of(const char *first, const char *second, const char *third)
{
    return first ? first : second ? second : third;
}

/* With no source to go by, problems are told apart by their names and the names of their parameters. */
static char *make_problem_key(const SwtImporter *importer, const SwtSubject *subject)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_string_printf(names, "%s\n%s", subject->problem_name, subject->kernel_name);
    for (guint index = 0; index < importer->sorted->len; index++)
        g_string_append_printf(names, "\n%s", ((Parameter *)importer->sorted->pdata[index])->name);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, names->str, -1);
}

static guint add_run(const SwtImporter *importer, const SwtLabels *labels)
{
    const SwtImportOptions *options = importer->options;
    g_autofree char *unknown = g_strdup_printf("unknown (%s)", importer->stem);
    SwtDeviceInfo device = {0};
    g_strlcpy(device.name, first_of(options->device, labels->device, unknown), sizeof device.name);
    g_strlcpy(device.platform, labels->platform ? labels->platform : "", sizeof device.platform);
    g_strlcpy(device.driver, labels->driver ? labels->driver : "", sizeof device.driver);
    SwtSubject subject = {
        .problem_name =
            first_of(options->problem, labels->problem, labels->kernel ? labels->kernel : importer->stem),
        .input_label = first_of(options->input, labels->input, "default"),
        .method_key = "imported",
        .device = &device,
    };
    subject.kernel_name = first_of(options->kernel, labels->kernel, subject.problem_name);
    const char *language = options->language ?: labels->api;
    g_autofree char *api = language ? g_ascii_strdown(language, -1) : NULL;
    subject.identity.language = subject.identity.backend = api;
    subject.input_key = subject.input_label;
    g_autofree char *problem_key = make_problem_key(importer, &subject);
    subject.problem_key = options->problem_key ? options->problem_key : problem_key;
    return swt_import_add_run(importer->import, &subject, labels->default_config);
}

bool swt_importer_add(SwtImporter *importer, const SwtLabels *labels, SwtResult *result)
{
    GString *group = g_string_assign(importer->scratch, labels->kernel ? labels->kernel : "");
    g_string_append(g_string_append_c(group, '\n'), labels->input ? labels->input : "");
    void *run = NULL;
    if (!g_hash_table_lookup_extended(importer->runs, group->str, NULL, &run)) {
        run = GUINT_TO_POINTER(add_run(importer, labels));
        g_hash_table_insert(importer->runs, g_strdup(group->str), run);
    }
    SwtTrial *trial = &result->trial;
    double time_ms = trial->metrics[SWT_METRIC_TIME];
    if (trial->status == SWT_STATUS_OK && (!(time_ms > 0) || swt_time_marks_failure(time_ms))) {
        trial->metrics[SWT_METRIC_TIME] = NAN;
        trial->status = SWT_STATUS_LAUNCH_FAILED;
        trial->reason = time_ms > 0 ? "the file marks it by a huge time" : "the file gives no time above 0";
    }
    static const SwtPhase phases[] = {
        [SWT_STATUS_OVER_LIMIT] = SWT_PHASE_PLAN,      [SWT_STATUS_BUILD_FAILED] = SWT_PHASE_BUILD,
        [SWT_STATUS_LAUNCH_FAILED] = SWT_PHASE_LAUNCH, [SWT_STATUS_WRONG_RESULT] = SWT_PHASE_VERIFY,
        [SWT_STATUS_CRASHED] = SWT_PHASE_LAUNCH,       [SWT_STATUS_TIMED_OUT] = SWT_PHASE_LAUNCH,
    };
    trial->phase = phases[trial->status];
    result->config = swt_importer_take_key(importer);
    return swt_import_add(importer->import, GPOINTER_TO_UINT(run), result);
}

char *swt_importer_parameters(const SwtImporter *importer)
{
    g_autoptr(cJSON) lists = cJSON_CreateObject();
    for (guint index = 0; index < importer->parameters->len; index++) {
        const Parameter *parameter = importer->parameters->pdata[index];
        cJSON *list = cJSON_AddArrayToObject(lists, parameter->name);
        g_autoptr(cJSON) name = cJSON_CreateString(parameter->name);
        g_autofree char *label = cJSON_PrintUnformatted(name);
        for (guint value = 0; value < MIN(parameter->members->len, MOST_LISTED_VALUES); value++)
            cJSON_AddItemToArray(
                list, cJSON_CreateRaw((char *)parameter->members->pdata[value] + strlen(label) + 1));
    }
    return cJSON_PrintUnformatted(lists);
}
