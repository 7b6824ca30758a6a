#include "measure/worker/cores.h"

#include <sched.h>
#include <unistd.h>

GArray *swt_cores_find_threads(void)
{
    GArray *threads = g_array_new(false, false, sizeof(pid_t));
    cpu_set_t allowed, own;
    g_autoptr(GDir) tasks =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? g_dir_open("/proc/self/task", 0, NULL) : NULL;
    for (const char *name = NULL; tasks && (name = g_dir_read_name(tasks));) {
        pid_t thread = (pid_t)g_ascii_strtoll(name, NULL, 10);
        if (thread != getpid() && sched_getaffinity(thread, sizeof own, &own) == 0 &&
            CPU_EQUAL(&own, &allowed))
            g_array_append_val(threads, thread);
    }
    return tasks && (int)threads->len < CPU_COUNT(&allowed) ? g_array_set_size(threads, 0) : threads;
}

void swt_cores_pin(const GArray *threads, bool pinned)
{
    cpu_set_t allowed, one;
    if (threads->len == 0 || sched_getaffinity(getpid(), sizeof allowed, &allowed) != 0)
        return;
    int core = -1;
    for (guint index = 0; index < threads->len; index++) {
        do
            core = (core + 1) % CPU_SETSIZE;
        while (!CPU_ISSET(core, &allowed));
        CPU_ZERO(&one);
        CPU_SET(core, &one);
        sched_setaffinity(g_array_index(threads, pid_t, index), sizeof one, pinned ? &one : &allowed);
    }
}
