#include "tune/measure.h"
#include "cli/progress.h"
#include "cli/sessions.h"
#include "cli/trials.h"
#include "problem/space/config.h"
#include "tune/baselines.h"

enum { MAX_ROUNDS = 10000 };

typedef struct {
    char **configs;
    guint64 rounds;
} Request;

static bool parse_config(const SwtProblem *problem, const char *text, GPtrArray *configs, GError **error)
{
    SwtChoice *config = swt_config_option(problem, text, error);
    g_ptr_array_add(configs, config);
    return config;
}

static bool measure_session(SwtSession *session, cJSON *json, const void *data, GError **error)
{
    const Request *request = data;
    g_autoptr(GPtrArray) configs = g_ptr_array_new_with_free_func(g_free);
    if (!request->configs && !parse_config(session->problem, "", configs, error))
        return false;
    for (char **text = request->configs; text && *text; text++)
        if (!parse_config(session->problem, *text, configs, error))
            return false;
    bool finished = swt_measure_strictly(session, configs, request->rounds, error);
    swt_progress_end();
    if (!finished)
        return false;

    g_autofree char *failures = swt_session_failures(session);
    if (json)
        swt_session_add_json(session, json);
    else
        swt_entries_print(session, session->entries);
    for (guint index = 0; index < session->entries->len && !json; index++) {
        const SwtEntry *entry = session->entries->pdata[index];
        g_autofree char *text = swt_config_text(session->problem->space, entry->config);
        if (entry->trial.status == SWT_STATUS_OK && !swt_session_is_verified(session, entry->config))
            printf("Not verified, since there is nothing to compare it with: %s\n", text);
    }
    if (session->failed == configs->len)
        return swt_fail(error, SWT_ERROR_NO_ANSWER, "%s: no configuration given works:%s",
                        session->problem->path, failures);
    if (!json && *failures)
        printf("%s\n", failures);
    return true;
}

static bool run(SwtInvocation *invocation, GError **error)
{
    g_auto(GStrv) configs = NULL;
    g_autofree char *rounds = NULL;
    const GOptionEntry entries[] = {
        {"config", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &configs,
         "A configuration; parameters that it leaves out keep their defaults", "A=1,B=2"},
        {"rounds", 0, 0, G_OPTION_ARG_FILENAME, &rounds,
         "Rounds of launches (default: 25, or as many as fit in 5 s)", "N"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtSessionWords) words = {0};
    Request request = {0};
    if (!swt_sessions_parse(invocation, entries, &words, error) ||
        !swt_option_integer("--rounds", rounds, 1, MAX_ROUNDS, &request.rounds, error))
        return false;
    request.configs = configs;
    return swt_sessions_run(invocation, &words, measure_session, &request, error);
}

const SwtCommand swt_measure_command = {
    .name = "measure",
    .operands = "PROBLEM",
    .summary = "Verify and time the given configurations, interleaved",
    .example = "swarmtune measure matmul.json --config block_size_x=8 --config block_size_x=16,tile_k=32",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
