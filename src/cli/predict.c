#include "cli/prediction.h"

static bool run(SwtInvocation *invocation, GError **error)
{
    g_autofree char *times = NULL, *features = NULL;
    const GOptionEntry entries[] = {
        {"times", 0, 0, G_OPTION_ARG_FILENAME, &times, "Learn from this table of times", "TABLE"},
        {"features", 0, 0, G_OPTION_ARG_FILENAME, &features,
         "The features of the table's inputs and of new ones", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    return swt_command_parse(invocation, entries, error) &&
           swt_learn_from_tables(invocation, times, features, true, error);
}

const SwtCommand swt_predict_command = {
    .name = "predict",
    .operands = "",
    .summary = "Give settings for an input without tuning it",
    .example = "swarmtune predict --times times.csv --features features.csv",
    .run = run,
};
