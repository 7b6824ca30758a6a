/* The configurations that a model learns from, numbered as they are met.
 *
 * A workload's defaults follow the input, and values that suit one input can be ten times slower on another.
 * So its results count as changes to their input's defaults, and no change is SWT_OWN_DEFAULTS. */
#pragma once

#include "base/json.h"
#include "predict/lookup/model.h"

typedef struct {
    SwtModelConfig config; /* `values` is NULL when the recipe cannot express it */
    size_t plain;          /* the entry that has the same values and is no change */
    bool has_failed;       /* of a plain entry */
    bool keeps_limits;     /* a plain entry was found within the latest limits */
    int position;          /* among the model's configurations, or -1 */
} SwtCatalogueEntry;

typedef struct {
    SwtRecipe recipe;
    GArray *entries;
    GHashTable *numbers;
    GHashTable *scalars; /* values by their JSON, each of which is parsed once */
} SwtCatalogue;

/* False when the recipe is damaged; the catalogue needs clearing even then. */
bool swt_catalogue_init(SwtCatalogue *catalogue, const char *recipe);
void swt_catalogue_clear(SwtCatalogue *catalogue);

/* The number of a configuration, as a change to `defaults` if that is not NULL. Both keys are borrowed. */
size_t swt_catalogue_number(SwtCatalogue *catalogue, const char *key, const char *defaults);

static inline SwtCatalogueEntry *swt_catalogue_at(const SwtCatalogue *catalogue, size_t number)
{
    return &g_array_index(catalogue->entries, SwtCatalogueEntry, number);
}

/* Fills an entry's row of SwtExamples.settings, and sets `is_category` where it has a text. */
void swt_catalogue_settings(const SwtCatalogue *catalogue, size_t number, double *settings,
                            bool *is_category);

/* The entry's position among `rows`, which it joins if need be; -1 when it has no row. */
int swt_catalogue_list(SwtCatalogue *catalogue, size_t number, cJSON *rows);
