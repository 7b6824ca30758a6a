#include "cli/mpi/binding.h"

#include <errno.h>
#include <glib.h>
#include <sched.h>
#include <stdbool.h>
#include <unistd.h>

static bool speaks_of_binding(const char *text)
{
    return g_regex_match_simple(
        "bind[-_]?to|binding_policy|cpu[-_](set|list)|cpus[-_]per|rankfile|^--?rf$|\\bpe(-list)?=", text,
        G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Whether one of the words in a process's file has `mark` and speaks of binding. This program's own arguments
 * do not count. */
static bool asks_for_binding(pid_t process, const char *file, const char *mark)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", process, file), *words = NULL;
    size_t length = 0;
    g_file_get_contents(path, &words, &length, NULL);
    for (size_t start = 0; start < length; start += strlen(words + start) + 1) {
        if (!*mark && g_str_has_suffix(words + start, program_invocation_short_name))
            break;
        if (strstr(words + start, mark) && speaks_of_binding(words + start))
            return true;
    }
    return false;
}

/* Open MPI 4 passes its options on as variables. Those of Open MPI 5 show only in mpirun, which is the parent
 * of the ranks on its own node. */
static bool is_binding_asked(void)
{
    return asks_for_binding(getpid(), "environ", "_MCA_") ||
           asks_for_binding(getppid(), "environ", "_MCA_") || asks_for_binding(getppid(), "cmdline", "");
}

static bool is_one_core(const cpu_set_t *cores)
{
    g_autofree char *mask = NULL,
                    *path = g_strdup_printf("/sys/devices/system/cpu/cpu%d/topology/thread_siblings",
                                            sched_getcpu());
    g_file_get_contents(path, &mask, NULL, NULL);
    int threads = 0;
    for (const char *digit = mask ?: "1"; *digit; digit++)
        threads += __builtin_popcount(MAX(g_ascii_xdigit_value(*digit), 0));
    return CPU_COUNT(cores) <= threads;
}

static bool is_bound_unasked(void)
{
    cpu_set_t cores;
    return (g_getenv("OMPI_MCA_orte_bound_at_launch") || g_getenv("PRTE_LAUNCHED")) &&
           g_ascii_strtoll(g_getenv("OMPI_COMM_WORLD_SIZE") ?: "", NULL, 10) <= 2 &&
           sched_getaffinity(0, sizeof cores, &cores) == 0 && is_one_core(&cores) && !is_binding_asked();
}

void swt_binding_settle(void)
{
    cpu_set_t cores;
    if (is_bound_unasked() && sched_getaffinity(getppid(), sizeof cores, &cores) == 0)
        sched_setaffinity(0, sizeof cores, &cores);
    if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) >= sysconf(_SC_NPROCESSORS_ONLN))
        return;
    g_autofree char *count = g_strdup_printf("%d", CPU_COUNT(&cores));
    g_setenv("POCL_MAX_PTHREAD_COUNT", count, false);
}
