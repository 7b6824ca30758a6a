/* Random configurations on random matrices, against the plain reference. `-m thorough` tries many more. */
#include "problem/space/config.h"
#include "tests/spgemm/fixture.h"
#include "tests/spgemm/random_matrix.h"

#include <math.h>

static bool has_method(const SwtWorkloadParameter *parameter, const char *method)
{
    return parameter->when && strstr(parameter->when, method);
}

/* Draws the method's parameters. PoCL compiles for each group size and macro, so those come from
 * `build_seed`, which several products share. */
static void draw_config(Product *product, const char *method, guint32 build_seed, GRand *random)
{
    SwtSpace *space = swt_plan_space(product->plan);
    g_autoptr(GRand) build_random = g_rand_new_with_seed(build_seed);
    g_autofree char *choice = g_strconcat("method=", method, NULL);
    const char *const macros[] = {"inline_ptx",  "batch_size", "merge_interleaves",   "dense_ranks",
                                  "tile_width",  "row_items",  "matrix_instructions", "team_size",
                                  "table_slots", NULL};
    for (int pass = 0; pass < 2; pass++) {
        do {
            set_parameters(product, choice);
            for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
                const SwtWorkloadParameter *declared = &product->workload.parameters[index];
                bool rebuilds =
                    declared->sets_group_size || declared->is_flag || g_strv_contains(macros, declared->name);
                if (has_method(declared, method) && (pass == 0 || !rebuilds))
                    product->config[index] =
                        g_rand_int_range(pass ? random : build_random, 0,
                                         (gint32)swt_space_parameters(space)[index].value_count);
            }
        } while (swt_space_broken_condition(space, product->config));
    }
}

static uint32_t draw_side(GRand *random, uint32_t most)
{
    return (uint32_t)exp(g_rand_double(random) * log(most));
}

static void check_random_product(const char *method, guint32 build_seed, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    bool is_square = g_rand_int_range(random, 0, 4) == 0, is_merged = g_str_equal(method, "merge"),
         is_short = g_str_equal(method, "sorted") || g_str_equal(method, "hashed");
    uint32_t most = is_simulated ? 40 : 500, rows = draw_side(random, most);
    uint32_t inner = is_square ? rows : draw_side(random, most),
             width = draw_side(random, is_simulated ? 300000 : 2000000);
    SwtSparseMatrix *a = random_matrix(
        random, rows, inner, is_merged ? 2 + build_seed % 2 * 2 : draw_side(random, is_short ? 16 : most));
    SwtSparseMatrix *b =
        is_square ? a : random_matrix(random, inner, width, draw_side(random, is_short ? 16 : 6 * most));
    const char *settings[] = {build_seed % 3 == 2 ? "precision=single" : "precision=double",
                              g_rand_boolean(random) ? "prepared=yes" : "prepared=no", NULL};
    g_auto(Product) product = {0};
    open_product(&product, a, b, settings);
    draw_config(&product, method, build_seed, random);
    g_autoptr(GError) error = NULL;
    g_autofree char *text = swt_config_text(swt_plan_space(product.plan), product.config);
    /* A GPU may lack the registers for a large group. */
    if (!run_product(&product, &error) &&
        (device.info.is_processor || is_simulated || error->code != SWT_STATUS_OVER_LIMIT))
        g_error("seed %u, %s, %s: %s", seed, settings[0], text, error->message);
}

static void test_random(gconstpointer method)
{
    guint32 builds = g_test_thorough() ? 12 : is_simulated ? 3 : 1, products = is_simulated ? 4 : 40;
    for (guint32 build = 0; build < builds && suits_device(method); build++)
        for (guint32 index = 0; index < products; index++)
            check_random_product(method, build, 1000 * build + index);
}

static void check_product(const char *config, SwtSparseMatrix *a, SwtSparseMatrix *b, uint32_t entries)
{
    g_auto(Product) product = {0};
    g_autoptr(GError) error = NULL;
    open_product(&product, a, b, NULL);
    set_parameters(&product, config);
    run_product(&product, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(swt_spgemm_entries(swt_runner_state(product.runner)), ==, entries);
}

static SwtSparseMatrix *full_matrix(uint32_t rows, uint32_t width, uint32_t step)
{
    SwtSparseMatrix *matrix = swt_matrix_new(rows, width * step, (size_t)rows * width);
    for (uint32_t entry = 0; entry < rows * width; entry++) {
        matrix->offsets[entry / width + 1] = entry + 1;
        matrix->columns[entry] = entry % width * step;
        matrix->values[entry] = entry % 7 - 3.0;
    }
    return matrix;
}

static void test_corners(gconstpointer method)
{
    if (!suits_device(method))
        return;
    g_autofree char *config = g_strconcat("method=", method, NULL);
    const uint32_t shapes[][3] = {{0, 0, 0}, {0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {5, 4, 3}};
    for (size_t index = 0; index < G_N_ELEMENTS(shapes); index++)
        check_product(config, swt_matrix_new(shapes[index][0], shapes[index][1], 0),
                      swt_matrix_new(shapes[index][1], shapes[index][2], 0), 0);
    check_product(config, full_matrix(33, 4, 1), full_matrix(4, 65, 1), 33 * 65);
    check_product(config, full_matrix(2, 2, 1), full_matrix(2, 203, 1), 2 * 203);

    /* An infinity reaches only the entries whose sums hold it. */
    SwtSparseMatrix *a = full_matrix(3, 4, 1), *b = full_matrix(4, 3, 2);
    a->values[0] = INFINITY;
    b->values[5] = NAN;
    check_product(config, a, b, 9);
}

#define LITTLE_MEMORY "method=binned,group_size=32,item_bytes=24"

/* Rows that overflow local memory: by their span, by their values, and by both. */
static void test_wide_rows(gconstpointer config)
{
    suits_device("binned");
    check_product(config, full_matrix(1, 2, 1), full_matrix(2, 300, 97), 300);
    check_product(config, full_matrix(2, 3, 1), full_matrix(3, 300, 1), 600);
    check_product(config, full_matrix(1, 40, 1), full_matrix(40, 70, 1009), 70);
    check_product(config, full_matrix(5, 2, 1), full_matrix(2, 7, 100003), 35);

    /* Windows of which the first overflow, and most others are empty. */
    SwtSparseMatrix *crowded = full_matrix(1, 200, 33);
    crowded->width = 1 << 22;
    crowded->columns[199] = crowded->width - 1;
    check_product(config, full_matrix(1, 1, 1), crowded, 200);
}

/* Rows for each size of team, whose products fall on few columns or on many. */
static void test_short_rows(gconstpointer config)
{
    if (!suits_device("sorted"))
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t width = 1; width < 1 << 21; width *= 17) {
        g_auto(Product) product = {0};
        g_autoptr(GError) error = NULL;
        SwtSparseMatrix *a = random_matrix(random, 24, 60, 22);
        open_product(&product, a, random_matrix(random, 60, width, 23), NULL);
        set_parameters(&product, config);
        run_product(&product, &error);
        g_assert_no_error(error);
    }
}

static void (*plain_launch)(SwtHost *host, cl_kernel kernel, SwtRange range,
                            const SwtKernelArgument *arguments);
static int launches;

static void count_launch(SwtHost *host, cl_kernel kernel, SwtRange range, const SwtKernelArgument *arguments)
{
    launches++;
    plain_launch(host, kernel, range, arguments);
}

/* A's rows all meet three equal rows of B with 20 entries, but the first meets one of `odd_length`. It has
 * fewer products than the others, so the estimate of the longest row does not see it. */
static int launches_of_hashed(const char *config, uint32_t odd_length)
{
    enum { ROWS = 260, LENGTH = 20 };
    SwtSparseMatrix *a = full_matrix(ROWS, 3, 1), *b = swt_matrix_new(6, 1000, 3 * LENGTH + odd_length);
    a->width = 6;
    for (uint32_t entry = 0; entry < 3; entry++)
        a->columns[entry] += 3;
    for (uint32_t row = 0; row < 6; row++) {
        uint32_t start = b->offsets[row], length = row < 3 ? LENGTH : row == 3 ? odd_length : 0;
        b->offsets[row + 1] = start + length;
        for (uint32_t entry = 0; entry < length; entry++) {
            b->columns[start + entry] = 16 * entry;
            b->values[start + entry] = row + entry;
        }
    }
    g_auto(Product) product = {0};
    g_autoptr(GError) error = NULL;
    open_product(&product, a, b, NULL);
    g_assert_cmpint(swt_plan_value(product.plan, NULL, "longest_row_estimate")->integer, ==, 23);
    set_parameters(&product, config);
    g_assert_null(swt_space_broken_condition(swt_plan_space(product.plan), product.config));
    SwtHost *host = swt_runner_host(product.runner);
    plain_launch = host->launch;
    host->launch = count_launch;
    launches = 0;
    run_product(&product, &error);
    g_assert_no_error(error);
    return launches;
}

/* One launch does all, unless a row is too long for its table or for its team's registers. */
static void test_misjudged_rows(void)
{
    if (!suits_device("hashed"))
        return;
    g_assert_cmpint(launches_of_hashed("method=hashed,team_size=4,table_slots=32", 32), ==, 1);
    g_assert_cmpint(launches_of_hashed("method=hashed,team_size=4,table_slots=32", 33), >, 1);
    g_assert_cmpint(launches_of_hashed("method=hashed,team_size=2,table_slots=64,hashed_group_size=32", 33),
                    >, 1);
}

/* Pairs of columns that straddle two blocks, in rows that are counted in several windows and filled in one.
 */
static void test_straddled_blocks(void)
{
    for (uint32_t pairs = 16; pairs <= 32; pairs++) {
        SwtSparseMatrix *b = full_matrix(8, 2 * pairs, 16 * 1237);
        for (uint32_t entry = 0; entry < swt_matrix_entries(b); entry++)
            b->columns[entry] = entry / 2 % pairs * 32 * 1237 + 31 + entry % 2;
        check_product(LITTLE_MEMORY ",window_length=1024", full_matrix(1, 8, 1), b, 2 * pairs);
    }
}

/* More than a slice of B's rows, and rows of C that are staged whole and in rounds. */
static void test_interleaving(void)
{
    const char *config = "method=merge,merge_interleaves=1";
    suits_device("merge");
    check_product(config, full_matrix(70, 4, 11), full_matrix(44, 9, 1), 70 * 9);
    check_product(config, full_matrix(140, 4, 11), full_matrix(44, 45, 2), 140 * 45);
}

static void test_dense_ranks(void)
{
    if (suits_device("dense"))
        check_product("method=dense,dense_ranks=1", full_matrix(9, 5, 1), full_matrix(5, 40, 31), 9 * 40);
}

/* Rows of every depth, side by side in one group: row n spans 32^n columns or all. */
static void test_deep_trees(void)
{
    enum { ROWS = 7 };
    SwtSparseMatrix *a = swt_matrix_new(ROWS, ROWS, ROWS), *b = full_matrix(ROWS, 3, 1);
    b->width = 1 << 26;
    for (uint32_t row = 0; row < ROWS; row++) {
        a->offsets[row + 1] = row + 1;
        a->columns[row] = row;
        a->values[row] = row + 1;
        b->columns[3 * row + 2] = MIN(2 + (1u << 5 * row), b->width - 1);
    }
    check_product("method=binned", a, b, 3 * ROWS);
}

/* The guess of C's size holds for even rows, and fails when A only meets B's one long row. */
static void test_guesses(void)
{
    check_product("method=binned,guesses_size=1", full_matrix(5, 3, 1), full_matrix(3, 9, 1), 45);
    SwtSparseMatrix *a = full_matrix(5, 1, 8), *b = swt_matrix_new(8, 9, 9);
    for (uint32_t index = 0; index < 9; index++) {
        b->offsets[index] = index ? 9 : 0;
        b->columns[index] = index;
        b->values[index] = index;
    }
    check_product("method=binned,guesses_size=1", a, b, 45);
}

/* A prepared operand keeps nothing of a product, and so serves the next. */
static void test_reused_operand(void)
{
    g_auto(Product) product = {0};
    double relative_error;
    open_product(&product, full_matrix(9, 3, 1), full_matrix(3, 5, 40),
                 (const char *[]){"prepared=yes", NULL});
    set_parameters(&product, "method=binned");
    g_assert_true(run_product(&product, NULL));
    SwtSpgemm *job = swt_runner_state(product.runner);
    swt_device_matrix_release(swt_runner_host(product.runner), &job->c);
    swt_spgemm_run(swt_runner_host(product.runner), job);
    g_assert_true(swt_runner_verify(product.runner, &relative_error, NULL));
}

static void test_many_rows(void)
{
    check_product("method=merge", full_matrix(300000, 2, 1), full_matrix(2, 2, 1), 600000);
    check_product("method=binned", full_matrix(300000, 2, 1), full_matrix(2, 2, 1), 600000);
    check_product("method=binned", full_matrix(40, 1, 1), full_matrix(1, 70000, 1), 40 * 70000);
}

/* 66000^2 entries wrap round to a small number in 32 bits. */
static void test_too_many_entries(gconstpointer config)
{
    g_auto(Product) product = {0};
    g_autoptr(GError) error = NULL;
    open_product(&product, full_matrix(66000, 1, 1), full_matrix(1, 66000, 1), NULL);
    set_parameters(&product, config);
    g_assert_false(run_product(&product, &error));
    g_assert_error(error, SWT_TRIAL_ERROR, SWT_STATUS_OVER_LIMIT);
    g_assert_nonnull(strstr(error->message, "more than 2147483647 entries"));
}

/* Short rows are merged if neighbours meet neighbours, and else sorted; but hashed if they are few, on
 * NVIDIA. */
static void test_gpu_defaults(void)
{
    static const struct {
        uint32_t rows, step;
        int nvidia_major;
        const char *method;
    } cases[] = {
        {20000, 1, 0, "merge"}, {20000, 1009, 0, "sorted"}, {20000, 1, 9, "hashed"}, {200000, 1, 9, "merge"}};
    SwtDeviceInfo real = device.info;
    device.info.is_processor = false;
    device.info.compute_units = 40;
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        uint32_t quarter = cases[index].rows / 4;
        SwtSparseMatrix *a = full_matrix(cases[index].rows, 4, quarter);
        for (uint32_t entry = 0; entry < swt_matrix_entries(a); entry++)
            a->columns[entry] += entry / 4 * cases[index].step % (quarter - 1);
        device.info.nvidia_major = cases[index].nvidia_major;
        g_auto(Product) product = {0};
        open_product(&product, a, a, NULL);
        g_assert_cmpstr(swt_plan_value(product.plan, product.config, "method")->text, ==,
                        cases[index].method);
    }
    device.info = real;
}

static void test_too_little_memory(gconstpointer method)
{
    if (!suits_device(method))
        return;
    g_auto(Product) product = {0};
    g_autoptr(GError) error = NULL;
    g_autofree char *config = g_strconcat("method=", method, NULL);
    open_product(&product, full_matrix(400, 2, 1), full_matrix(2, 400, 1), NULL);
    set_parameters(&product, config);
    uint64_t real_limit = device.info.max_buffer_bytes;
    device.info.max_buffer_bytes = 1 << 20;
    g_assert_false(run_product(&product, &error));
    g_assert_error(error, SWT_TRIAL_ERROR, SWT_STATUS_OVER_LIMIT);
    device.info.max_buffer_bytes = real_limit;
    g_assert_true(run_product(&product, NULL));
}

static void test_wrong_results(void)
{
    g_auto(Product) product = {0};
    open_product(&product, full_matrix(3, 4, 1), full_matrix(4, 3, 1), NULL);
    const SwtSpgemm *job = swt_runner_state(product.runner);
    SwtHost *host = swt_runner_host(product.runner);
    for (int part = 0; part < 3; part++) {
        g_autoptr(GError) error = NULL;
        double relative_error;
        g_assert_true(run_product(&product, NULL));
        host->fill(host, (cl_mem[]){job->c.offsets, job->c.columns, job->c.values}[part], 11, 1, 0x7f);
        g_assert_false(swt_runner_verify(product.runner, &relative_error, &error));
        g_assert_error(error, SWT_TRIAL_ERROR, SWT_STATUS_WRONG_RESULT);
    }
}

/* Runs this program's other tests in the simulator, which reports races and overruns. */
static void test_oclgrind(gconstpointer program)
{
    g_autofree char *oclgrind = g_find_program_in_path("oclgrind"), *messages = NULL, *output = NULL;
#ifdef __SANITIZE_ADDRESS__
    g_clear_pointer(&oclgrind, g_free);
#endif
    if (!oclgrind) {
        g_test_skip("needs Oclgrind, and a build without AddressSanitizer");
        return;
    }
    const char *words[] = {oclgrind,           "--data-races", "--max-wgsize", "64",
                           "--local-mem-size", "49152",        program,        NULL};
    int status;
    g_assert_true(g_spawn_sync(NULL, (char **)words, NULL, 0, NULL, NULL, &output, &messages, &status, NULL));
    if (!g_regex_match_simple("^(\\d+ warnings? generated.\n)*$", messages, 0, 0))
        g_error("%s", messages);
    g_assert_cmpint(status, ==, 0);
    g_assert_nonnull(strstr(output, "/spgemm/random/tiled"));
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    open_device();
    add_methods("random", test_random);
    add_methods("corners", test_corners);
    g_test_add_data_func("/spgemm/wide-rows/windows", LITTLE_MEMORY ",window_length=0", test_wide_rows);
    g_test_add_data_func("/spgemm/wide-rows/in-place", LITTLE_MEMORY ",window_length=1024", test_wide_rows);
    g_test_add_data_func("/spgemm/short-rows/among-others", "method=binned,group_size=64", test_short_rows);
    g_test_add_data_func("/spgemm/short-rows/alone", "method=sorted,sorted_group_size=64", test_short_rows);
    g_test_add_func("/spgemm/misjudged-rows", test_misjudged_rows);
    g_test_add_func("/spgemm/interleaving", test_interleaving);
    g_test_add_func("/spgemm/guesses", test_guesses);
    g_test_add_func("/spgemm/reused-operand", test_reused_operand);
    g_test_add_func("/spgemm/dense-ranks", test_dense_ranks);
    if (!is_simulated) {
        g_test_add_func("/spgemm/many-rows", test_many_rows);
        g_test_add_func("/spgemm/straddled-blocks", test_straddled_blocks);
        g_test_add_func("/spgemm/deep-trees", test_deep_trees);
        g_test_add_data_func("/spgemm/too-many-entries/merge", "method=merge", test_too_many_entries);
        g_test_add_data_func("/spgemm/too-many-entries/binned", "method=binned", test_too_many_entries);
        g_test_add_func("/spgemm/gpu-defaults", test_gpu_defaults);
        add_methods("too-little-memory", test_too_little_memory);
        g_test_add_func("/spgemm/wrong-results", test_wrong_results);
        g_test_add_data_func("/spgemm/oclgrind", words[0], test_oclgrind);
    }
    return g_test_run();
}
