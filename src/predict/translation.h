/* Turns the steps of a model's recipe into C on doubles. Whatever does not follow the ProblemSize is
 * evaluated here, for each configuration, and becomes a column of constants; so only arithmetic on sizes
 * needs a form in C. */
#pragma once

#include "base/error.h"
#include "predict/lookup/model.h"

typedef struct {
    SwtValue *variables;
    GArray *constants; /* doubles; NAN where the evaluation failed */
    char options[SWT_OPTIONS_SIZE];
    const char *kernel_name;
    bool is_valid; /* as far as that does not depend on the size */
} SwtTranslatedConfig;

typedef struct {
    const SwtModel *model;
    const char *prefix; /* of the helper functions that the code calls */
    SwtTranslatedConfig *configs;
    size_t constant_count, variable_count;
    GString *code; /* statements on `config`, `is_measured`, `size`, constants `k`, variables `v`, `ok` and
                      `settings` */
    bool *follows_size; /* by step */
    SwtArena arena;
} SwtTranslation;

/* Fills a zeroed translation. Fails on an expression of the size that has no form in C. */
bool swt_translate(SwtTranslation *translation, const SwtModel *model, const char *prefix, GError **error);
void swt_translation_clear(SwtTranslation *translation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtTranslation, swt_translation_clear)

/* Appends the functions that translated code calls. */
void swt_translation_helpers(GString *text, const char *prefix);

/* Appends a template, with the prefix in place of each `$`. */
void swt_append_prefixed(GString *text, const char *template, const char *prefix);
