/* A starting problem for a bare kernel. */
#pragma once

#include "features/analyser.h"
#include "features/grid.h"
#include "features/macros.h"

/* Writes a T1 file for the source at `path`. Appends to `notes` what its user should check or could add. */
bool swt_draft_write(const char *path, const char *kernel, const char *options, const char *output,
                     GPtrArray *notes, GError **error);

typedef struct {
    const char *path;         /* of the source */
    const char *kernel;       /* NULL for the first */
    const char *options;      /* with absolute -I folders */
    const char *written_path; /* the source's, as the problem is to name it */
} SwtDraftRequest;

#define SWT_DRAFT_NEWER_LANGUAGE "-cl-std=CL2.0"

/* The value of an integer parameter: a factor times a power of ProblemSize. */
typedef struct {
    int factor, power;
} SwtDraftInteger;

/* What is learnt of the kernel before the text is written. */
typedef struct {
    const SwtDraftRequest *request;
    GPtrArray *notes;
    bool is_cuda;
    bool is_guessed; /* from the tokens alone */
    const char *source;
    const SwtLexeme *tokens;
    SwtAnalyser *analyser;
    GArray *macros;            /* SwtSourceMacro */
    bool needs_constant_size;  /* as for an array's length */
    bool needs_newer_language; /* for a built-in function */
    gint64 size;               /* ProblemSize */
    cJSON *kernel;             /* as analysed at that size */
    SwtDraftInteger *integers; /* by parameter */
    int *powers; /* by parameter: of the size, in a buffer's length; 0 for a length that stays */
} SwtDraft;

/* draft_study.c: sets `macros` and what follows it. */
bool swt_draft_study(SwtDraft *draft, GError **error);

/* The dimensions of an image; 0 for any other parameter. */
int swt_draft_image_sides(const cJSON *parameter);

/* A buffer's elements that the launch reaches, and its type; false for a type that T1 calls custom. */
double swt_draft_reach(const cJSON *parameter);
bool swt_draft_type(const cJSON *parameter, SwtType *type);

static inline const char *swt_draft_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

/* 0 where it is missing. */
static inline double swt_draft_number(const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    return item ? item->valuedouble : 0;
}

static inline double swt_draft_feature(const cJSON *kernel, SwtFeatureId id)
{
    return swt_draft_number(cJSON_GetObjectItemCaseSensitive(kernel, "static"), swt_feature_names[id]);
}

/* A number of swt_grid_fit's; 0 where the kernel was not analysed. */
static inline double swt_draft_axis(const cJSON *kernel, int axis, const char *key)
{
    return swt_draft_number(cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(kernel, "axes"), axis), key);
}

static inline const cJSON *swt_draft_parameters(const cJSON *kernel)
{
    return cJSON_GetObjectItemCaseSensitive(kernel, "parameters");
}
