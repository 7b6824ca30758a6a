/* The kernels against the reference, and the reference against steps worked out by hand. */
#include "kernels/logreg/auc.h"
#include "kernels/logreg/logreg.h"
#include "tests/support/command.h"
#include "tests/support/workload.h"

#include <math.h>

/* The label follows the first and the last feature, with noise. */
static void write_rows(unsigned rows, unsigned features)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(rows);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned feature = 0; feature < features; feature++)
        g_string_append_printf(text, "x%u,", feature);
    g_string_append(text, "y\n");
    for (unsigned row = 0; row < rows; row++) {
        int score = g_rand_int_range(random, -50, 50);
        for (unsigned feature = 0; feature < features; feature++) {
            int value = g_rand_int_range(random, -99, 100);
            score += feature == 0 || feature + 1 == features ? value : 0;
            g_string_append_printf(text, "%d,", value);
        }
        g_string_append_printf(text, "%d\n", score > 0);
    }
    test_write("rows.csv", "%s", text->str);
}

static const SwtLogregTraining *fetch(const TestJob *job, const SwtLogregProgress **history)
{
    return swt_logreg_fetch(swt_runner_host(job->runner), swt_runner_state(job->runner), history);
}

/* The scaled rows are 0 and 1. From zero weights the errors are 1/2 and -1/2. */
static void test_steps_by_hand(void)
{
    test_write("rows.csv", "x,y\n10,0\n30,1\n");
    const SwtLogregProgress *history = NULL;
    g_auto(TestJob) full = test_job_open(&swt_logreg_workload, "rows.csv",
                                         "iterations=1 rate=2 batch=all precision=fp64", false);
    test_job_run(&full, "");
    const double *weights = fetch(&full, &history)->model.weights;
    g_assert_cmpfloat_with_epsilon(weights[0], 0.5, 1e-15);
    g_assert_cmpfloat_with_epsilon(weights[1], 0, 1e-15);
    g_assert_cmpfloat_with_epsilon(history->log_loss, (log(2) + log(1 + exp(-0.5))) / 2, 1e-15);
    g_assert_cmpfloat_with_epsilon(history->mse, (0.25 + pow(1 + exp(0.5), -2)) / 2, 1e-15);

    g_auto(TestJob) single = test_job_open(&swt_logreg_workload, "rows.csv",
                                           "iterations=1 rate=2 batch=1 shuffle=false precision=fp64", false);
    test_job_run(&single, "");
    weights = fetch(&single, &history)->model.weights;
    g_assert_cmpfloat_with_epsilon(weights[0], 2 / (1 + exp(-1)), 1e-15);
    g_assert_cmpfloat_with_epsilon(weights[1], 2 / (1 + exp(-1)) - 1, 1e-15);
}

static void test_configurations(void)
{
    static const struct {
        unsigned rows, features;
        const char *settings;
        bool as_gpu;
        const char *changes[4];
    } cases[] = {
        {1003, 5, "batch=all", false, {"", "GROUPS=4", "SCHEME=features,GROUPS=2,LAUNCHES=split"}},
        {1003,
         1,
         "batch=37 holdout=10%",
         false,
         {"", "GROUPS=4,VECTOR=4", "GROUPS=8,GROUP_SIZE=4,LAUNCHES=chained"}},
        {301, 70, "batch=1 rate=0.1", false, {""}},
        {1003,
         5,
         "batch=all rate=300 precision=fp64",
         true,
         {"GROUP_SIZE=64,VECTOR=2,GROUPS=4,LAUNCHES=fused"}},
        {200, 130, "batch=64", true, {"GROUP_SIZE=128,TEAM_SIZE=64,GROUPS=2,LAUNCHES=split"}},
        {30, 5000, "batch=all", false, {""}},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        write_rows(cases[index].rows, cases[index].features);
        g_autofree char *settings = g_strconcat("iterations=4 ", cases[index].settings, NULL);
        g_auto(TestJob) job = test_job_open(&swt_logreg_workload, "rows.csv", settings, cases[index].as_gpu);
        for (const char *const *changes = cases[index].changes; *changes; changes++)
            test_job_run(&job, *changes);
    }
}

/* The batch size, the rate and the seed are no part of the program, so this builds once. */
static void test_any_batch(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 40; round++) {
        int rows = g_rand_int_range(random, 20, 700);
        write_rows(rows, 1);
        g_autofree char *settings =
            g_strdup_printf("iterations=%d batch=%d seed=%d%s", g_rand_int_range(random, 1, 6),
                            g_rand_int_range(random, 4, rows), round, round % 2 ? " rate=0.7" : "");
        g_auto(TestJob) job = test_job_open(&swt_logreg_workload, "rows.csv", settings, false);
        test_job_run(&job, round % 4 < 2 ? "SCHEME=rows" : "SCHEME=rows,GROUPS=4,VECTOR=4");
    }
}

/* Half a million steps, over several launches. */
static void test_small_steps_keep_their_digits(void)
{
    write_rows(5000, 70);
    g_auto(TestJob) job =
        test_job_open(&swt_logreg_workload, "rows.csv", "iterations=100 batch=1 rate=0.001", false);
    test_job_run(&job, "");
    double error = 1;
    g_assert_true(swt_runner_verify(job.runner, &error, NULL));
    g_assert_cmpfloat(error, <, 1e-6);
}

static void test_verify_notices_no_result(void)
{
    write_rows(1003, 5);
    g_auto(TestJob) job = test_job_open(&swt_logreg_workload, "rows.csv", "batch=all", false);
    test_job_assert_reset_spoils(&job, &swt_logreg_workload);
}

/* With a feature for each group but the first, the best model gives each group its own share of class 1,
 * however the features are scaled and mixed. Two more columns repeat others, and a last row, which the model
 * gets right at no cost, lies far out. */
static void test_reaches_least_loss(void)
{
    enum { GROUPS = 4 };
    static const struct {
        bool as_gpu;
        const char *changes;
    } configurations[] = {{false, ""}, {false, "GROUPS=4"}, {true, "GROUP_SIZE=64,GROUPS=2,LAUNCHES=split"}};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (size_t round = 0; round < 12; round++) {
        g_autoptr(GString) text = g_string_new("a,b,c,again,constant,y\n");
        int size = g_rand_int_range(random, 10, 3000), positives[GROUPS];
        double loss = 0, tiny = pow(10, -g_rand_double_range(random, 0, 4));
        for (int group = 0; group < GROUPS; group++) {
            positives[group] = g_rand_int_range(random, round % 4 ? 1 : 0, round % 4 ? size : 3);
            double share = (double)positives[group] / size;
            loss -= share > 0 ? size * (share * log(share) + (1 - share) * log(1 - share)) : 0;
            for (int row = 0; row < size; row++)
                g_string_append_printf(text, "%d,%.17g,%d,%d,7,%d\n", group == 1,
                                       (group == 1) + tiny * (group == 2), group == 3, group == 1,
                                       row < positives[group]);
        }
        g_string_append_printf(text, "0,0,%g,0,7,%d\n", pow(10, 4 + round / 2.0),
                               positives[3] > positives[0]);
        test_write("rows.csv", "%s", text->str);
        g_auto(TestJob) job =
            test_job_open(&swt_logreg_workload, "rows.csv", "", configurations[round % 3].as_gpu);
        test_job_run(&job, configurations[round % 3].changes);
        const SwtLogregProgress *history = NULL;
        const SwtLogregTraining *training = fetch(&job, &history);
        double found =
            swt_logreg_score(training->model.weights, &training->table, NULL, training->rows).log_loss;
        g_assert_cmpfloat(found - loss / training->rows, <, 1e-5);
        g_assert_cmpuint(training->iterations, <, 100);
    }
}

/* At the minimum the weighted errors balance the penalty, in the file's own units. */
static void test_balances_penalty(void)
{
    enum { ROWS = 2501, WIDTH = 3, MOST_CLASSES = 5 };
    static const struct {
        int classes;
        bool as_gpu;
        const char *changes;
    } cases[] = {{2, false, ""},
                 {2, false, "GROUPS=4"},
                 {2, true, "GROUP_SIZE=64,GROUPS=2,LAUNCHES=split"},
                 {3, false, ""},
                 {MOST_CLASSES, true, "GROUP_SIZE=32,VECTOR=2"}};
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        int classes = cases[index].classes, outputs = swt_logreg_outputs(classes), labels[ROWS];
        double x[ROWS][WIDTH], l2 = g_rand_double_range(random, 1, 50),
                               heavy = g_rand_double_range(random, 0.1, 9);
        g_autoptr(GString) text = g_string_new("a,b,y\n");
        for (int row = 0; row < ROWS; row++) {
            labels[row] = g_rand_int_range(random, 0, classes + 1) % classes;
            x[row][0] = 10 * labels[row] + g_rand_int_range(random, 5, 40);
            x[row][1] = (g_rand_int_range(random, -9, 9) - labels[row]) / 64.0;
            x[row][2] = 1;
            g_string_append_printf(text, "%g,%.9g,%d\n", x[row][0], x[row][1], labels[row]);
        }
        test_write("rows.csv", "%s", text->str);
        g_autofree char *settings = g_strdup_printf("l2=%.17g class-weights=1:%.17g", l2, heavy);
        g_auto(TestJob) job = test_job_open(&swt_logreg_workload, "rows.csv", settings, cases[index].as_gpu);
        test_job_run(&job, cases[index].changes);
        const SwtLogregProgress *history = NULL;
        double weights[MOST_CLASSES][WIDTH] = {0}, slopes[MOST_CLASSES][WIDTH] = {0};
        for (int output = 0; output < outputs; output++)
            swt_logreg_unscale(&fetch(&job, &history)->model, output, weights[classes - outputs + output]);
        for (int row = 0; row < ROWS; row++) {
            double odds[MOST_CLASSES], total = 0;
            for (int label = 0; label < classes; label++)
                total += odds[label] = exp(swt_logreg_log_odds(weights[label], x[row], WIDTH - 1));
            for (int label = 0; label < classes; label++)
                for (int column = 0; column < WIDTH; column++)
                    slopes[label][column] += (labels[row] == 1 ? heavy : 1) *
                                             (odds[label] / total - (label == labels[row])) * x[row][column];
        }
        for (int label = classes - outputs; label < classes; label++)
            for (int column = 0; column < WIDTH; column++)
                g_assert_cmpfloat_with_epsilon(slopes[label][column],
                                               column < 2 ? -l2 * weights[label][column] : 0,
                                               ROWS * (column ? 2e-5 : 1e-3));
        test_job_assert_reset_spoils(&job, &swt_logreg_workload);
    }
}

static void test_auc_counts_pairs(void)
{
    enum { ROWS = 200 };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    double values[ROWS], wins = 0, pairs = 0;
    uint8_t labels[ROWS];
    for (int row = 0; row < ROWS; row++) {
        labels[row] = g_rand_boolean(random);
        values[row] = (g_rand_int_range(random, -9, 9) + 3 * labels[row]) / 7.0;
    }
    for (int one = 0; one < ROWS; one++) {
        for (int zero = 0; zero < ROWS; zero++) {
            pairs += labels[one] > labels[zero];
            wins += (labels[one] > labels[zero]) *
                    (values[one] == values[zero] ? 0.5 : values[one] > values[zero]);
        }
    }
    SwtLogregTable table = {.rows = ROWS, .features = 1, .classes = 2, .values = values, .labels = labels};
    g_assert_cmpfloat_with_epsilon(swt_logreg_auc((double[]){900, 0}, &table, NULL, ROWS), wins / pairs,
                                   1e-12);
    g_assert_true(isnan(swt_logreg_auc((double[]){1, 0}, &table, NULL, 1)));
}

static void test_separable_rows_end(void)
{
    write_rows(30, 500);
    g_auto(TestJob) job = test_job_open(&swt_logreg_workload, "rows.csv", "", false);
    test_job_run(&job, "");
    const SwtLogregProgress *history = NULL;
    size_t iterations = fetch(&job, &history)->iterations;
    g_assert_cmpuint(iterations, <, 50);
    g_assert_cmpfloat(history[iterations - 1].log_loss, <, 1e-5);
    test_job_assert_reset_spoils(&job, &swt_logreg_workload);
}

static void test_defaults(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 1000; round++) {
        SwtInputFeature items[] = {
            {"features",
             floor(pow(SWT_LOGREG_MAX_FEATURES + 1, round % 50 ? g_rand_double(random) : 0.99999))},
            {"batch_rows", floor(pow(1e7, g_rand_double(random)))},
            {"value_bytes", g_rand_boolean(random) ? 4 : 8},
            {"is_full_batch", g_rand_boolean(random)},
            {"classes", round % 4 ? 2 : 5},
        };
        g_autoptr(GArray) features = g_array_new(false, false, sizeof *items);
        test_defaults_are_valid(&swt_logreg_workload,
                                g_array_append_vals(features, items, G_N_ELEMENTS(items)));
    }
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/logreg/steps-by-hand", test_steps_by_hand);
    test_add("/logreg/configurations", test_configurations);
    test_add("/logreg/any-batch", test_any_batch);
    test_add("/logreg/small-steps-keep-their-digits", test_small_steps_keep_their_digits);
    test_add("/logreg/verify-notices-no-result", test_verify_notices_no_result);
    test_add("/logreg/reaches-least-loss", test_reaches_least_loss);
    test_add("/logreg/balances-penalty", test_balances_penalty);
    test_add("/logreg/auc-counts-pairs", test_auc_counts_pairs);
    test_add("/logreg/separable-rows-end", test_separable_rows_end);
    test_add("/logreg/defaults", test_defaults);
    return g_test_run();
}
