#include "tune/library/state.h"

static void clear_setting(gpointer data)
{
    SwtTunedValue *setting = data;
    g_free((char *)setting->name);
    g_free((char *)setting->text);
}

/* A problem without a BenchmarkName is named as its file, and so after its kernel. */
static char *name_document(const char *document)
{
    g_autoptr(cJSON) root = cJSON_Parse(document);
    const char *kernel = cJSON_GetStringValue(
        cJSON_GetObjectItem(cJSON_GetObjectItem(root, "KernelSpecification"), "KernelName"));
    return g_strdelimit(g_strconcat(kernel ?: SWT_UNNAMED, ".json", NULL), "/", '_');
}

SwtTuner *swt_tuner_new(const char *problem)
{
    SwtTuner *tuner = g_new0(SwtTuner, 1);
    tuner->options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
    tuner->plain_locale = newlocale(LC_ALL_MASK, "C", NULL);
    tuner->settings = g_array_new(false, false, sizeof(SwtTunedValue));
    g_array_set_clear_func(tuner->settings, clear_setting);
    bool is_document = problem && problem[strspn(problem, " \t\r\n")] == '{';
    tuner->problem = is_document ? name_document(problem) : g_strdup(problem);
    if (is_document) {
        tuner->memory = swt_memory_files_new();
        swt_tuner_add_file(tuner, tuner->problem, problem, strlen(problem));
    }
    return tuner;
}

static void forget_work(SwtTuner *tuner)
{
    g_clear_pointer(&tuner->json, cJSON_Delete);
    g_clear_pointer(&tuner->result, cJSON_free);
    g_clear_error(&tuner->error);
    g_clear_pointer(&tuner->outputs, g_ptr_array_unref);
    g_clear_pointer(&tuner->objection, g_free);
    g_array_set_size(tuner->settings, 0);
}

void swt_tuner_free(SwtTuner *tuner)
{
    if (!tuner)
        return;
    tuner->listener = NULL;
    swt_dialogue_close(tuner);
    forget_work(tuner);
    g_array_unref(tuner->settings);
    swt_spares_close(&tuner->spares);
    freelocale(tuner->plain_locale);
    g_clear_error(&tuner->mistake);
    g_hash_table_unref(tuner->options);
    g_clear_pointer(&tuner->memory, swt_memory_files_unref);
    g_free(tuner->problem);
    g_free(tuner);
}

void swt_tuner_add_file(SwtTuner *tuner, const char *name, const void *data, size_t size)
{
    if (!tuner->mistake && !tuner->memory)
        g_set_error(&tuner->mistake, SWT_ERROR, SWT_ERROR_INPUT,
                    "%s: only a problem that is given as a document has files in memory", name);
    else if (!tuner->mistake)
        swt_memory_files_add(tuner->memory, name, data, size, &tuner->mistake);
}

void swt_work_begin(SwtTuner *tuner)
{
    forget_work(tuner);
    tuner->json = cJSON_CreateObject();
    tuner->host_locale = uselocale(tuner->plain_locale);
}

SwtTunerStatus swt_work_end(SwtTuner *tuner)
{
    if (tuner->mistake) {
        g_clear_error(&tuner->error);
        tuner->error = g_error_copy(tuner->mistake);
    }
    tuner->is_cancelled = false;
    uselocale(tuner->host_locale);
    return swt_tuner_status(tuner);
}

SwtTunerStatus swt_tuner_status(const SwtTuner *tuner)
{
    static const SwtTunerStatus statuses[] = {[SWT_ERROR_INPUT] = SWT_TUNER_BAD_INPUT,
                                              [SWT_ERROR_NO_ANSWER] = SWT_TUNER_NO_ANSWER,
                                              [SWT_ERROR_MACHINE] = SWT_TUNER_MACHINE,
                                              [SWT_ERROR_INTERRUPTED] = SWT_TUNER_CANCELLED};
    if (!tuner->error)
        return SWT_TUNER_OK;
    return tuner->error->domain == SWT_ERROR ? statuses[tuner->error->code] : SWT_TUNER_MACHINE;
}

const char *swt_tuner_error(const SwtTuner *tuner)
{
    return tuner->error ? tuner->error->message : NULL;
}

const char *swt_tuner_result(SwtTuner *tuner)
{
    if (!tuner->result && tuner->json && tuner->json->child && !tuner->session)
        tuner->result = cJSON_PrintUnformatted(tuner->json);
    return tuner->result ?: "{}";
}

void swt_tuner_cancel(SwtTuner *tuner)
{
    tuner->is_cancelled = true;
}

void swt_settings_hold(SwtTuner *tuner, const SwtSpace *space, const SwtChoice *config)
{
    g_array_set_size(tuner->settings, 0);
    for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
        const SwtParameter *parameter = &swt_space_parameters(space)[index];
        SwtValue value = parameter->values[config[index]];
        char buffer[SWT_NUMBER_TEXT_SIZE];
        SwtTunedValue setting = {g_strdup(parameter->name), g_strdup(swt_value_text(value, buffer)),
                                 swt_value_number(value)};
        g_array_append_val(tuner->settings, setting);
    }
}

static SwtTunedValue find_setting(const SwtTuner *tuner, const char *name)
{
    for (guint index = 0; index < tuner->settings->len; index++)
        if (strcmp(g_array_index(tuner->settings, SwtTunedValue, index).name, name) == 0)
            return g_array_index(tuner->settings, SwtTunedValue, index);
    return (SwtTunedValue){.number = NAN};
}

double swt_tuner_number(const SwtTuner *tuner, const char *name)
{
    return find_setting(tuner, name).number;
}

const char *swt_tuner_text(const SwtTuner *tuner, const char *name)
{
    return find_setting(tuner, name).text;
}

const void *swt_tuner_output(const SwtTuner *tuner, size_t argument, size_t *size)
{
    GBytes *bytes = tuner->outputs && argument < tuner->outputs->len ? tuner->outputs->pdata[argument] : NULL;
    size_t length = bytes ? g_bytes_get_size(bytes) : 0;
    if (size)
        *size = length;
    return length ? g_bytes_get_data(bytes, NULL) : NULL;
}

void swt_tuner_reject(SwtTuner *tuner, const char *reason)
{
    g_free(tuner->objection);
    tuner->objection = g_utf8_make_valid(reason && *reason ? reason : "rejected by the caller", -1);
    swt_blank_controls(tuner->objection);
}

void swt_tuner_report(SwtTuner *tuner, const char *metric, double value)
{
    if (!tuner->metrics || tuner->mistake)
        return;
    const SwtProblem *problem = tuner->session->problem;
    for (size_t index = 0; index < problem->metric_count; index++)
        if (!problem->metrics[index].formula && g_str_equal(problem->metrics[index].name, metric)) {
            tuner->metrics[index] = value;
            return;
        }
    g_set_error(&tuner->mistake, SWT_ERROR, SWT_ERROR_INPUT,
                "%s: '%s' is reported, but is none of the Metrics without an Expression", problem->path,
                metric);
    swt_tuner_cancel(tuner);
}
