#include "cli/command.h"
#include "kernels/builtin.h"

#define DECLARE(name) extern const SwtCommand swt_run_##name##_command;
#define LIST(name) {#name, &swt_run_##name##_command},
SWT_BUILTIN_WORKLOADS(DECLARE)
static const struct {
    const char *name;
    const SwtCommand *command;
} workloads[] = {SWT_BUILTIN_WORKLOADS(LIST){NULL, NULL}};

static bool run(SwtInvocation *invocation, GError **error)
{
    const char *name = invocation->words[1] ?: "";
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t index = 0; workloads[index].name; index++) {
        g_string_append_printf(list, "\n  %-9s %s", workloads[index].name, workloads[index].command->summary);
        if (g_str_equal(name, workloads[index].name)) {
            invocation->command = workloads[index].command;
            invocation->words++;
            return invocation->command->run(invocation, error);
        }
    }
    if (!g_str_equal(name, "--help") && !g_str_equal(name, "-h"))
        return swt_fail(error, SWT_ERROR_INPUT, "run takes one of these first, not '%s':%s", name, list->str);
    printf("Usage:\n  swarmtune run WORKLOAD [OPTION...]\n%s\n\nExample:\n  %s\n", list->str,
           invocation->command->example);
    return true;
}

const SwtCommand swt_run_command = {
    .name = "run",
    .summary = "Run a built-in workload with its tuned settings",
    .example = "swarmtune run spgemm --help",
    .run = run,
};
