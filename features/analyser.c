#include "features/analyser.h"

#include "base/cache.h"
#include "base/hash.h"
#include "base/premises.h"
#include "features/conditions.h"
#include "problem/program.h"
#include "problem/source/join.h"
#include "problem/source/options.h"
#include "problem/source/words.h"

#include <glib/gstdio.h>
#include <math.h>
#include <utime.h>

enum { USUAL_SIZE = 1024 };

static cJSON *sizes_json(const size_t *sizes, unsigned count)
{
    cJSON *list = cJSON_CreateArray();
    for (unsigned axis = 0; axis < count; axis++)
        cJSON_AddItemToArray(list, swt_json_number((double)sizes[axis]));
    return list;
}

static char *make_request(const SwtAnalysis *analysis)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();
    swt_json_add_text(request, "kernel", analysis->kernel);
    swt_json_add_number(request, "size", (double)(analysis->size ?: USUAL_SIZE));
    cJSON_AddBoolToObject(request, "signature", analysis->wants_signature);
    cJSON_AddBoolToObject(request, "premises", analysis->wants_premises);
    cJSON_AddBoolToObject(request, "processor", analysis->is_for_processor);
    cJSON_AddBoolToObject(request, "unrolls", analysis->unrolls);
    cJSON_AddBoolToObject(request, "relaxed", swt_source_relaxes_reals(analysis->source, analysis->options));
    const SwtLaunch *launch = analysis->launch;
    if (!launch) {
        cJSON_AddBoolToObject(request, "fits_grid", analysis->fits_grid);
        cJSON_AddItemToObject(request, "arguments", cJSON_Duplicate(analysis->arguments, true));
        return cJSON_PrintUnformatted(request);
    }
    cJSON_AddItemToObject(request, "global", sizes_json(launch->global, launch->dimensions));
    cJSON_AddItemToObject(request, "local", sizes_json(launch->local, launch->dimensions));
    cJSON_AddItemToObject(request, "offset", sizes_json(launch->offset, launch->dimensions));
    cJSON *arguments = cJSON_AddArrayToObject(request, "arguments");
    for (size_t index = 0; index < launch->value_count; index++) {
        int64_t value = 0;
        bool is_known = swt_argument_value(launch->values[index].data, launch->values[index].bytes, &value);
        g_autofree char *digits = g_strdup_printf("%" G_GINT64_FORMAT, value);
        cJSON_AddItemToArray(arguments, is_known ? cJSON_CreateRaw(digits) : cJSON_CreateNull());
    }
    return cJSON_PrintUnformatted(request);
}

void swt_analyser_clear(SwtAnalyser *analyser)
{
    swt_compilation_free(analyser->compilation);
    g_free(analyser->key);
    g_free(analyser->kernel);
    *analyser = (SwtAnalyser){0};
}

static cJSON *ask(const SwtAnalysis *analysis, const char *key, const char *request, GError **error)
{
    g_auto(SwtAnalyser) own = {0};
    SwtAnalyser *analyser = analysis->analyser ?: &own;
    if (g_strcmp0(analyser->key, key) != 0 ||
        (analyser->kernel && g_strcmp0(analyser->kernel, analysis->kernel) != 0)) {
        SwtAnalyser next = {swt_compilation_start(analysis->source, analysis->options, error), g_strdup(key),
                            g_strdup(analysis->kernel)};
        swt_analyser_clear(analyser);
        *analyser = next;
    }
    cJSON *answer = analyser->compilation ? swt_compilation_ask(analyser->compilation, request, error) : NULL;
    if (!cJSON_HasObjectItem(answer, "kernels"))
        swt_analyser_clear(analyser);
    if (!answer)
        g_prefix_error(error, "%s: ", analysis->name);
    return answer;
}

/* The answers lie in folders by their first digits, so that tidying one takes no time. */
static char *answer_path(const char *key, const char *request)
{
    g_autofree char *question = g_strconcat(key, request, NULL);
    SwtHash hash = swt_hash_text(question);
    g_autofree char *name = g_strdup_printf("%.2s/%s.json", hash.text, hash.text + 2);
    return swt_cache_path("analyses", name);
}

/* An answer that cannot be kept, or is damaged, is asked for again. */
static cJSON *recall_or_ask(const SwtAnalysis *analysis, GError **error)
{
    g_autofree char *key = swt_compilation_key(analysis->source, analysis->options),
                    *request = make_request(analysis);
    g_autofree char *path = answer_path(key, request), *folder = g_path_get_dirname(path), *kept = NULL;
    cJSON *answer =
        g_file_get_contents(path, &kept, NULL, NULL) ? swt_json_parse(kept, strlen(kept), path, NULL) : NULL;
    if (answer) {
        g_utime(path, NULL);
        return answer;
    }
    answer = ask(analysis, key, request, error);
    if (answer && swt_source_stands_alone(analysis->source, analysis->options)) {
        g_autofree char *text = cJSON_PrintUnformatted(answer);
        swt_cache_tidy(folder);
        g_file_set_contents_full(
            path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL);
    }
    return answer;
}

static bool fail_for_kernel(const SwtAnalysis *analysis, const cJSON *names, GError **error)
{
    if (cJSON_GetArraySize(names) == 0)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: the source has no kernel", analysis->name);
    g_autoptr(GString) list = g_string_new(NULL);
    for (const cJSON *name = names->child; name; name = name->next)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", cJSON_GetStringValue(name));
    return swt_fail(error, SWT_ERROR_INPUT, "%s: the source has no kernel '%s', only %s", analysis->name,
                    analysis->kernel, list->str);
}

static void judge_shape(cJSON *kernel, bool has_device_conditions)
{
    SwtFeatures features = swt_features_unknown();
    double *values = features.values;
    swt_features_read(&features, cJSON_GetObjectItemCaseSensitive(kernel, "static"));
    values[SWT_FEATURE_has_device_conditions] = has_device_conditions;
    values[SWT_FEATURE_depends_on_group_shape] = 0;
    for (size_t reason = SWT_FIRST_SHAPE_REASON; reason < SWT_FEATURE_depends_on_group_shape; reason++)
        if (values[reason] != 0) /* an unknown one too */
            values[SWT_FEATURE_depends_on_group_shape] = 1;
    cJSON_ReplaceItemInObjectCaseSensitive(kernel, "static", swt_features_json(&features, SWT_KIND_STATIC));
}

cJSON *swt_analyse(const SwtAnalysis *analysis, GError **error)
{
    g_autoptr(cJSON) answer = swt_analyser_check(error) ? recall_or_ask(analysis, error) : NULL;
    const char *errors = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(answer, "errors"));
    if (errors)
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: clang fails:\n%s", analysis->name, errors);
    if (!answer || errors)
        return NULL;
    cJSON *kernels = cJSON_GetObjectItemCaseSensitive(answer, "kernels");
    if (cJSON_GetArraySize(kernels) == 0) {
        fail_for_kernel(analysis, cJSON_GetObjectItemCaseSensitive(answer, "names"), error);
        return NULL;
    }
    bool has_device_conditions = swt_source_follows_device(analysis->source, analysis->options);
    for (cJSON *kernel = kernels->child; kernel; kernel = kernel->next)
        judge_shape(kernel, has_device_conditions);
    return cJSON_DetachItemViaPointer(answer, kernels);
}

cJSON *swt_analyse_config(const SwtProblem *problem, const SwtChoice *config, typeof(swt_analyse) analyse)
{
    g_autoptr(SwtLaunch) launch = swt_launch_new(problem, config, NULL);
    if (!launch || !launch->local[0])
        return NULL;
    g_autofree char *source = swt_program_source(problem, (const SwtLaunch *const[]){launch}, 1);
    return analyse(&(SwtAnalysis){.name = problem->path,
                                  .source = source,
                                  .options = launch->options,
                                  .kernel = launch->kernel_name,
                                  .problem = problem,
                                  .launch = launch,
                                  .wants_signature = true},
                   NULL);
}

char *swt_source_read(const char *path, const char *options, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) words = swt_options_split(options);
    for (char **word = words; *word; word++)
        if (g_str_has_prefix(*word, "-I"))
            g_ptr_array_add(folders, swt_option_folder(*word));
    g_ptr_array_add(folders, g_path_get_dirname(path));
    g_ptr_array_add(folders, NULL);
    g_autofree char *here = g_get_current_dir();
    g_autoptr(GHashTable) outside_words = swt_words_new();
    swt_words_add_text(outside_words, options);
    SwtIncludeContext context = {swt_snapshot_new(NULL), here, (const char *const *)folders->pdata,
                                 outside_words, swt_is_cuda_file(path)};
    SwtJoinedSource joined = {0};
    if (!swt_snapshot_find(context.snapshot, here, path))
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: there is no such file", path);
    else
        swt_include_join(&context, (const char *const[]){path, NULL}, &joined, error);
    swt_snapshot_free(context.snapshot);
    g_free(joined.code);
    g_free(joined.files);
    return joined.text;
}
