#include "predict/header.h"

#include "predict/training.h"
#include "predict/translation.h"

#include <math.h>

#define OPTIONS_SIZE G_STRINGIFY(SWT_OPTIONS_SIZE)

static const char TYPES[] =
    "/* Tuned settings, written by `swarmtune export`. Export again after the kernel changes. C99 or C++.\n"
    " * The kernel's source must not #define a tuned parameter, except under #ifndef. */\n"
    "#ifndef SWARMTUNE_EXPORT_$\n#define SWARMTUNE_EXPORT_$\n\n"
    "#include <stddef.h>\n#include <stdio.h>\n#include <string.h>\n\n"
    "typedef enum { $_DEFAULT, $_PREDICTED, $_MEASURED } $_source;\n\n"
    "typedef struct {\n"
    "    const char *kernel_name;\n"
    "    unsigned dimensions, shared_bytes; /* the latter is CUDA's dynamic shared memory */\n"
    "    size_t global[3], local[3];\n"
    "    const char *const *names, *const *values; /* of the parameters; NULL-terminated */\n"
    "    char options[" OPTIONS_SIZE "];\n"
    "} $_settings;\n\n"
    "static inline void $_define($_settings *settings, const char *name, double value)\n"
    "{\n"
    "    size_t length = strlen(settings->options);\n"
    "    snprintf(settings->options + length, sizeof settings->options - length, "
    "\" -D%s=%.0f\", name, value);\n"
    "}\n";

static const char CHOOSER[] =
    "\n/* Each ranking starts with its size's winner, or -1, and ends with -1. */\n"
    "static inline $_source $_choose(const size_t *size, size_t axes, const double *sizes, const short "
    "*const *rankings,\n"
    "    int (*apply)(int, int, const size_t *, $_settings *), $_settings *settings)\n"
    "{\n"
    "    const short *ranking = NULL;\n"
    "    double least = 0;\n"
    "    for (; *rankings; rankings++, sizes += axes) {\n"
    "        double ratio = 1;\n"
    "        for (size_t axis = 0; axis < axes; axis++) {\n"
    "            double extent = (double)size[axis];\n"
    "            if (extent < 1)\n"
    "                return $_DEFAULT;\n"
    "            ratio *= extent > sizes[axis] ? extent / sizes[axis] : sizes[axis] / extent;\n"
    "        }\n"
    "        if (!ranking || ratio < least) {\n"
    "            ranking = *rankings;\n"
    "            least = ratio;\n"
    "        }\n"
    "    }\n"
    "    if (least == 1 && *ranking >= 0 && apply(*ranking, 1, size, settings))\n"
    "        return $_MEASURED;\n"
    "    while (ranking && *++ranking >= 0)\n"
    "        if (apply(*ranking, 0, size, settings))\n"
    "            return $_PREDICTED;\n"
    "    return $_DEFAULT;\n"
    "}\n";

static const char LOOKUP[] =
    "\n/* `device` is the device's name, and `size` the ProblemSize. A prediction meets the problem's "
    "conditions, and was verified\n"
    " * at sizes like this one. With $_DEFAULT, the settings are empty: use the application's own. */\n"
    "static inline $_source $_lookup(const char *device, const size_t *size, $_settings *settings)\n"
    "{\n"
    "    $_source source = $_DEFAULT;\n";

static const char ENDING[] = "    if (source == $_DEFAULT)\n"
                             "        memset(settings, 0, sizeof *settings);\n"
                             "    return source;\n"
                             "}\n\n#endif\n";

/* A C string and a comma. Question marks are escaped, since pairs of them start trigraphs. */
static void append_text(GString *text, const char *value)
{
    g_autofree char *escaped = g_strescape(value, NULL);
    g_autoptr(GString) literal = g_string_new(escaped);
    g_string_replace(literal, "?", "\\?", 0);
    g_string_append_printf(text, "\"%s\", ", literal->str);
}

static void append_number(GString *text, double number)
{
    char buffer[SWT_NUMBER_TEXT_SIZE];
    SwtValue value = {.kind = SWT_VALUE_REAL, .real = isnan(number) ? 1e308 : CLAMP(number, -1e299, 1e299)};
    g_string_append_printf(text, "%s, ", swt_value_text(value, buffer));
}

static void write_configs(GString *text, const SwtTranslation *translation)
{
    const SwtModel *model = translation->model;
    size_t count = swt_recipe_count(&model->recipe, SWT_STEP_PARAMETER);
    g_string_append(text, "    static const char *const names[] = {");
    for (size_t index = 0; index < count; index++)
        append_text(text, swt_recipe_steps(&model->recipe, SWT_STEP_PARAMETER)[index].name);
    g_string_append_printf(text,
                           "NULL};\n    static const struct {\n        const char *kernel_name, *options, "
                           "*values[%zu];\n        double k[%zu];\n    } configs[] = {\n",
                           count + 1, translation->constant_count + 1);
    for (size_t number = 0; number < model->config_count; number++) {
        const SwtTranslatedConfig *config = &translation->configs[number];
        char buffer[SWT_NUMBER_TEXT_SIZE];
        g_string_append(text, "        {");
        append_text(text, config->kernel_name ?: "");
        append_text(text, config->options);
        g_string_append(text, "{");
        for (size_t index = 0; index < count; index++)
            append_text(text, swt_value_text(model->configs[number].values[index], buffer));
        g_string_append(text, "NULL}, {");
        for (size_t index = 0; index < translation->constant_count; index++)
            append_number(text, g_array_index(config->constants, double, index));
        g_string_append(text, "0}},\n");
    }
    g_string_append(text, "    };\n");
}

static void write_apply(GString *text, const SwtTranslation *translation, guint device)
{
    g_string_append_printf(text,
                           "\nstatic inline int %s_apply_%u(int config, int is_measured, const size_t *size, "
                           "%s_settings *settings)\n{\n",
                           translation->prefix, device, translation->prefix);
    write_configs(text, translation);
    g_string_append_printf(
        text,
        "    const double *k = configs[config].k;\n    double v[%zu];\n    int ok = 1;\n    (void)size;\n    "
        "(void)k;\n"
        "    settings->kernel_name = configs[config].kernel_name;\n    settings->dimensions = %zu;\n"
        "    settings->shared_bytes = 0;\n    settings->names = names;\n    settings->values = "
        "configs[config].values;\n"
        "    strcpy(settings->options, configs[config].options);\n%s    return ok;\n}\n",
        translation->variable_count, swt_recipe_count(&translation->model->recipe, SWT_STEP_GLOBAL),
        translation->code->str);
}

/* A header is asked for sizes alone, so it holds the inputs whose scalars are the latest. */
static bool has_latest_scalars(const SwtModel *model, const SwtModelInput *input)
{
    for (size_t feature = 0; feature < model->feature_count; feature++)
        if (feature < model->size_count
                ? isnan(input->features[feature])
                : input->features[feature] != swt_value_number(model->recipe.steps[feature].argument))
            return false;
    return true;
}

/* Returns the number of sizes. */
static guint write_choice(GString *text, const SwtTranslation *translation, const char *device_name,
                          guint device)
{
    const SwtModel *model = translation->model;
    g_autoptr(GString) sizes = g_string_new(NULL), rankings = g_string_new(NULL);
    g_string_append(text, "    if (strcmp(");
    append_text(text, device_name);
    g_string_append(text, "device) == 0) {\n");
    guint count = 0;
    for (const SwtModelInput *input = model->inputs; input < model->inputs + model->input_count; input++) {
        SwtRanking ranking;
        if (!has_latest_scalars(model, input) ||
            !swt_predictor_rank(model->predictor, input->features, &ranking))
            continue;
        bool has_winner = input->winner && translation->configs[input->winner - model->configs].is_valid;
        g_string_append_printf(text, "        static const short ranking_%u[] = {%td, ", count,
                               has_winner ? input->winner - model->configs : -1);
        for (size_t place = 0; place < ranking.count; place++)
            if (translation->configs[ranking.guesses[place].candidate].is_valid)
                g_string_append_printf(text, "%u, ", ranking.guesses[place].candidate);
        g_string_append(text, "-1};\n");
        g_string_append_printf(rankings, "ranking_%u, ", count++);
        for (size_t axis = 0; axis < model->size_count; axis++)
            append_number(sizes, input->features[axis]);
    }
    g_string_append_printf(
        text,
        "        static const short *const rankings[] = {%sNULL};\n        static const double sizes[] = "
        "{%s0};\n"
        "        source = %s_choose(size, %zu, sizes, rankings, %s_apply_%u, settings);\n    }\n",
        rankings->str, sizes->str, translation->prefix, model->size_count, translation->prefix, device);
    return count;
}

/* For each device, the most fitting model of one problem and version. */
static GPtrArray *choose_entries(GArray *entries, const SwtFilter *filter, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    const SwtModelEntry *latest = NULL;
    for (guint index = 0; index < entries->len; index++) {
        SwtModelEntry *entry = &g_array_index(entries, SwtModelEntry, index);
        if ((filter->problem && !g_str_equal(filter->problem, entry->problem) &&
             !g_str_equal(filter->problem, entry->kernel)) ||
            (filter->problem_key && entry->key.problem != filter->problem_id) ||
            (filter->device && !strcasestr(entry->key.device, filter->device)))
            continue;
        latest = latest ?: entry;
        if (!g_str_equal(entry->problem, latest->problem) && !filter->problem_key) {
            g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT,
                        "a header holds one problem, but there are '%s' and '%s'; name one", latest->problem,
                        entry->problem);
            return NULL;
        }
        if (entry->key.problem != latest->key.problem ||
            !g_str_equal(entry->key.problem_key, latest->key.problem_key))
            continue;
        guint place = 0;
        while (place < chosen->len &&
               !g_str_equal(((SwtModelEntry *)chosen->pdata[place])->key.device, entry->key.device))
            place++;
        if (place == chosen->len)
            g_ptr_array_add(chosen, entry);
    }
    return g_steal_pointer(&chosen);
}

guint swt_header_write(GString *text, SwtDatabase *database, const SwtFilter *filter, GError **error)
{
    if (filter->run || filter->driver || filter->input || filter->since || filter->until || filter->settings)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "a header holds all that is known of a problem, so only PROBLEM and --device choose");
    g_autoptr(GArray) entries = swt_database_model_entries(database, filter->problem_key, error);
    g_autoptr(GPtrArray) chosen = entries ? choose_entries(entries, filter, error) : NULL;
    if (!chosen)
        return 0;
    const char *name = chosen->len ? ((SwtModelEntry *)chosen->pdata[0])->problem : "";
    g_autofree char *prefix = g_strcanon(g_strconcat(g_ascii_isalpha(*name) ? "" : "tuned_", name, NULL),
                                         G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');
    g_autoptr(GString) lookup = g_string_new(NULL);
    swt_append_prefixed(text, TYPES, prefix);
    swt_translation_helpers(text, prefix);
    swt_append_prefixed(text, CHOOSER, prefix);
    guint count = 0;
    for (guint device = 0; device < chosen->len; device++) {
        const SwtModelEntry *entry = chosen->pdata[device];
        g_autoptr(SwtModel) model = NULL;
        if (!swt_model_obtain(database, &entry->key, &model, error))
            return 0;
        if (!model || model->config_count == 0)
            continue;
        if (swt_recipe_is_workload(&model->recipe))
            return swt_fail(
                error, SWT_ERROR_INPUT,
                "%s is a workload, and a header holds a T1 problem; libswarmtune answers for both", name);
        g_auto(SwtTranslation) translation = {0};
        if (!swt_translate(&translation, model, prefix, error))
            return 0;
        write_apply(text, &translation, device);
        count += write_choice(lookup, &translation, entry->key.device, device);
    }
    swt_append_prefixed(text, LOOKUP, prefix);
    g_string_append(text, lookup->str);
    swt_append_prefixed(text, ENDING, prefix);
    return count
               ?: swt_fail(error, SWT_ERROR_NO_ANSWER, "%s: no results of tuning that problem",
                           swt_database_path(database));
}
