#include "cli/command.h"
#include "kernels/builtin.h"

#define DECLARE(name) extern const SwtCommand swt_run_##name##_command;
#define LIST(name) &swt_run_##name##_command,
SWT_BUILTIN_WORKLOADS(DECLARE)
static const SwtCommand *const workloads[] = {SWT_BUILTIN_WORKLOADS(LIST) NULL};

static bool run(SwtInvocation *invocation, GError **error)
{
    const char *name = invocation->words[1] ?: "";
    const SwtCommand *chosen = swt_command_find(workloads, name);
    if (chosen) {
        invocation->command = chosen;
        invocation->words++;
        return chosen->run(invocation, error);
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (const SwtCommand *const *workload = workloads; *workload; workload++)
        g_string_append_printf(list, "\n  %-9s %s", swt_command_word(*workload), (*workload)->summary);
    if (!g_str_equal(name, "--help") && !g_str_equal(name, "-h"))
        return swt_fail(error, SWT_ERROR_INPUT, "run takes one of these first, not '%s':%s", name, list->str);
    printf("Usage:\n  swarmtune run WORKLOAD [OPTION...]\n%s\n\nExample:\n  %s\n", list->str,
           invocation->command->example);
    return true;
}

const SwtCommand swt_run_command = {
    .name = "run",
    .summary = "Run a built-in workload with its tuned settings",
    .example = "swarmtune run spgemm A.mtx --output C.mtx",
    .run = run,
    .subcommands = workloads,
};
