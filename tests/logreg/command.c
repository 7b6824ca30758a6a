/* swarmtune run logreg, as users call it. */
#include "tests/support/command.h"

#include <math.h>

/* 1,600 clean modules and then 400 faulty ones, which tend to be larger. One column is constant. */
static void write_modules(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new("lines,release,faulty\n");
    for (int row = 0; row < 2000; row++)
        g_string_append_printf(text, "%d,7,%s\n", g_rand_int_range(random, 0, 100) + (row < 1600 ? 0 : 80),
                               row < 1600 ? "false" : "true");
    test_write("modules.csv", "%s", text->str);
}

static void test_trains_and_scores(void)
{
    write_modules();
    const cJSON *trained =
        test_run(0, "run logreg modules.csv --label Faulty --holdout 25%% --save model.json --verify --json")
            ->json;
    g_assert_cmpfloat(test_number(trained, "rows"), ==, 1500);
    g_assert_cmpfloat(test_number(trained, "weights.0"), >, 5);
    g_assert_cmpfloat(test_number(trained, "weights.1"), ==, 0);
    const cJSON *last =
        cJSON_GetArrayItem(test_item(trained, "history"), (int)test_number(trained, "iterations") - 1);
    g_assert_cmpfloat_with_epsilon(test_number(last, "log_loss"), test_number(trained, "log_loss"), 1e-12);
    g_assert_cmpfloat(test_number(trained, "holdout.accuracy"), >, 0.9);
    g_assert_cmpfloat(test_number(trained, "holdout.true_positives") +
                          test_number(trained, "holdout.false_negatives"),
                      ==, 100);

    const cJSON *scored = test_run(0, "run logreg modules.csv --model model.json --json")->json;
    g_assert_cmpfloat_with_epsilon(
        test_number(scored, "log_loss"),
        0.75 * test_number(trained, "log_loss") + 0.25 * test_number(trained, "holdout.log_loss"), 1e-12);
    test_assert_contains(test_run(0, "run logreg modules.csv --holdout 0.25")->output,
                         "500 held-out rows: log-loss 0.099");
}

/* This text is a model of version 1, which every release must read. */
static void test_scores_new_rows(void)
{
    test_write("model.json",
               "{\"format\": \"swarmtune logistic regression\", \"version\": 1, \"label\": \"y\", "
               "\"positive\": null,"
               " \"bias\": -1, \"features\": ["
               "{\"name\": \"a\", \"weight\": 2, \"minimum\": 10, \"maximum\": 30, \"mean\": 15},"
               "{\"name\": \"b\", \"weight\": 9, \"minimum\": 7, \"maximum\": 7, \"mean\": 7}]}");
    test_write("new.csv", "name;B;A\nfirst;1;20\nsecond;2;50\nthird;3;?\n");
    test_assert_contains(test_run(2, "run logreg new.csv --model model.json")->messages,
                         "line 4, column 'A': the value is missing; --missing mean");
    const char *expected = "probability,class\n0.5,1\n0.952574127,1\n0.377540669,0\n";
    g_assert_cmpstr(test_run(0, "run logreg new.csv --model model.json --missing mean")->output, ==,
                    expected);
    test_run(0, "run logreg new.csv --model model.json --missing mean --output scores.csv");
    g_autofree char *written = NULL;
    g_assert_true(g_file_get_contents("scores.csv", &written, NULL, NULL));
    g_assert_cmpstr(written, ==, expected);

    test_write("few.csv", "a\n1\n");
    test_assert_contains(test_run(2, "run logreg few.csv --model model.json")->messages, "no column 'b'");
    test_write("model.json", "{\"format\": \"swarmtune logistic regression\", \"version\": 1}");
    test_assert_contains(test_run(2, "run logreg new.csv --model model.json")->messages, "a model needs");
}

/* Each size has its own shares of the classes, which the model can give exactly. */
static void test_several_classes(void)
{
    test_write("kinds.csv", "size,kind\n10,ant\n10,ant\n10,bee\n10,=cat\n30,ant\n30,Bee\n30,=cat\n30,=cat\n");
    const cJSON *trained = test_run(0, "run logreg kinds.csv --save model.json --verify --json")->json;
    g_assert_cmpstr(test_text(trained, "classes.1"), ==, "ant");
    g_assert_cmpfloat_with_epsilon(test_number(trained, "log_loss"), 1.5 * G_LN2, 1e-9);
    g_assert_cmpfloat_with_epsilon(test_number(trained, "coefficients.0.0"), G_LN2 / 20, 1e-5);
    g_assert_cmpfloat_with_epsilon(test_number(trained, "auc"), (19.0 / 30 * 2 + 0.5) / 3, 1e-12);
    const cJSON *scored = test_run(0, "run logreg kinds.csv --model model.json --json")->json;
    g_assert_cmpfloat(test_number(scored, "log_loss"), ==, test_number(trained, "log_loss"));
    g_assert_cmpfloat_with_epsilon(test_number(scored, "probabilities.0.1"), 0.5, 1e-4);
    test_write("new.csv", "size\n30\n");
    const char *scores = test_run(0, "run logreg new.csv --model model.json")->output;
    g_assert_true(g_str_has_prefix(scores, "probability_=cat,probability_ant,probability_bee,class\n0."));
    g_assert_true(g_str_has_suffix(scores, ",'=cat\n"));
    test_write("new.csv", "size,kind\n30,dog\n");
    test_assert_contains(test_run(2, "run logreg new.csv --model model.json")->messages, "'dog' is no class");
    test_assert_contains(test_run(2, "run logreg kinds.csv --batch 2")->messages, "3 classes need L-BFGS");

    /* With balanced classes and no use of the size, each is as likely as the others. */
    const cJSON *flat = test_run(0, "run logreg kinds.csv --class-weights balanced --l2 1e15 --json")->json;
    g_assert_cmpfloat_with_epsilon(test_number(flat, "intercept.2"), 0, 1e-5);
    const char *tune = "tune logreg --input kinds.csv --set l2=1 --budget 2 --json";
    g_assert_cmpstr(test_text(test_run(0, "%s", tune)->json, "trials.1.status"), ==, "ok");
    g_assert_cmpstr(test_text(test_run(0, "run logreg kinds.csv --l2 1.0 --json")->json, "source"), ==,
                    "measured");
}

static void test_bad_usage(void)
{
    write_modules();
    static const char *const cases[][2] = {
        {"--batch 0", "batch takes 'all' or a whole number"},
        {"--rate -1", "rate takes a number above 0"},
        {"--rate 0,5", "rate takes a number such as 0.5, not '0,5'"},
        {"--l2 -1", "l2 takes a number from 0"},
        {"--l2 1 --rate 1", "l2 and class-weights need L-BFGS"},
        {"--class-weights true:0", "such as yes:5,no:1"},
        {"--class-weights bad:2", "'bad', which is no class"},
        {"--holdout 20", "such as 20% or 0.2"},
        {"--precision half", "fp32 or fp64"},
        {"--ignore size", "no column 'size'"},
        {"--positive maybe", "2000 rows of class 0 and 0 of class 1"},
        {"--save ./modules.csv", "this command reads that file"},
        {"--model model.json --rate 1", "--rate is for training"},
        {"--output scores.csv", "--output goes with --model"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        test_assert_contains(test_run(2, "run logreg modules.csv %s", cases[index][0])->messages,
                             cases[index][1]);
}

static void test_uses_tuned_settings(void)
{
    write_modules();
    const cJSON *tuned =
        test_run(0, "tune logreg --input modules.csv --set batch=all --budget 2 --json")->json;
    g_assert_cmpstr(test_text(tuned, "trials.1.status"), ==, "ok");
    g_assert_cmpstr(test_text(test_run(0, "run logreg modules.csv --batch all --json")->json, "source"), ==,
                    "measured");
    const char *spelt_out =
        "run logreg modules.csv --batch 2000 --label FAULTY --positive true --iterations 150 --json";
    g_assert_cmpstr(test_text(test_run(0, "%s", spelt_out)->json, "source"), ==, "measured");
    g_assert_cmpstr(test_text(test_run(0, "%s --ignore release", spelt_out)->json, "source"), !=, "measured");
}

/* PoCL says when it builds from source. */
static bool builds_kernels(void)
{
    g_setenv("POCL_DEBUG", "llvm", true);
    const TestResult *result = test_run(0, "run logreg modules.csv --batch all --iterations 2 --verify");
    g_unsetenv("POCL_DEBUG");
    return strstr(result->messages, "all build options");
}

static void test_keeps_programs(void)
{
    write_modules();
    g_autofree char *usual = g_strdup(g_get_user_cache_dir()), *own = g_canonicalize_filename("cache", NULL);
    g_setenv("XDG_CACHE_HOME", own, true);
    g_assert_true(builds_kernels());
    g_assert_false(builds_kernels());
    g_assert_true(g_spawn_command_line_sync("find cache/swarmtune -type f -exec truncate -s 999 {} +", NULL,
                                            NULL, NULL, NULL));
    g_assert_true(builds_kernels());
    g_setenv("XDG_CACHE_HOME", usual, true);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/logreg/command/trains-and-scores", test_trains_and_scores);
    test_add("/logreg/command/scores-new-rows", test_scores_new_rows);
    test_add("/logreg/command/several-classes", test_several_classes);
    test_add("/logreg/command/bad-usage", test_bad_usage);
    test_add("/logreg/command/uses-tuned-settings", test_uses_tuned_settings);
    test_add("/logreg/command/keeps-programs", test_keeps_programs);
    return g_test_run();
}
