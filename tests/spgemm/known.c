/* Products of real matrices against known figures. $SPGEMM_EXPECTED names a JSON file, whose "matrices" each
 * have a "file" beside it, and the figures of "AA" and "AAT". */
#include "base/json.h"
#include "kernels/spgemm/market.h"
#include "tests/spgemm/fixture.h"

static double figure(const cJSON *figures, const char *name)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(figures, name));
}

static void check_figures(const SwtMatrix *c, const cJSON *figures)
{
    long double sum = 0, absolute_sum = 0, weighted_sum = 0;
    for (uint32_t row = 0; row < c->rows; row++) {
        for (uint32_t entry = c->offsets[row]; entry < c->offsets[row + 1]; entry++) {
            sum += c->values[entry];
            absolute_sum += ABS(c->values[entry]);
            weighted_sum += c->values[entry] * (1 + row % 7) * (1 + c->columns[entry] % 11);
        }
    }
    double tolerance = 1e-12 * figure(figures, "scale");
    g_assert_cmpfloat(swt_matrix_entries(c), ==, figure(figures, "nnz_structural"));
    g_assert_cmpfloat_with_epsilon((double)sum, figure(figures, "sum"), tolerance);
    g_assert_cmpfloat_with_epsilon((double)absolute_sum, figure(figures, "abs_sum"), tolerance);
    g_assert_cmpfloat_with_epsilon((double)weighted_sum, figure(figures, "weighted_sum"), 77 * tolerance);
}

static void check_product(const char *path, bool transposes, const char *method, const cJSON *figures)
{
    g_autoptr(GError) error = NULL;
    SwtMatrix *a = swt_market_read(path, &error);
    g_assert_no_error(error);
    g_auto(Product) product = {0};
    open_product(&product, a, transposes ? swt_matrix_transpose(a) : a, NULL);
    g_autofree char *config = g_strconcat("method=", method, NULL);
    set_parameters(&product, config);
    g_assert_cmpfloat(swt_plan_value(product.plan, NULL, "products")->integer, ==,
                      figure(figures, "products"));
    if (!swt_space_valid(swt_plan_space(product.plan), product.config))
        return; /* too long a row to merge */
    double ms;
    g_assert_true(swt_runner_configure(product.runner, product.config, NULL));
    g_assert_true(swt_runner_run(product.runner, &ms, NULL));
    g_autoptr(SwtMatrix) c =
        swt_spgemm_download(swt_runner_host(product.runner), swt_runner_state(product.runner));
    check_figures(c, figures);
}

static void test_known(gconstpointer method)
{
    const char *path = g_getenv("SPGEMM_EXPECTED");
    if (!path)
        g_test_skip("SPGEMM_EXPECTED is not set");
    if (!path || !suits_device(method))
        return;
    g_autoptr(cJSON) json = swt_json_read_file(path, 1 << 24, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    const cJSON *matrices = cJSON_GetObjectItemCaseSensitive(json, "matrices"), *matrix;
    g_assert_cmpint(cJSON_GetArraySize(matrices), >, 0);
    cJSON_ArrayForEach(matrix, matrices) {
        g_autofree char *file =
            g_build_filename(folder, cJSON_GetObjectItemCaseSensitive(matrix, "file")->valuestring, NULL);
        for (int transposes = 0; transposes < 2; transposes++) {
            const cJSON *figures = cJSON_GetObjectItemCaseSensitive(matrix, transposes ? "AAT" : "AA");
            if (cJSON_IsObject(figures))
                check_product(file, transposes, method, figures);
        }
    }
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    open_device();
    add_methods("known", test_known);
    return g_test_run();
}
