#include "mpi/binding.h"

#include <glib.h>
#include <sched.h>
#include <stdbool.h>
#include <unistd.h>

static bool is_bound_unasked(void)
{
    const char *mapping = g_getenv("OMPI_MCA_rmaps_base_mapping_policy") ?: "";
    return g_getenv("OMPI_MCA_orte_bound_at_launch") &&
           g_ascii_strtoll(g_getenv("OMPI_COMM_WORLD_SIZE") ?: "", NULL, 10) <= 2 &&
           !g_getenv("OMPI_MCA_hwloc_base_binding_policy") && !g_getenv("OMPI_MCA_hwloc_base_cpu_set") &&
           !g_getenv("OMPI_MCA_hwloc_base_cpu_list") && !g_getenv("OMPI_MCA_orte_rankfile") &&
           !g_regex_match_simple("pe=", mapping, G_REGEX_CASELESS | G_REGEX_RAW, 0);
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
