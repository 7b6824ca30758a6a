/* Runs that are put together in C, without the command line. */
#include "tests/tune/sample.h"
#include "tune/campaign.h"
#include "tune/sweep.h"
#include "tune/tasks.h"
#include "tune/training.h"

#include <signal.h>

/* A program that uses the engine. */
typedef struct {
    SwtRunSetup setup;
    SwtTuneOptions tuning;
    cJSON *json;
    GError *error;
    GString *events, *notes; /* events as letters, but for progress */
    atomic_bool is_cancelled;
    size_t cancels_after; /* so many trials; 0 for never */
} Caller;

static void keep_note(const char *text, void *data)
{
    g_string_append(data, text);
}

static void keep_event(const SwtSession *session, SwtSessionEvent event, void *data)
{
    Caller *caller = data;
    if (event != SWT_EVENT_PROGRESS)
        g_string_append_c(caller->events, "SPRE"[event]);
    else if (caller->cancels_after && session->measured >= caller->cancels_after)
        caller->is_cancelled = true;
}

static void free_caller(gpointer data)
{
    Caller *caller = data;
    cJSON_Delete(caller->json);
    g_clear_error(&caller->error);
    g_string_free(caller->events, true);
    g_string_free(caller->notes, true);
    g_free(caller);
}

/* It lasts until the test ends. */
static Caller *new_caller(const char *problem)
{
    Caller *caller = g_new(Caller, 1);
    *caller = (Caller){swt_run_setup(problem), SWT_TUNE_DEFAULTS, cJSON_CreateObject(),
                       .events = g_string_new(NULL), .notes = g_string_new(NULL)};
    caller->setup.options.max_workers = 1;
    caller->setup.options.flags = SWT_FLAGS_NONE;
    caller->setup.observer =
        (SwtObserver){{keep_note, caller->notes}, keep_event, caller, .is_cancelled = &caller->is_cancelled};
    caller->tuning.strategy = "exhaustive";
    g_test_queue_destroy(free_caller, caller);
    return caller;
}

static const cJSON *printed(const Caller *caller)
{
    g_autofree char *text = cJSON_PrintUnformatted(caller->json);
    cJSON *json = cJSON_Parse(text);
    g_test_queue_destroy((GDestroyNotify)cJSON_Delete, json);
    return json;
}

static gpointer tune(gpointer data)
{
    Caller *caller = data;
    swt_sessions_run(&caller->setup, swt_tune_task, &caller->tuning, caller->json, &caller->error);
    return NULL;
}

static void test_tunes_from_memory(void)
{
    static const char kernel[] = "__kernel void k(__global float *out, __global const float *in) {\n"
                                 "out[get_global_id(0)] = in[get_global_id(0)] + (V == 1); }\n";
    sample_write((Sample){.values = "[0, 1]", .input = "'FillType': 'BinaryRaw', 'DataSource': 'in.bin'"});
    g_autofree char *document = NULL;
    g_assert_true(g_file_get_contents("p.json", &document, NULL, NULL));
    g_assert_true(remove("p.json") == 0 && remove("k.cl") == 0);
    float numbers[256] = {1, 2, 3};
    g_autoptr(SwtMemoryFiles) memory = swt_memory_files_new();
    g_assert_true(swt_memory_files_add(memory, "p.json", document, strlen(document), NULL) &&
                  swt_memory_files_add(memory, "k.cl", kernel, strlen(kernel), NULL) &&
                  swt_memory_files_add(memory, "in.bin", numbers, sizeof numbers, NULL));
    Caller *caller = new_caller("p.json");
    caller->setup.target.memory = memory;
    tune(caller);
    g_assert_no_error(caller->error);
    g_assert_cmpstr(caller->events->str, ==, "SRE");
    g_assert_cmpfloat(test_number(printed(caller), "best.config.V"), ==, 0);
    g_assert_cmpstr(test_text(printed(caller), "trials.1.status"), ==, "wrong_result");
    g_assert_true(signal(SIGTERM, SIG_DFL) == SIG_DFL);
}

static void test_cancels_one_of_two_threads(void)
{
    sample_write((Sample){.values = "[0, 1]"});
    Caller *whole = new_caller("p.json"), *cancelled = new_caller("p.json");
    cancelled->setup.target.size = "512";
    cancelled->cancels_after = 2;
    GThread *threads[] = {g_thread_new("whole", tune, whole), g_thread_new("cancelled", tune, cancelled)};
    g_thread_join(threads[0]);
    g_thread_join(threads[1]);
    g_assert_no_error(whole->error);
    g_assert_cmpstr(test_text(printed(whole), "input"), ==, "256");
    g_assert_cmpfloat(test_number(printed(whole), "measured"), ==, 2);
    g_assert_error(cancelled->error, SWT_ERROR, SWT_ERROR_INTERRUPTED);
    g_assert_cmpstr(test_text(printed(cancelled), "ending"), ==, "interrupted");

    Caller *later = new_caller("p.json");
    later->setup.target.size = "512";
    tune(later);
    g_assert_no_error(later->error);
    g_assert_cmpfloat(test_number(printed(later), "reused"), ==, 2);
}

static void test_notes_an_input_without_answer(void)
{
    sample_write((Sample){.body = "out[i] = x + (V == 1 && n == 128);"});
    Caller *caller = new_caller("p.json");
    caller->setup.sizes = (const char *[]){"128", "256", NULL};
    SwtMeasureOptions options = {(const char *[]){"V=1", NULL}, .rounds = 1};
    g_assert_false(
        swt_sessions_run(&caller->setup, swt_measure_task, &options, caller->json, &caller->error));
    g_assert_error(caller->error, SWT_ERROR, SWT_ERROR_NO_ANSWER);
    g_assert_cmpstr(caller->events->str, ==, "SRESRE");
    test_assert_contains(caller->notes->str, "no configuration given works");
    g_assert_cmpstr(test_text(printed(caller), "runs.1.trials.0.status"), ==, "ok");
}

static void test_sweeps_trains_and_predicts(void)
{
    sample_write((Sample){.values = "[0, 1]"});
    Caller *caller = new_caller("p.json");
    caller->setup.observer = (SwtObserver){0};
    SwtSweep sweep = {{128}, {512}, .axes = 1, .count = 2, .tuning = caller->tuning};
    g_assert_true(swt_sweep_run(&caller->setup, &sweep, caller->json, NULL));
    g_assert_cmpstr(test_text(printed(caller), "runs.1.input"), ==, "512");
    g_assert_true(swt_train_stored(NULL, NULL, NULL, &(SwtTrainingReport){.json = caller->json}, NULL));
    g_assert_cmpfloat(test_number(printed(caller), "models.0.inputs"), ==, 2);
    g_assert_true(swt_sessions_run(&caller->setup, swt_predict_task, &(size_t){2}, caller->json, NULL));
    g_assert_cmpstr(test_text(printed(caller), "input"), ==, "256");
    g_assert_true(cJSON_IsTrue(test_item(printed(caller), "verified")));
}

static bool fail_first(guint position, cJSON *json, void *data, GError **error)
{
    g_string_append_printf(((Caller *)data)->events, "%s%u ", json ? "tune" : "check", position);
    return !json || position > 0 || swt_fail(error, SWT_ERROR_NO_ANSWER, "nothing works");
}

static void test_campaign_checks_first_and_carries_on(void)
{
    Caller *caller = new_caller(NULL);
    SwtCampaign campaign = {"all", 2, fail_first, caller, caller->setup.observer.notes};
    g_assert_false(swt_campaign_run(&campaign, false, caller->json, NULL));
    g_assert_cmpstr(caller->events->str, ==, "check0 check1 tune0 tune1 ");
    g_assert_cmpstr(test_text(printed(caller), "problems.0.error"), ==, "all: problems[0]: nothing works");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/engine/memory", test_tunes_from_memory);
    test_add("/engine/threads", test_cancels_one_of_two_threads);
    test_add("/engine/inputs", test_notes_an_input_without_answer);
    test_add("/engine/sweep", test_sweeps_trains_and_predicts);
    test_add("/engine/campaign", test_campaign_checks_first_and_carries_on);
    return g_test_run();
}
