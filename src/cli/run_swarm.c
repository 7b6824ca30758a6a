#include "cli/text_options.h"
#include "kernels/swarm/report.h"
#include "kernels/swarm/swarm.h"

/* The options are the workload's settings of the same names. */
enum { METHOD };
static const SwtTextOption OPTIONS[] = {
    {"method", "psso|gsoa|sso", "Parallel SSO (default), descent with escapes, or serial SSO on the host"},
    {"dimensions", "D", "The number of variables (default: 50, for a test function)"},
    {"particles", "N", "The size of the swarm (default: 256)"},
    {"generations", "N", "Moves of each particle (default: 1000)"},
    {"refinement", "N",
     "The most steps of L-BFGS from the best point (default: the generations for gsoa, else 0)"},
    {"seed", "N", "The same seed gives the same answer (default: 0)"},
    {"lower", "X[,X...]", "For all variables, or for each (default: the function's; -10 for a .cl file)"},
    {"upper", "X[,X...]", "For all variables, or for each (default: the function's; 10 for a .cl file)"},
    {"probabilities", "G,P,K,R", "SSO: of the global best, the personal best, keeping, and redrawing"},
    {"precision", "fp32|fp64", "Of the arithmetic on the device (default: fp32)"},
};
enum { OPTION_COUNT = G_N_ELEMENTS(OPTIONS) };

static bool run_serially(SwtInvocation *invocation, const char *const *settings, GError **error)
{
    g_autoptr(SwtRunner) runner =
        swt_runner_new(&swt_swarm_workload, (const char *const *)invocation->operands, settings, error);
    return runner && swt_swarm_run_on_host(swt_swarm_task(swt_runner_state(runner)), invocation->operands[0],
                                           invocation->json, invocation->wants_json ? NULL : stdout, error);
}

static bool run_on_device(SwtExecution *execution, const char *const *settings, GError **error)
{
    SwtInvocation *invocation = execution->invocation;
    if (!swt_execution_run(execution, &swt_swarm_workload, (const char *const *)invocation->operands,
                           settings, error))
        return false;
    void *state = swt_runner_state(execution->run.runner);
    const SwtSwarmResult *result = swt_swarm_finish(state);
    if (!swt_runner_check(execution->run.runner, error) ||
        !swt_swarm_report(swt_swarm_task(state), result, invocation->operands[0], invocation->json,
                          invocation->wants_json ? NULL : stdout, error))
        return false;
    if (!invocation->wants_json)
        swt_execution_print(execution, stdout);
    return true;
}

static bool run(SwtInvocation *invocation, GError **error)
{
    gboolean is_serial = false;
    const GOptionEntry flag = {
        "serial", 0, 0, G_OPTION_ARG_NONE, &is_serial, "Run the method's plain C reference on the host",
        NULL};
    g_auto(SwtExecution) execution = {0};
    g_autoptr(GPtrArray) texts =
        swt_text_options_parse(&execution, invocation, OPTIONS, OPTION_COUNT, &flag, error);
    if (!texts)
        return false;
    g_auto(GStrv) settings = swt_text_options_settings(OPTIONS, (char **)texts->pdata, OPTION_COUNT);
    if (is_serial || g_ascii_strcasecmp(texts->pdata[METHOD] ?: "", "sso") == 0)
        return run_serially(invocation, (const char *const *)settings, error);
    return run_on_device(&execution, (const char *const *)settings, error);
}

const SwtCommand swt_run_swarm_command = {
    .name = "run swarm",
    .operands = "FUNCTION",
    .summary = "Minimise a test function, or your own from a .cl file, with a swarm",
    .example = "swarmtune run swarm rastrigin --dimensions 50 --method gsoa",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
