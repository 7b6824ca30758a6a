#include "cli/prediction.h"

#include <math.h>

static void print_model(const char *title, const SwtQuality *quality, void *stream)
{
    fprintf(stream, "%s\n", title);
    if (isnan(quality->blend)) {
        fputs("  Nothing can be held out of one input or group, so the quality is unknown.\n", stream);
        return;
    }
    fprintf(stream, "  Share of the best speed on held-out inputs, and weight in the blend:\n");
    fprintf(stream, "    %-14s %.3f\n    %-14s %.3f\n", "prediction", quality->blend, "best of three",
            quality->best_of_three);
    for (SwtExpert expert = 0; expert < SWT_EXPERT_COUNT; expert++) {
        if (isnan(quality->experts[expert]))
            continue;
        fprintf(stream, "    %-14s %.3f", swt_expert_names[expert], quality->experts[expert]);
        fprintf(stream, quality->weights[expert] > 0 ? "  %3.0f%%\n" : "\n", 100 * quality->weights[expert]);
    }
    if (quality->measured_share < 0.995)
        fprintf(stream,
                "  %.0f%% of the predictions were not measured on their input; their speeds are estimates.\n",
                100 * (1 - quality->measured_share));
}

SwtTrainingReport swt_training_report(const SwtInvocation *invocation, FILE *stream)
{
    return (SwtTrainingReport){invocation->json, swt_command_notes,
                               invocation->wants_json ? NULL : print_model, stream};
}

bool swt_learn_from_tables(SwtInvocation *invocation, const char *times_path, const char *features_path,
                           bool predicts, GError **error)
{
    if (!times_path || !features_path || invocation->operands[0])
        return swt_fail(error, SWT_ERROR_INPUT, "--times and --features go together, and without a PROBLEM");
    g_autoptr(SwtTextTable) rows = predicts ? swt_text_table_new() : NULL;
    SwtTrainingReport report = swt_training_report(invocation, predicts ? stderr : stdout);
    if (!swt_train_on_tables(times_path, features_path, rows, &report, error))
        return false;
    if (!invocation->wants_json && cJSON_GetArraySize(cJSON_GetObjectItem(report.json, "predictions")) > 0)
        swt_text_table_print(rows, stdout);
    return true;
}
