/* A recipe checks a configuration against an input and turns it into build options and launch sizes, without
 * the problem's file. It is a JSON array of steps [KIND, NAME, ARGUMENT], which is also a list that
 * base/expression reads. Steps come in the order of their kinds, and an expression reads the names of earlier
 * steps. Uses libc only. */
#pragma once

#include "base/expression/expression.h"
#include "swarmtune/swarmtune.h"

typedef enum {
    SWT_STEP_INPUT,     /* a feature, with the value that it had */
    SWT_STEP_CONSTANT,  /* an expression of the features */
    SWT_STEP_PARAMETER, /* with the value for a configuration that lacks it, or [] */
    SWT_STEP_COUNT,     /* an expression that must give a whole number from 1 to 2**48 */
    SWT_STEP_GLOBAL,    /* such a count: the next dimension's size */
    SWT_STEP_LOCAL,
    SWT_STEP_CONDITION,
    SWT_STEP_FLAG,   /* an expression that gives build options */
    SWT_STEP_MACRO,  /* an expression that gives the macro's value */
    SWT_STEP_SHARED, /* an expression that gives the bytes of dynamic shared memory */
    SWT_STEP_KERNEL, /* a literal or a parameter: the next part of the kernel's name */
    SWT_STEP_FILE,   /* a source's path, with its fingerprint */
    SWT_STEP_KIND_COUNT,
} SwtStepKind;

extern const char *const swt_step_kind_names[SWT_STEP_KIND_COUNT];

#define SWT_SIZE_FEATURE "ProblemSize_" /* followed by the axis, from 0 */

#define SWT_DEFAULT_CONSTANT "_default_" /* starts the last constants: a workload's defaults, in order */

typedef struct {
    SwtStepKind kind;
    const char *name;
    SwtValue argument;
    SwtExpression *expression; /* or NULL */
    bool is_early; /* a condition on the input and on no count: most configurations that fail, fail such a one
                    */
} SwtStep;

typedef struct {
    SwtStep *steps;
    size_t starts[SWT_STEP_KIND_COUNT + 1]; /* of each kind's steps, and the end of all */
    SwtArena arena;
} SwtRecipe;

static inline size_t swt_recipe_count(const SwtRecipe *recipe, SwtStepKind kind)
{
    return recipe->starts[kind + 1] - recipe->starts[kind];
}

static inline const SwtStep *swt_recipe_steps(const SwtRecipe *recipe, SwtStepKind kind)
{
    return recipe->steps + recipe->starts[kind];
}

static inline bool swt_recipe_is_workload(const SwtRecipe *recipe)
{
    return swt_recipe_count(recipe, SWT_STEP_KERNEL) == 0;
}

/* The first features are the ProblemSize. */
size_t swt_recipe_size_count(const SwtRecipe *recipe);

/* Reads a JSON array of scalars and such arrays into `arena`. */
bool swt_list_parse(const char *text, SwtArena *arena, SwtValue *list);

/* Fills a zeroed recipe, which needs clearing even on failure. */
bool swt_recipe_parse(SwtRecipe *recipe, const char *text);
void swt_recipe_clear(SwtRecipe *recipe);

/* A variable for each step, in `arena`, with those of an input set. NULL when a constant cannot be evaluated.
 */
SwtValue *swt_recipe_bind(const SwtRecipe *recipe, const double *features, SwtArena *arena);

/* Whether the configuration with these values, one a parameter, is valid for the bound input. If so, and
 * `settings` is not NULL, its sizes and options are set. */
bool swt_recipe_apply(const SwtRecipe *recipe, SwtValue *variables, const SwtValue *values,
                      SwtSettings *settings);

/* Whether these values, one a parameter, are known to be a workload's defaults for the bound input. */
bool swt_recipe_has_defaults(const SwtRecipe *recipe, const SwtValue *variables, const SwtValue *values);

/* The kernel's name for these values, one a parameter, in `arena`. NULL where it has none. */
const char *swt_recipe_kernel_name(const SwtRecipe *recipe, const SwtValue *values, SwtArena *arena);

/* Appends a flag or a macro with this value. False when SWT_OPTIONS_SIZE has no room for it, or when it needs
 * the work-group's size and `variables` have 0 for that. */
bool swt_step_append_option(const SwtRecipe *recipe, const SwtStep *step, const SwtValue *variables,
                            SwtValue value, char *options);

/* Tells an edited source. FNV-1a of the text without a BOM or carriage returns, cut to fit an integer
 * literal. */
int64_t swt_source_fingerprint(const char *text);
