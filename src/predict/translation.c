#include "predict/translation.h"

#include "base/expression/function.h"

#include <math.h>

/* `$` stands for the prefix, and a digit after `#` for that child. Helpers clear `ok` where Python raises an
 * error. */
static const char *const FORMS[SWT_NODE_KIND_COUNT] = {
    [SWT_NODE_ADD] = "(#0 + #1)",
    [SWT_NODE_SUBTRACT] = "(#0 - #1)",
    [SWT_NODE_MULTIPLY] = "(#0 * #1)",
    [SWT_NODE_DIVIDE] = "$_divide(#0, #1, &ok)",
    [SWT_NODE_FLOOR_DIVIDE] = "$_floor($_divide(#0, #1, &ok))",
    [SWT_NODE_MODULO] = "$_modulo(#0, #1, &ok)",
    [SWT_NODE_POWER] = "$_power(#0, #1, &ok)",
    [SWT_NODE_SHIFT_LEFT] = "(#0 * $_power(2, #1, &ok))",
    [SWT_NODE_SHIFT_RIGHT] = "$_floor(#0 / $_power(2, #1, &ok))",
    [SWT_NODE_BIT_AND] = "(double)((long long)#0 & (long long)#1)",
    [SWT_NODE_BIT_OR] = "(double)((long long)#0 | (long long)#1)",
    [SWT_NODE_BIT_XOR] = "(double)((long long)#0 ^ (long long)#1)",
    [SWT_NODE_EQUAL] = "(double)(#0 == #1)",
    [SWT_NODE_NOT_EQUAL] = "(double)(#0 != #1)",
    [SWT_NODE_LESS] = "(double)(#0 < #1)",
    [SWT_NODE_LESS_EQUAL] = "(double)(#0 <= #1)",
    [SWT_NODE_GREATER] = "(double)(#0 > #1)",
    [SWT_NODE_GREATER_EQUAL] = "(double)(#0 >= #1)",
    [SWT_NODE_AND] = "(#0 != 0 ? #1 : 0.0)",
    [SWT_NODE_OR] = "((#t = #0) != 0 ? #t : #1)",
    [SWT_NODE_NOT] = "(double)(#0 == 0)",
    [SWT_NODE_NEGATE] = "(-#0)",
    [SWT_NODE_PLUS] = "#0",
    [SWT_NODE_INVERT] = "(-1 - #0)",
    [SWT_NODE_CONDITIONAL] = "(#0 != 0 ? #1 : #2)",
};

static const struct {
    const char *name, *form;
    uint32_t argument_count;
} CALLS[] = {
    {"min", "$_least(#0, #1)", 2},      {"max", "(-$_least(-#0, -#1))", 2}, {"float", "#0", 1},
    {"int", "$_whole(#0)", 1},          {"floor", "$_floor(#0)", 1},        {"ceil", "(-$_floor(-#0))", 1},
    {"pow", "$_power(#0, #1, &ok)", 2},
};

static const char HELPERS[] =
    "static inline double $_whole(double x) { return x > -9e15 && x < 9e15 ? (double)(long long)x : x; }\n"
    "static inline double $_floor(double x) { return $_whole(x) - ($_whole(x) > x); }\n"
    "static inline double $_least(double x, double y) { return x < y ? x : y; }\n"
    "static inline double $_known(double x, int *ok) { *ok &= x < 1e300; return x < 1e300 ? x : 1; }\n"
    "static inline double $_divide(double x, double y, int *ok) { *ok &= y != 0; return y != 0 ? x / y : 1; "
    "}\n"
    "static inline double $_modulo(double x, double y, int *ok) { return x - y * $_floor($_divide(x, y, "
    "ok)); }\n"
    "static inline double $_count(double x, int *ok) { *ok &= x >= 1 && x <= 281474976710656.0 && x == "
    "$_whole(x); return *ok ? x : 1; }\n"
    "static inline double $_power(double x, double y, int *ok)\n"
    "{\n"
    "    double result = 1;\n"
    "    for (*ok &= y >= 0 && y < 64 && y == $_whole(y); *ok && y > 0; y--)\n"
    "        result *= x;\n"
    "    return result;\n"
    "}\n";

void swt_append_prefixed(GString *text, const char *template, const char *prefix)
{
    g_autoptr(GString) filled = g_string_new(template);
    g_string_replace(filled, "$", prefix, 0);
    g_string_append(text, filled->str);
}

void swt_translation_helpers(GString *text, const char *prefix)
{
    swt_append_prefixed(text, HELPERS, prefix);
}

static bool follows_size(const SwtTranslation *translation, const SwtNode *node)
{
    bool follows = node->kind == SWT_NODE_VARIABLE && translation->follows_size[node->slot];
    for (uint32_t child = 0; child < node->child_count && !follows; child++)
        follows = follows_size(translation, node->children[child]);
    return follows;
}

static bool evaluate(SwtTranslation *translation, const SwtNode *node, size_t config, SwtValue *value)
{
    SwtExpression part = {.root = (SwtNode *)node};
    SwtExpressionError cause;
    return swt_expression_evaluate(&part, translation->configs[config].variables, &translation->arena, value,
                                   &cause);
}

/* Becomes a column, unless it is the same whole number for all configurations. */
static bool write_constant(SwtTranslation *translation, const SwtNode *node)
{
    size_t count = translation->model->config_count;
    g_autofree double *numbers = g_new0(double, count + 1);
    bool may_fail = false, is_same = true;
    double common = NAN;
    for (size_t config = 0; config < count; config++) {
        SwtValue value;
        bool is_known = translation->configs[config].is_valid && evaluate(translation, node, config, &value);
        numbers[config] = is_known ? swt_value_number(value) : NAN;
        if (is_known && isnan(numbers[config]))
            return false;
        may_fail |= !is_known && translation->configs[config].is_valid;
        common = isnan(common) ? numbers[config] : common;
        is_same &= !is_known || numbers[config] == common;
    }
    if (is_same && !may_fail && common >= 0 && common < 1e18 && common == floor(common)) {
        g_string_append_printf(translation->code, "%.0f.0", common);
        return true;
    }
    for (size_t config = 0; config < count; config++)
        g_array_append_val(translation->configs[config].constants, numbers[config]);
    if (may_fail)
        g_string_append_printf(translation->code, "%s_known(k[%zu], &ok)", translation->prefix,
                               translation->constant_count++);
    else
        g_string_append_printf(translation->code, "k[%zu]", translation->constant_count++);
    return true;
}

static const char *form_of(const SwtNode *node)
{
    for (size_t index = 0; node->kind == SWT_NODE_CALL && index < G_N_ELEMENTS(CALLS); index++) {
        const char *name = node->function->name;
        if (g_str_equal(name + (g_str_has_prefix(name, "math.") ? strlen("math.") : 0), CALLS[index].name) &&
            node->child_count == CALLS[index].argument_count)
            return CALLS[index].form;
    }
    return FORMS[node->kind];
}

/* What ProblemSize[AXIS] stands for, or NULL. */
static const SwtNode *subscripted(SwtTranslation *translation, const SwtNode *node)
{
    const SwtNode *name = node->children[0], *axis = node->children[1];
    const SwtExpression *expression =
        name->kind == SWT_NODE_VARIABLE ? translation->model->recipe.steps[name->slot].expression : NULL;
    if (!expression || expression->root->kind != SWT_NODE_LIST || axis->kind != SWT_NODE_CONSTANT ||
        !swt_is_integer(axis->constant))
        return NULL;
    int64_t count = expression->root->child_count,
            position = axis->constant.integer + (axis->constant.integer < 0 ? count : 0);
    return position >= 0 && position < count ? expression->root->children[position] : NULL;
}

static bool write_node(SwtTranslation *translation, const SwtNode *node)
{
    GString *code = translation->code;
    if (!follows_size(translation, node))
        return write_constant(translation, node);
    if (node->kind == SWT_NODE_SUBSCRIPT)
        return subscripted(translation, node) && write_node(translation, subscripted(translation, node));
    if (node->kind == SWT_NODE_VARIABLE) {
        const SwtExpression *expression = translation->model->recipe.steps[node->slot].expression;
        g_string_append_printf(code, expression ? "v[%u]" : "(double)size[%u]", node->slot);
        return !expression || expression->root->kind != SWT_NODE_LIST;
    }
    const char *form = form_of(node);
    size_t temporary = node->kind == SWT_NODE_OR ? translation->variable_count++ : 0;
    for (const char *at = form; at && *at; at++) {
        if (*at == '$')
            g_string_append(code, translation->prefix);
        else if (*at != '#')
            g_string_append_c(code, *at);
        else if (*++at == 't')
            g_string_append_printf(code, "v[%zu]", temporary);
        else if (!write_node(translation, node->children[*at - '0']))
            return false;
    }
    return form;
}

static bool write_step(SwtTranslation *translation, size_t index)
{
    const SwtRecipe *recipe = &translation->model->recipe;
    const SwtStep *step = &recipe->steps[index];
    GString *code = translation->code;
    if (step->kind == SWT_STEP_CONDITION)
        g_string_append(code, "    if (0 == (");
    else if (step->kind == SWT_STEP_CONSTANT)
        g_string_append_printf(code, "    v[%zu] = (", index);
    else if (step->kind == SWT_STEP_MACRO)
        g_string_append_printf(code, "    %s_define(settings, \"%s\", (", translation->prefix, step->name);
    else if (step->kind == SWT_STEP_SHARED)
        g_string_append_printf(code, "    settings->shared_bytes = (unsigned)(%s_count(1 + ",
                               translation->prefix);
    else
        g_string_append_printf(code, "    v[%zu] = %s_count(", index, translation->prefix);
    if (!write_node(translation, step->expression->root))
        return false;
    g_string_append(code, step->kind == SWT_STEP_CONDITION  ? "))\n        return 0;\n"
                          : step->kind == SWT_STEP_CONSTANT ? ");\n"
                          : step->kind == SWT_STEP_MACRO    ? "));\n"
                          : step->kind == SWT_STEP_SHARED   ? ", &ok) - 1);\n"
                                                            : ", &ok);\n");
    if (step->kind == SWT_STEP_GLOBAL || step->kind == SWT_STEP_LOCAL)
        g_string_append_printf(code, "    settings->%s[%zu] = (size_t)v[%zu];\n",
                               swt_step_kind_names[step->kind], index - recipe->starts[step->kind], index);
    return true;
}

/* Takes a step that is the same for all sizes. */
static void take_step(SwtTranslation *translation, size_t index, size_t number)
{
    const SwtStep *step = &translation->model->recipe.steps[index];
    SwtTranslatedConfig *config = &translation->configs[number];
    SwtValue value;
    config->is_valid = config->is_valid && evaluate(translation, step->expression->root, number, &value);
    if (!config->is_valid)
        return;
    if (step->kind < SWT_STEP_CONDITION)
        config->variables[index] = value;
    else if (step->kind == SWT_STEP_CONDITION)
        config->is_valid = swt_value_truth(value);
    else if (step->kind != SWT_STEP_SHARED)
        config->is_valid = swt_step_append_option(&translation->model->recipe, step, config->variables, value,
                                                  config->options);
}

/* A measured winner needs no coverage. */
static bool write_coverage(SwtTranslation *translation)
{
    g_string_append(translation->code, "    switch (is_measured ? -1 : config) {\n");
    for (size_t number = 0; number < translation->model->config_count; number++) {
        g_string_append_printf(translation->code, "    case %zu: return 0 != (", number);
        if (!write_node(translation, translation->model->configs[number].coverage->root))
            return false;
        g_string_append(translation->code, ") && ok;\n");
    }
    g_string_append(translation->code, "    }\n");
    return true;
}

static void start_configs(SwtTranslation *translation)
{
    const SwtModel *model = translation->model;
    const SwtRecipe *recipe = &model->recipe;
    g_autofree double *features = g_new(double, model->feature_count + 1);
    for (size_t feature = 0; feature < model->feature_count; feature++)
        features[feature] = swt_value_number(recipe->steps[feature].argument);
    translation->configs = g_new0(SwtTranslatedConfig, model->config_count + 1);
    for (size_t number = 0; number < model->config_count; number++) {
        SwtTranslatedConfig *config = &translation->configs[number];
        config->constants = g_array_new(false, false, sizeof(double));
        config->variables = swt_recipe_bind(recipe, features, &translation->arena);
        config->kernel_name =
            swt_recipe_kernel_name(recipe, model->configs[number].values, &translation->arena);
        config->is_valid = config->variables && config->kernel_name;
        if (!config->is_valid)
            continue;
        memcpy(config->variables + recipe->starts[SWT_STEP_PARAMETER], model->configs[number].values,
               swt_recipe_count(recipe, SWT_STEP_PARAMETER) * sizeof(SwtValue));
        for (size_t index = recipe->starts[SWT_STEP_LOCAL]; index < recipe->starts[SWT_STEP_CONDITION];
             index++)
            config->variables[index] =
                (SwtValue){.kind = SWT_VALUE_INTEGER}; /* stays 0 if it follows the size */
    }
}

bool swt_translate(SwtTranslation *translation, const SwtModel *model, const char *prefix, GError **error)
{
    const SwtRecipe *recipe = &model->recipe;
    *translation = (SwtTranslation){model, prefix, .variable_count = recipe->starts[SWT_STEP_CONDITION],
                                    .code = g_string_new(NULL),
                                    .follows_size = g_new0(bool, recipe->starts[SWT_STEP_KIND_COUNT])};
    start_configs(translation);
    for (size_t index = 0; index < recipe->starts[SWT_STEP_KERNEL]; index++) {
        const SwtStep *step = &recipe->steps[index];
        bool follows = translation->follows_size[index] =
            step->expression ? follows_size(translation, step->expression->root) : index < model->size_count;
        if (!step->expression || (follows && step->expression->root->kind == SWT_NODE_LIST))
            continue;
        for (size_t config = 0; !follows && config < model->config_count; config++)
            take_step(translation, index, config);
        bool is_count =
            (step->kind >= SWT_STEP_COUNT && step->kind <= SWT_STEP_LOCAL) || step->kind == SWT_STEP_SHARED;
        if ((follows || is_count) && !write_step(translation, index))
            return swt_fail(error, SWT_ERROR_INPUT,
                            "a header holds only plain arithmetic on the ProblemSize, not '%s'; libswarmtune "
                            "can evaluate that",
                            step->argument.text);
    }
    return write_coverage(translation) ||
           swt_fail(error, SWT_ERROR_INPUT, "the stored coverage of a configuration is damaged");
}

void swt_translation_clear(SwtTranslation *translation)
{
    for (SwtTranslatedConfig *config = translation->configs; config && config->constants; config++)
        g_array_unref(config->constants);
    g_free(translation->configs);
    g_free(translation->follows_size);
    if (translation->code)
        g_string_free(translation->code, true);
    swt_arena_clear(&translation->arena);
}
