/* All that this module knows of a problem. Everything it points to lives as long as the problem. */
#pragma once

#include "problem/fill.h"
#include "problem/geometry.h"
#include "problem/problem.h"
#include "problem/source/combine.h"

typedef struct {
    const char *name;
    enum { SWT_MACRO_PARAMETER, SWT_MACRO_GROUP_COUNT, SWT_MACRO_GROUP_SIZE, SWT_MACRO_ONE } kind;
    size_t index; /* of the parameter or the dimension */
} SwtMacro;

typedef struct {
    const char *name;
    GStrv name_parts; /* its words and what lies between them; a parameter's name stands for its value */
    const char *written_options;
    const char *options;      /* without include paths */
    const char *text;         /* the source with its includes and #line marks */
    const char *code;         /* the same without the marks */
    const char *const *files; /* the real paths of all in `text`; NULL-terminated */
    SwtGeometry geometry;
    const SwtMacro *macros; /* those that the code can read */
    size_t macro_count;
} SwtKernel;

/* Where an argument's contents come from. */
typedef struct {
    const SwtFormula
        *formula;    /* the Size of local memory, or the value of a scalar that follows parameters */
    SwtFill initial; /* of a buffer; any other scalar has its `element` */
    SwtFill expected;
} SwtContents;

/* When a parameter has an effect. NULL: always. */
typedef struct {
    const char *declared, *place; /* its Active */
    const char *in_source;        /* holds wherever the compiler sees it */
} SwtActivityTexts;

typedef struct {
    SwtProblem problem;

    const char *folder; /* absolute */
    const char *json;
    const char *size_option;
    bool space_only;
    SwtSnapshot *snapshot;

    SwtFormulaScope scope;
    GArray *parameters; /* SwtParameter: the file's, then the added flags */
    GArray *start;      /* SwtChoice */
    bool *default_given;
    SwtActivityTexts *activities; /* by parameter of the file */
    GHashTable *origins;          /* the SwtFormula of a named scalar or of a parameter's values, by name */
    GPtrArray *conditions;        /* a text and its place, in turn */

    SwtKernel kernel, reference;
    const SwtFormula *shared_bytes; /* CUDA's dynamic shared memory, or NULL */
    SwtContents *contents;          /* one an argument */
    SwtCopyPlan copies;             /* empty when the kernel cannot be combined */

    GPtrArray *warnings, *formulas, *blocks;
    SwtArena arena;
    size_t formula_bytes;
} SwtDefinition;

static inline const SwtDefinition *swt_definition_of(const SwtProblem *problem)
{
    return (const SwtDefinition *)problem;
}

static inline SwtParameter *swt_definition_parameter(const SwtDefinition *definition, size_t index)
{
    return &g_array_index(definition->parameters, SwtParameter, index);
}

/* Makes `block` the problem's to free, and returns it. */
static inline void *swt_definition_keep(SwtDefinition *definition, void *block)
{
    g_ptr_array_add(definition->blocks, block);
    return block;
}

/* Whether a parameter has an effect other than as a macro. */
bool swt_definition_launch_reads(const SwtDefinition *definition, size_t index);

/* Sets the problem's three keys. */
bool swt_definition_make_keys(SwtDefinition *definition, GError **error);
