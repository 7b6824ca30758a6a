#include "backend/command/host.h"

#include "base/cache.h"
#include "problem/commands.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { RETRY_US = 2000 };

SwtDeviceInfo swt_host_device(void)
{
    SwtDeviceInfo device = {.platform = "Commands",
                            .language = SWT_COMMAND_LANGUAGE,
                            .compute_units = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN),
                            .is_processor = true,
                            .max_group_size = 1,
                            .max_group_extent = {1, 1, 1}};
    struct utsname system;
    uname(&system);
    g_autofree char *text = NULL;
    g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL);
    g_auto(GStrv) parts =
        g_regex_split_simple("^(?:model name|CPU part|cpu)\\s*: (.+)$", text ?: "", G_REGEX_MULTILINE, 0);
    g_strlcpy(device.name, parts[0] && parts[1] ? parts[1] : system.machine, sizeof device.name);
    g_strlcpy(device.driver, system.machine, sizeof device.driver);
    return device;
}

static int lock(const char *kind, int mode, const atomic_bool *is_cancelled, GError **error)
{
    g_autofree char *name = g_strdup_printf("%s@%s", kind, g_get_host_name());
    g_autofree char *path = swt_cache_path("turns", name), *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    while (file >= 0 && !*is_cancelled) {
        if (flock(file, mode | LOCK_NB) == 0)
            return file;
        if (errno != EWOULDBLOCK)
            break;
        g_usleep(RETRY_US);
    }
    g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE, "%s: %s (XDG_CACHE_HOME moves it)", path,
                g_strerror(errno));
    if (file >= 0)
        close(file);
    return -1;
}

/* Whoever waits holds the queue, so that new builds cannot keep a run waiting. */
int swt_host_take_turn(bool is_timed, const atomic_bool *is_cancelled, GError **error)
{
    int queue = lock("queue", LOCK_EX, is_cancelled, error);
    if (queue < 0)
        return -1;
    int turn = lock("turn", is_timed ? LOCK_EX : LOCK_SH, is_cancelled, error);
    close(queue);
    return turn;
}
