/* Runs `tune` for each problem of a campaign file, once all of them are checked. */
#include "tune/campaign.h"
#include "cli/tune.h"
#include "measure/cluster/cluster.h"

typedef struct {
    SwtInvocation *invocation;
    char **devices; /* replace the file's */
    SwtCluster *cluster;
    GPtrArray *lines;
} Campaign;

/* The database and the form of the output are the command line's to choose. */
static void keep_options(G_GNUC_UNUSED const SwtCommand *command, const GOptionEntry *options, void *kept)
{
    for (; options->long_name; options++)
        if (!g_str_equal(options->long_name, "db") && !g_str_equal(options->long_name, "json"))
            g_array_append_vals(kept, &(GOptionEntry){options->long_name, .arg = options->arg}, 1);
}

static GStrv tune_words(const Campaign *campaign, char **line)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, "tune");
    for (; *line; line++)
        if (!campaign->devices || !g_str_has_prefix(*line, "--device="))
            g_strv_builder_add(words, *line);
    for (char **device = campaign->devices; device && *device; device++)
        g_strv_builder_add_many(words, "--device", *device, NULL);
    return g_strv_builder_end(words);
}

static bool tune_line(guint position, cJSON *json, void *data, GError **error)
{
    const Campaign *campaign = data;
    const SwtInvocation *whole = campaign->invocation;
    g_auto(GStrv) words = tune_words(campaign, campaign->lines->pdata[position]);
    if (json)
        swt_json_add_text(json, "file", words[1]);
    if (json && !whole->wants_json)
        printf("%s== %u of %u: %s\n", position ? "\n" : "", position + 1, campaign->lines->len, words[1]);
    fflush(stdout);
    SwtInvocation step = {&swt_tune_command,
                          words,
                          .database_path = whole->database_path,
                          .wants_json = whole->wants_json,
                          .json = json,
                          .cluster = campaign->cluster};
    bool done = swt_tune_run(&step, json ? SWT_TUNE_IN_CAMPAIGN : SWT_TUNE_CHECK_ONLY, error);
    g_strfreev(step.operands);
    return done;
}

static bool run(SwtInvocation *invocation, GError **error)
{
    g_auto(GStrv) devices = NULL;
    gboolean only_checks = false;
    const GOptionEntry entries[] = {
        {"device", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &devices,
         "An index, part of a name, or all; replaces the file's devices", "DEVICE"},
        {"check", 0, 0, G_OPTION_ARG_NONE, &only_checks,
         "Check the file, its problems and the devices; tune nothing", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!swt_command_parse(invocation, entries, error))
        return false;
    g_autoptr(GArray) options = g_array_new(true, true, sizeof(GOptionEntry));
    swt_command_visit_options(&swt_tune_command, keep_options, options);
    g_autoptr(GPtrArray) lines =
        swt_campaign_read(invocation->operands[0], (GOptionEntry *)options->data, error);
    if (!lines)
        return false;
    g_autoptr(SwtCluster) local = invocation->cluster ? NULL : swt_cluster_new(NULL, swt_command_notes);
    Campaign campaign = {invocation, devices, invocation->cluster ?: local, lines};
    return swt_campaign_run(
        &(SwtCampaign){invocation->operands[0], lines->len, tune_line, &campaign, swt_command_notes},
        only_checks, invocation->json, error);
}

const SwtCommand swt_campaign_command = {
    .name = "campaign",
    .operands = "FILE",
    .summary = "Tune the problems, inputs and devices that a file lists, skipping what is known",
    .example = "swarmtune campaign library.json --device all",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
