#include "tests/spgemm/fixture.h"

#include "problem/space/config.h"

SwtDevice device;
static SwtPrograms *programs;
static SwtSparseMatrix *next_a, *next_b;
bool is_simulated;

void clear_product(Product *product)
{
    swt_runner_free(product->runner);
    swt_plan_free(product->plan);
    g_free(product->config);
}

static void *load_next(SwtHost *host, G_GNUC_UNUSED const char *const *inputs)
{
    return swt_spgemm_new(host, next_a, next_b);
}

void open_product(Product *product, SwtSparseMatrix *a, SwtSparseMatrix *b, const char *const *settings)
{
    g_autoptr(GError) error = NULL;
    next_a = a;
    next_b = b;
    product->workload = swt_spgemm_workload;
    product->workload.load = load_next;
    product->runner = swt_runner_new(&product->workload, NULL, settings, &error);
    g_assert_no_error(error);
    product->plan =
        swt_plan_new(&product->workload, swt_runner_features(product->runner), &device.info, NULL, &error);
    g_assert_no_error(error);
    swt_runner_attach(product->runner, &device, programs, product->plan, &error);
    g_assert_no_error(error);
    product->config = swt_config_copy(swt_plan_space(product->plan), swt_plan_default(product->plan));
}

bool run_product(Product *product, GError **error)
{
    double ms, relative_error;
    return swt_runner_configure(product->runner, product->config, error) &&
           swt_runner_run(product->runner, &ms, error) &&
           swt_runner_verify(product->runner, &relative_error, error);
}

void set_parameters(Product *product, const char *text)
{
    g_assert_true(swt_config_parse(swt_plan_space(product->plan), text, product->config, NULL));
}

bool suits_device(const char *method)
{
    bool is_dense = g_str_equal(method, "dense");
    if (is_simulated)
        device.info.is_processor = is_dense;
    bool needs_gpu = g_str_equal(method, "sorted") || g_str_equal(method, "hashed");
    bool suits = device.info.is_processor ? !needs_gpu : !is_dense;
    if (!suits)
        g_test_skip("the method is for another kind of device");
    return suits;
}

void open_device(void)
{
    g_autoptr(GArray) devices = swt_device_survey(NULL);
    g_assert_cmpuint(devices->len, >, 0);
    SwtDeviceInfo *info = &g_array_index(devices, SwtDeviceInfo, 0);
    for (guint index = 1; index < devices->len && info->is_processor; index++)
        info++;
    g_assert_true(swt_device_open(&device, info, NULL));
    is_simulated = strstr(device.info.name, "Oclgrind");
    programs = swt_programs_new(&device, NULL);
}

void add_methods(const char *name, GTestDataFunc test)
{
    const char *methods[] = {"binned", "sorted", "hashed", "merge", "dense", "tiled"};
    for (size_t index = 0; index < G_N_ELEMENTS(methods); index++) {
        g_autofree char *path = g_strdup_printf("/spgemm/%s/%s", name, methods[index]);
        g_test_add_data_func(path, methods[index], test);
    }
}
