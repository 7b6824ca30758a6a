#include "capture/forecast/predict.h"
#include "base/text_table.h"
#include "capture/compiler/record.h"
#include "cli/builds.h"
#include "cli/prediction.h"
#include "cli/sessions.h"
#include "cli/trials.h"
#include "db/query.h"
#include "problem/space/config.h"
#include "tune/tasks.h"

static void print_basis(const SwtSession *session, const SwtAdvice *advice)
{
    const SwtSuggestion *first = swt_advice_at(advice, 0);
    if (advice->source == SWT_DEFAULT)
        puts(advice->model ? "  Nothing that was tuned is known to be right for such an input."
                           : "  Nothing is stored for this kernel: tune it first.");
    if (advice->source == SWT_PREDICTED)
        printf("  From %zu input%s%s%s; the nearest is %s.%s\n", advice->model->input_count,
               advice->model->input_count == 1 ? "" : "s", advice->lender ? " on another device, " : "",
               advice->lender ?: "", advice->nearest->label,
               advice->is_far ? " This one is far from all that is known." : "");
    if (swt_advice_is_verified(session))
        printf("  Verified on this input: %s ms.\n", swt_time_text(first->time_ms).text);
    else if (isfinite(first->time_ms))
        printf(
            "  Timed on this input (%s ms), but not verified: nothing that it can be compared with agrees.\n",
            swt_time_text(first->time_ms).text);
    else
        puts("  Not verified on this input: --check 3 verifies and times the first three.");
}

static void print_advice(const SwtSession *session)
{
    const SwtAdvice *advice = &session->advice;
    const SwtProblem *problem = session->problem;
    printf("%s (%s) on %s: %s\n", problem->name, problem->input_label, session->device.name,
           swt_origin_names[advice->source]);
    print_basis(session, advice);
    puts("\n  confidence  config");
    for (guint place = 0; place < advice->suggestions->len; place++) {
        g_autofree char *text = swt_config_text(problem->space, swt_advice_at(advice, place)->config);
        printf("  %10.2f  %s\n", swt_advice_at(advice, place)->confidence, text);
    }
    swt_launch_print(session, swt_advice_at(advice, 0)->config);
    if (session->entries->len == 0)
        return;
    g_autofree char *failures = swt_session_failures(session);
    puts("");
    swt_entries_print(session, session->entries);
    printf("%s%s", failures, *failures ? "\n" : "");
}

static bool predict_kernels(const SwtInvocation *invocation, const SwtRunSetup *setup, const char *shapes,
                            const char *least_share, GError **error)
{
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    g_auto(SwtFolder) folder = {setup, .json = invocation->json, .table = table};
    double least_percent = SWT_LEAST_PERCENT;
    unsigned stored = 0;
    if (!swt_shapes_parse(shapes, &folder.shapes, error) ||
        !swt_option_positive("--min-share", least_share, &least_percent, error))
        return false;
    folder.least_share = least_percent / 100;
    if (!swt_predict_kernels(&folder, &stored, error) || invocation->wants_json)
        return !*error;
    swt_text_table_print(table, stdout);
    if (folder.entries)
        printf("\n%u predicted and verified. With these settings the kernels together should be %.2fx as "
               "fast.\n",
               stored, swt_row_number(folder.json, "speedup"));
    return true;
}

static bool run_predict(SwtInvocation *invocation, GError **error)
{
    g_autofree char *times = NULL, *features = NULL, *check_text = NULL, *shapes = NULL, *least_share = NULL;
    const GOptionEntry entries[] = {
        {"check", 0, 0, G_OPTION_ARG_FILENAME, &check_text,
         "Verify and time the K best predictions, and store the results", "K"},
        {"shapes", 0, 0, G_OPTION_ARG_FILENAME, &shapes,
         "Captured kernels whose work-group may change: proven (the default) or checked (all)", "LEVEL"},
        {"min-share", 0, 0, G_OPTION_ARG_FILENAME, &least_share,
         "Leave a folder's kernels below this share of the time alone (default: 0.1)", "PERCENT"},
        {"times", 0, 0, G_OPTION_ARG_FILENAME, &times,
         "Learn from this table of times, instead of the database", "TABLE"},
        {"features", 0, 0, G_OPTION_ARG_FILENAME, &features,
         "The features of the table's inputs and of new ones", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtCommandRun) run = {.print = print_advice};
    guint64 checked_count = 0;
    if (!swt_sessions_parse(invocation, entries, &run, error) ||
        !swt_option_integer("--check", check_text, 1, SWT_MOST_CANDIDATES, &checked_count, error))
        return false;
    if (!invocation->operands[0] && (checked_count || !(times || features)))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "predict needs a PROBLEM, or --times and --features without --check; see 'swarmtune "
                        "predict --help'");
    if (times || features)
        return swt_learn_from_tables(invocation, times, features, true, error);
    if (swt_recording_is_in(invocation->operands[0]))
        return swt_builds_tune(invocation, &run.setup, NULL, error);
    if (swt_path_is_captured(invocation->operands[0]))
        return checked_count
                   ? swt_fail(error, SWT_ERROR_INPUT,
                              "a captured kernel's prediction is always checked, and takes no --check")
                   : predict_kernels(invocation, &run.setup, shapes, least_share, error);
    run.setup.options.recalls_goal = true;
    run.setup.only_reads = checked_count == 0;
    return swt_sessions_run(&run.setup, swt_predict_task, &(size_t){checked_count}, run.json, error);
}

const SwtCommand swt_predict_command = {
    .name = "predict",
    .operands = "[PROBLEM]",
    .summary = "Give settings for an input, or for captured kernels, without tuning",
    .example = "swarmtune predict matmul.json --size 3072x3072 --check 3",
    .max_operands = 1,
    .run = run_predict,
};
