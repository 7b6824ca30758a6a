#include "backend/command/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOG_BYTES = 4096, POLL_MS = 20, PAUSE_US = 1050000 };

/* Returns an errno. Group 0 is a new one. */
static int spawn(const SwtShellCommand *command, pid_t group, int input, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input >= 0)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, command->output, flags, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, command->messages ?: command->output, flags,
                                     0600);
    posix_spawn_file_actions_addchdir_np(&actions, command->folder);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setpgroup(&attributes, group);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int cause = posix_spawn(child, "/bin/sh", &actions, &attributes,
                            (char *[]){"sh", "-c", (char *)command->text, NULL}, command->environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static double ms_of(struct timeval time)
{
    return 1e3 * (double)time.tv_sec + 1e-3 * (double)time.tv_usec;
}

static bool is_cancelled(const SwtShellCommand *command)
{
    return command->is_cancelled && *command->is_cancelled;
}

/* Returns an errno. */
static int await(const SwtShellCommand *command, pid_t group, pid_t child, gint64 start_us, SwtShellEnd *end)
{
    struct pollfd ending = {(int)syscall(SYS_pidfd_open, child, 0), POLLIN, 0};
    struct rusage usage = {0};
    bool must_pause = command->pause_after_s > 0;
    int status = 0;
    pid_t ended = 0;
    while ((ended = wait4(child, &status, WNOHANG, &usage)) == 0) {
        double spent_s = 1e-6 * (double)(g_get_monotonic_time() - start_us);
        end->is_late = spent_s > command->timeout_s;
        if (end->is_late || is_cancelled(command)) {
            kill(child, SIGKILL);
        } else if (must_pause && spent_s >= command->pause_after_s) {
            kill(-group, SIGSTOP);
            g_usleep(PAUSE_US);
            kill(-group, SIGCONT);
            start_us += PAUSE_US;
            must_pause = false;
        }
        poll(&ending, 1, must_pause || ending.fd < 0 ? 1 : POLL_MS);
    }
    int cause = ended < 0 ? errno : 0;
    end->wall_ms = 1e-3 * (double)(g_get_monotonic_time() - start_us);
    end->processor_ms = ms_of(usage.ru_utime) + ms_of(usage.ru_stime);
    end->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    if (ending.fd >= 0)
        close(ending.fd);
    if (must_pause)
        g_usleep(PAUSE_US);
    return cause;
}

bool swt_shell_run(const SwtShellCommand *command, SwtShellEnd *end, GError **error)
{
    /* The group's leader ends it once the pipe is closed, as it is when this process is killed. */
    SwtShellCommand leader = {"read line; kill -9 0", "/", (char *[]){NULL}, .output = "/dev/null"};
    SwtShellCommand limited = *command;
    g_autofree char *text = g_strdup_printf("ulimit -c 0; ulimit -f %d 2>/dev/null; %s",
                                            SWT_SHELL_FILE_LIMIT / 512, command->text);
    limited.text = text;
    *end = (SwtShellEnd){0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return swt_fail(error, SWT_ERROR_MACHINE, "cannot run a command: %s", g_strerror(errno));
    pid_t group = 0, child = 0;
    int cause = spawn(&leader, 0, ends[0], &group);
    if (!cause) {
        gint64 start_us = g_get_monotonic_time();
        cause = spawn(&limited, group, -1, &child) ?: await(command, group, child, start_us, end);
        kill(-group, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(group, NULL, 0));
    }
    close(ends[0]);
    close(ends[1]);
    if (cause)
        return swt_fail(error, SWT_ERROR_MACHINE, "cannot run a command: %s", g_strerror(cause));
    return !is_cancelled(command) || swt_fail(error, SWT_ERROR_INTERRUPTED, "interrupted");
}

char *swt_shell_log(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0, kept = MIN(size, LOG_BYTES);
    return g_strstrip(
        g_utf8_make_valid(size ? g_mapped_file_get_contents(file) + size - kept : "", (gssize)kept));
}
