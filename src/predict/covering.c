#include "predict/covering.h"

#include "predict/lookup/coverage.h"
#include "predict/training.h"

void swt_covering_append(cJSON *rows, const SwtRecipe *recipe, const GArray *inputs, GHashTable *found)
{
    if (swt_recipe_is_workload(recipe))
        return;
    g_autoptr(GHashTable) passes = /* for each row's key, the features of the inputs on which it was right */
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (cJSON *row = rows->child; row; row = row->next)
        g_hash_table_insert(passes, row->child->valuestring, g_ptr_array_new());
    size_t width = swt_recipe_count(recipe, SWT_STEP_INPUT);
    g_autofree double *features = g_new(double, (inputs->len * width) + 1);
    for (guint place = 0; place < inputs->len; place++) {
        const SwtTrainingInput *input = &g_array_index(inputs, SwtTrainingInput, place);
        g_autoptr(cJSON) described = cJSON_Parse(input->features);
        swt_recipe_features(recipe, described, features + place * width);
        for (guint index = 0; index < input->trials->len; index++) {
            const SwtStoredTrial *stored = &g_array_index(input->trials, SwtStoredTrial, index);
            GPtrArray *right = g_hash_table_lookup(passes, stored->config);
            if (right && stored->trial.status == SWT_STATUS_OK)
                g_ptr_array_add(right, features + place * width);
        }
    }
    for (cJSON *row = rows->child; row; row = row->next) {
        const char *key = row->child->valuestring;
        const GPtrArray *right = g_hash_table_lookup(passes, key);
        g_autofree char *coverage = swt_coverage_of_inputs(recipe, (const double *const *)right->pdata,
                                                           right->len, g_hash_table_lookup(found, key));
        cJSON_AddItemToArray(row, cJSON_CreateString(coverage ?: "False"));
    }
}
