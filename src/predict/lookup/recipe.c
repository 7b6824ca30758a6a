#include "predict/lookup/recipe.h"

#include "base/parameter.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define COUNT_LIMIT 0x1p48

const char *const swt_step_kind_names[SWT_STEP_KIND_COUNT] = {"input",  "constant", "parameter", "count",
                                                              "global", "local",    "condition", "flag",
                                                              "macro",  "shared",   "kernel",    "file"};

bool swt_list_parse(const char *text, SwtArena *arena, SwtValue *list)
{
    SwtExpressionError cause;
    SwtExpression *expression = text ? swt_expression_parse(text, NULL, 0, &cause) : NULL;
    if (!expression)
        return false;
    SwtValue value;
    bool is_read = swt_expression_evaluate(expression, NULL, arena, &value, &cause) &&
                   value.kind == SWT_VALUE_LIST && swt_value_copy(value, arena, list);
    swt_expression_free(expression);
    return is_read;
}

/* `kind` is that of the step before. */
static bool read_step(SwtValue written, SwtStepKind kind, const char *const *names, size_t name_count,
                      SwtStep *step)
{
    const SwtValue *parts = written.list.items;
    if (written.kind != SWT_VALUE_LIST || written.list.count != 3 || parts[0].kind != SWT_VALUE_TEXT ||
        parts[1].kind != SWT_VALUE_TEXT)
        return false;
    while (kind < SWT_STEP_KIND_COUNT && strcmp(swt_step_kind_names[kind], parts[0].text) != 0)
        kind++;
    *step = (SwtStep){kind, parts[1].text, parts[2], NULL, false};
    if (kind == SWT_STEP_INPUT || kind == SWT_STEP_PARAMETER || kind == SWT_STEP_FILE)
        return true;
    SwtExpressionError cause;
    if (kind < SWT_STEP_KIND_COUNT && parts[2].kind == SWT_VALUE_TEXT)
        step->expression = swt_expression_parse(parts[2].text, names, name_count, &cause);
    return step->expression;
}

static bool reads_any(const SwtRecipe *recipe, const SwtStep *step, SwtStepKind first, SwtStepKind end)
{
    for (size_t name = recipe->starts[first]; name < recipe->starts[end]; name++)
        if (swt_expression_uses(step->expression, name))
            return true;
    return false;
}

bool swt_recipe_parse(SwtRecipe *recipe, const char *text)
{
    SwtValue steps;
    if (!swt_list_parse(text, &recipe->arena, &steps))
        return false;
    const char **names = swt_arena_allocate(&recipe->arena, (steps.list.count + 1) * sizeof *names);
    recipe->steps = swt_arena_allocate(&recipe->arena, (steps.list.count + 1) * sizeof *recipe->steps);
    if (!names || !recipe->steps)
        return false;
    SwtStepKind kind = SWT_STEP_INPUT;
    for (size_t index = 0, name_count = 0; index < steps.list.count; index++) {
        if (!read_step(steps.list.items[index], kind, names, name_count, &recipe->steps[index]))
            return false;
        kind = recipe->steps[index].kind;
        if (kind < SWT_STEP_CONDITION)
            names[name_count++] = recipe->steps[index].name;
        for (size_t later = kind + 1; later <= SWT_STEP_KIND_COUNT; later++)
            recipe->starts[later] = index + 1;
        SwtStep *step = &recipe->steps[index];
        step->is_early = kind == SWT_STEP_CONDITION &&
                         reads_any(recipe, step, SWT_STEP_INPUT, SWT_STEP_PARAMETER) &&
                         !reads_any(recipe, step, SWT_STEP_COUNT, SWT_STEP_CONDITION);
    }
    size_t dimensions = swt_recipe_count(recipe, SWT_STEP_GLOBAL);
    return dimensions <= 3 && dimensions == swt_recipe_count(recipe, SWT_STEP_LOCAL);
}

void swt_recipe_clear(SwtRecipe *recipe)
{
    for (size_t index = 0; index < recipe->starts[SWT_STEP_KIND_COUNT]; index++)
        if (recipe->steps[index].expression)
            swt_expression_free(recipe->steps[index].expression);
    swt_arena_clear(&recipe->arena);
    *recipe = (SwtRecipe){0};
}

size_t swt_recipe_size_count(const SwtRecipe *recipe)
{
    size_t count = 0;
    while (count < swt_recipe_count(recipe, SWT_STEP_INPUT) &&
           strncmp(recipe->steps[count].name, SWT_SIZE_FEATURE, strlen(SWT_SIZE_FEATURE)) == 0)
        count++;
    return count;
}

SwtValue *swt_recipe_bind(const SwtRecipe *recipe, const double *features, SwtArena *arena)
{
    SwtValue *variables =
        swt_arena_allocate(arena, (recipe->starts[SWT_STEP_CONDITION] + 1) * sizeof *variables);
    for (size_t index = 0; variables && index < recipe->starts[SWT_STEP_PARAMETER]; index++) {
        const SwtStep *step = &recipe->steps[index];
        SwtExpressionError cause;
        if (step->expression &&
            !swt_expression_evaluate(step->expression, variables, arena, &variables[index], &cause))
            return NULL;
        if (step->expression)
            continue;
        double number = features[index];
        variables[index] = number == floor(number) && fabs(number) < 0x1p62
                               ? (SwtValue){.kind = SWT_VALUE_INTEGER, .integer = (int64_t)number}
                               : (SwtValue){.kind = SWT_VALUE_REAL, .real = number};
    }
    return variables;
}

bool swt_recipe_has_defaults(const SwtRecipe *recipe, const SwtValue *variables, const SwtValue *values)
{
    size_t constant = recipe->starts[SWT_STEP_CONSTANT], end = recipe->starts[SWT_STEP_PARAMETER];
    while (constant < end &&
           strncmp(recipe->steps[constant].name, SWT_DEFAULT_CONSTANT, strlen(SWT_DEFAULT_CONSTANT)) != 0)
        constant++;
    for (size_t index = 0; index < swt_recipe_count(recipe, SWT_STEP_PARAMETER); index++, constant++)
        if (!swt_value_equal(values[index],
                             constant < end ? variables[constant] : recipe->steps[end + index].argument))
            return false;
    return true;
}

const char *swt_recipe_kernel_name(const SwtRecipe *recipe, const SwtValue *values, SwtArena *arena)
{
    const SwtStep *parts = swt_recipe_steps(recipe, SWT_STEP_KERNEL);
    char name[SWT_OPTIONS_SIZE] = "", buffer[SWT_NUMBER_TEXT_SIZE];
    size_t length = 0;
    for (const SwtStep *part = parts; part < parts + swt_recipe_count(recipe, SWT_STEP_KERNEL); part++) {
        const char *text = part->argument.text;
        size_t index = 0, count = swt_recipe_count(recipe, SWT_STEP_PARAMETER);
        while (index < count && strcmp(swt_recipe_steps(recipe, SWT_STEP_PARAMETER)[index].name, text) != 0)
            index++;
        if (index < count)
            length +=
                snprintf(name + length, sizeof name - length, "%s", swt_value_text(values[index], buffer));
        else /* in quotes */
            length += snprintf(name + length, sizeof name - length, "%.*s", (int)strlen(text) - 2, text + 1);
        if (length >= sizeof name)
            return NULL;
    }
    return swt_arena_text(arena, name, length);
}

static bool replace_threads_mark(const SwtRecipe *recipe, const SwtValue *variables, char *options)
{
    for (char *mark; (mark = strstr(options, SWT_THREADS_MARK));) {
        double threads = 1;
        for (size_t index = recipe->starts[SWT_STEP_LOCAL]; index < recipe->starts[SWT_STEP_CONDITION];
             index++)
            threads *= swt_value_number(variables[index]);
        char digits[sizeof SWT_THREADS_MARK];
        size_t length = snprintf(digits, sizeof digits, "%.0f", threads);
        if (threads < 1 || length >= sizeof digits)
            return false;
        const char *rest = mark + strlen(SWT_THREADS_MARK);
        memmove(mempcpy(mark, digits, length), rest, strlen(rest) + 1);
    }
    return true;
}

bool swt_step_append_option(const SwtRecipe *recipe, const SwtStep *step, const SwtValue *variables,
                            SwtValue value, char *options)
{
    char buffer[SWT_NUMBER_TEXT_SIZE];
    const char *text = swt_value_text(value, buffer);
    bool is_macro = step->kind == SWT_STEP_MACRO;
    const char *quote = is_macro && strpbrk(text, " \t\r\n") && text[0] != '"' ? "\"" : "";
    size_t length = strlen(options), room = SWT_OPTIONS_SIZE - length;
    const char *gap = length > 0 && (is_macro || *text) ? " " : "";
    int added = is_macro
                    ? snprintf(options + length, room, "%s-D%s=%s%s%s", gap, step->name, quote, text, quote)
                    : snprintf(options + length, room, "%s%s", gap, text);
    for (char *end = options + length; (end = strpbrk(end, "\r\n"));)
        *end = ' ';
    return added >= 0 && (size_t)added < room &&
           (is_macro || replace_threads_mark(recipe, variables, options + length));
}

static bool take_step(const SwtRecipe *recipe, size_t index, SwtValue *variables, SwtArena *arena,
                      SwtSettings *settings)
{
    const SwtStep *step = &recipe->steps[index];
    SwtExpressionError cause;
    SwtValue value;
    if (!swt_expression_evaluate(step->expression, variables, arena, &value, &cause))
        return false;
    if (step->kind == SWT_STEP_CONDITION)
        return swt_value_truth(value);
    double count = swt_value_number(value);
    if (step->kind == SWT_STEP_SHARED) {
        settings->shared_bytes = count >= 0 && count <= INT_MAX ? (unsigned)count : 0;
        return settings->shared_bytes == count;
    }
    if (step->kind > SWT_STEP_CONDITION)
        return value.kind != SWT_VALUE_LIST &&
               swt_step_append_option(recipe, step, variables, value, settings->options);
    if (!(count >= 1 && count <= fmin(COUNT_LIMIT, (double)SIZE_MAX) && count == floor(count)))
        return false;
    variables[index] = (SwtValue){.kind = SWT_VALUE_INTEGER, .integer = (int64_t)count};
    if (step->kind != SWT_STEP_COUNT)
        (step->kind == SWT_STEP_GLOBAL ? settings->global
                                       : settings->local)[index - recipe->starts[step->kind]] = (size_t)count;
    return true;
}

static bool take_steps(const SwtRecipe *recipe, bool early, size_t end, SwtValue *variables,
                       SwtSettings *settings)
{
    bool is_valid = true;
    for (size_t index = recipe->starts[SWT_STEP_COUNT]; is_valid && index < end; index++) {
        if (recipe->steps[index].is_early != early)
            continue;
        SwtArena arena = {0};
        is_valid = take_step(recipe, index, variables, &arena, settings);
        swt_arena_clear(&arena);
    }
    return is_valid;
}

bool swt_recipe_apply(const SwtRecipe *recipe, SwtValue *variables, const SwtValue *values,
                      SwtSettings *settings)
{
    for (size_t index = 0; index < swt_recipe_count(recipe, SWT_STEP_PARAMETER); index++)
        variables[recipe->starts[SWT_STEP_PARAMETER] + index] = values[index];
    size_t end = recipe->starts[settings ? SWT_STEP_KERNEL : SWT_STEP_FLAG];
    SwtSettings unwanted;
    settings = settings ?: &unwanted;
    settings->options[0] = '\0';
    settings->dimensions = swt_recipe_count(recipe, SWT_STEP_GLOBAL);
    return take_steps(recipe, true, end, variables, settings) &&
           take_steps(recipe, false, end, variables, settings);
}

int64_t swt_source_fingerprint(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (text += strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; *text; text++)
        hash = *text == '\r' ? hash : (hash ^ (unsigned char)*text) * 0x100000001b3;
    return (int64_t)(hash >> 1);
}
