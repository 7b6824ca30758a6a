/* Problems with commands, through the command line. */
#include "backend/command/trials.h"
#include "tests/support/command.h"

#include <math.h>

static void write_problem(const char *parameters, const char *commands)
{
    test_write("p.json",
               "{\"ConfigurationSpace\": {\"TuningParameters\": [%s]}, \"CommandSpecification\": {%s}}",
               parameters, commands);
}

static const cJSON *trial_with(const TestResult *result, const char *value)
{
    SWT_JSON_FOR_EACH(trial, test_item(result->json, "trials"))
        if (g_str_equal(test_text(trial, "config.MODE"), value))
            return trial;
    g_assert_not_reached();
}

static void test_verdicts(void)
{
    test_write("data/in", "5\n");
    test_write("app",
               "cat data/in; echo 6 >data/in; echo ok >out; echo \"process $$ on $1\"; t=9\n"
               "case $MODE$1 in fast?) t=2;; prints2) echo 1;; writes2) echo no >out;; lacks2) rm out;;\n"
               "exits2) s=3;; crashes2) kill -SEGV $$;; hangs2) sleep 100;; esac; echo took $t; touch -cr "
               "app out; exit $s\n");
    write_problem(
        "{\"Name\": \"MODE\", \"Values\": [\"plain\", \"fast\", \"prints\", \"writes\", \"lacks\", \"exits\","
        " \"crashes\", \"hangs\", \"breaks\", \"; exit 1 `exit 1` '\"]}",
        "\"Sources\": \"app\", \"Data\": \"data\", \"Build\": \"test \\\"$MODE\\\" != breaks && cp app b\","
        "\"Run\": [\"sh b 1\", \"sh b 2\"], \"Time\": {\"Pattern\": \"took (.*)\", \"Unit\": \"ms\"}");
    const TestResult *result = test_run(0, "tune p.json --strategy exhaustive --timeout 2 --json");
    static const char *const expected[][2] = {
        {"plain", "ok"},           {"prints", "wrong_result"}, {"writes", "wrong_result"},
        {"lacks", "wrong_result"}, {"exits", "wrong_result"},  {"crashes", "crashed"},
        {"hangs", "timed_out"},    {"breaks", "build_failed"}, {"; exit 1 `exit 1` '", "ok"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(expected); index++)
        g_assert_cmpstr(test_text(trial_with(result, expected[index][0]), "status"), ==, expected[index][1]);
    test_assert_contains(test_text(trial_with(result, "writes"), "reason"),
                         "on input 2, out has 'no' for 'ok'");
    g_assert_cmpstr(test_text(result->json, "best.config.MODE"), ==, "fast");
    g_assert_cmpfloat(test_number(result->json, "best.time_ms"), ==, 4);
    g_assert_cmpfloat(test_number(result->json, "default_time_ms"), ==, 18);
    g_assert_false(g_file_test("out", G_FILE_TEST_EXISTS));
    g_assert_cmpstr(test_run_words(0, g_strsplit("cat data/in", " ", -1))->output, ==, "5\n");
    g_assert_cmpstr(test_text(test_run(0, "best p.json --json")->json, "best.0.config.MODE"), ==, "fast");
    test_run(0, "report --output report.html");

    g_assert_cmpfloat(test_number(test_run(0, "tune p.json --budget 2 --timeout 2 --json")->json, "measured"),
                      ==, 0);
    test_write("data/in", "7\n");
    g_assert_cmpfloat(test_number(test_run(0, "tune p.json --budget 1 --json")->json, "reused"), ==, 0);
}

/* Each run prints another time, so equal times mean that there was no second run. */
static void test_same_code(void)
{
    write_problem("{\"Name\": \"MODE\", \"Type\": \"flag\", \"Values\": [\"a1\", \"a2\", \"b1\"]}",
                  "\"Build\": \"echo ${MODE%?} >code\", \"Run\": \"echo result$MODE; echo took $$\","
                  "\"Time\": {\"Pattern\": \"took (.*)\", \"Unit\": \"us\"}");
    g_autoptr(SwtProblem) problem = swt_problem_load("p.json", NULL, NULL);
    g_autofree char *folder = g_canonicalize_filename("scratch", NULL);
    atomic_bool is_cancelled = false;
    SwtCommandTrials *trials =
        swt_command_trials_new((SwtCommandSetup){problem, folder, NAN, 60, NAN, &is_cancelled, false});
    double times[3];
    for (SwtChoice choice = 0; choice < G_N_ELEMENTS(times); choice++) {
        SwtTrial trial = swt_trial_empty();
        g_assert_true(swt_command_try(trials, &choice, false, INFINITY, &trial, NULL));
        g_assert_cmpint(trial.status, ==, SWT_STATUS_OK);
        times[choice] = trial.metrics[SWT_METRIC_TIME];
        swt_trial_clear(&trial);
    }
    swt_command_trials_free(trials);
    g_assert_cmpfloat(times[0], ==, times[1]);
    g_assert_cmpfloat(times[0], !=, times[2]);
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"\"Run\": \"echo took $(date +%s) s\"", "nothing to compare"},
        {"\"Run\": \"cat missing\"", "nothing to compare"},
        {"\"Run\": \"echo 4\", \"Ignore\": \"4\"", "nothing to compare"},
        {"\"Run\": \"./missing\"", "cannot start the program"},
        {"\"Run\": \"echo 4\", \"Build\": \"echo no compiler; false\"", "no compiler"},
        {"\"Run\": \"echo 4\", \"Time\": {\"Pattern\": \"t (.*)\", \"Unit\": \"s\"}", "printed no time"},
        {"\"Run\": \"echo 4\", \"Time\": {\"Pattern\": \"t\", \"Unit\": \"s\"}",
         "Time.Pattern: needs a group"},
        {"\"Run\": \"echo 4\", \"Sources\": \"missing\"", "CommandSpecification.Sources"},
        {"\"Run\": []", "the list is empty"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        write_problem("{\"Name\": \"MODE\", \"Values\": [1, 2]}", cases[index][0]);
        test_assert_contains(test_run(2, "tune p.json")->messages, cases[index][1]);
    }
}

static void test_example(void)
{
    const TestResult *result = test_run(0, "measure '%s' --config BLOCK=16 --json",
                                        test_source_path("examples/command/blocked.json"));
    g_assert_cmpstr(test_text(result->json, "trials.0.status"), ==, "ok");
}

static void test_measure(void)
{
    static const char problem[] = "{\"ConfigurationSpace\": {\"TuningParameters\": [{\"Name\": \"MODE\", "
                                  "\"Values\": [\"5\", \"3\", \"x\"]}]},"
                                  "\"Metrics\": [{\"Name\": \"size\"}], \"CommandSpecification\": {\"Run\": "
                                  "\"echo 1\", \"Measure\": \"sh m\", \"Data\": \"m\"}}";
    test_write("p.json", "%s", problem);
    test_write("m", "echo \"{\\\"size\\\": $MODE}\"");
    const TestResult *result = test_run(0, "tune p.json --objective size --json");
    g_assert_cmpfloat(test_number(result->json, "best.metrics.size"), ==, 3);
    test_assert_contains(test_text(trial_with(result, "x"), "reason"), "prints no JSON object");
}

/* The time is too coarse to vary by itself, and covers only the end of the run. */
static void test_late_timer(void)
{
    test_write("app", "echo 7; sleep 0.4; a=$(date +%%s%%N); sleep 0.3; b=$(date +%%s%%N)\n"
                      "echo took $((MODE + (b - a) / 1000000000)) s\n");
    write_problem("{\"Name\": \"MODE\", \"Values\": [\"5\", \"3\"]}",
                  "\"Sources\": \"app\", \"Run\": \"sh app\"");
    g_autoptr(SwtProblem) problem = swt_problem_load("p.json", NULL, NULL);
    g_autofree char *folder = g_canonicalize_filename("scratch", NULL);
    atomic_bool is_cancelled = false;
    SwtCommandTrials *trials =
        swt_command_trials_new((SwtCommandSetup){problem, folder, NAN, 60, NAN, &is_cancelled, false});
    SwtTrial trial = swt_trial_empty();
    g_assert_true(swt_command_try(trials, &(SwtChoice){1}, true, INFINITY, &trial, NULL));
    g_assert_cmpint(trial.status, ==, SWT_STATUS_OK);
    swt_trial_clear(&trial);
    swt_command_trials_free(trials);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/verdicts", test_verdicts);
    test_add("/same-code", test_same_code);
    test_add("/refusals", test_refusals);
    test_add("/example", test_example);
    test_add("/measure", test_measure);
    test_add("/late-timer", test_late_timer);
    return g_test_run();
}
