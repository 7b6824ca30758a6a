#include "measure/process.h"

#include "backend/opencl/caches.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { OUTPUT_TAIL_BYTES = 4096, STALLED_MESSAGE_SECONDS = 30 };

static void set_up_child(gpointer parent)
{
    setpgid(0, 0); /* Ctrl-C reaches the coordinator alone */
    /* A batch system sends SIGTERM to every process of a job, and no configuration must be blamed for that.
     */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != GPOINTER_TO_INT(parent))
        _exit(EXIT_FAILURE);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static bool spawn(SwtWorkerProcess *process, const char *folder, int socket, GError **error)
{
    g_autofree char *cache = g_build_filename(folder, "driver", NULL);
    g_auto(GStrv) environment = g_get_environ();
    for (const char *const *variable = swt_cache_variables; *variable; variable++)
        environment = g_environ_setenv(environment, *variable, cache, true);
    environment = g_environ_setenv(environment, "POCL_KERNEL_CACHE", "1", true);
    environment = g_environ_unsetenv(environment, "CUDA_CACHE_DISABLE");
    const char *words[] = {"/proc/self/exe", "swarmtune", SWT_WORKER_COMMAND, folder, NULL};
    const int target = SWT_WORKER_SOCKET;
    return g_spawn_async_with_pipes_and_fds(
        NULL, words, (const char *const *)environment, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO,
        set_up_child, GINT_TO_POINTER(getpid()), -1, process->output, process->output, &socket, &target, 1,
        &process->pid, NULL, NULL, NULL, error);
}

bool swt_process_start(SwtWorkerProcess *process, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "output-XXXXXX", NULL);
    int sockets[2] = {-1, -1};
    process->output = g_mkstemp_full(path, O_RDWR | O_APPEND | O_CLOEXEC, 0600);
    g_autoptr(GError) cause = NULL;
    bool started = process->output >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 &&
                   spawn(process, folder, sockets[1], &cause);
    if (!started)
        g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE, "cannot start a worker: %s",
                    cause ? cause->message : g_strerror(errno));
    g_unlink(path);
    close(sockets[1]);
    process->socket = sockets[0];
    if (!started) {
        close(process->socket);
        close(process->output);
        return false;
    }
    struct timeval patience = {.tv_sec = STALLED_MESSAGE_SECONDS};
    setsockopt(process->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(process->socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return true;
}

void swt_process_signal(const SwtWorkerProcess *process, int number)
{
    if (process->socket >= 0)
        kill(-process->pid, number);
}

bool swt_process_is_stopped(const SwtWorkerProcess *process)
{
    siginfo_t change = {0};
    return waitid(P_PID, process->pid, &change, WSTOPPED | WNOHANG | WNOWAIT) == 0 && change.si_pid != 0;
}

static bool is_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

char *swt_process_end(SwtWorkerProcess *process, bool *was_killed)
{
    int status = 0;
    swt_process_signal(process, SIGKILL);
    while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(process->socket);
    close(process->output);
    process->socket = -1;
    *was_killed = WIFSIGNALED(status) && !is_fault(WTERMSIG(status));
    if (WIFSIGNALED(status))
        return g_strdup_printf("signal %d (%s)", WTERMSIG(status), g_strsignal(WTERMSIG(status)));
    return g_strdup_printf("exit status %d", WEXITSTATUS(status));
}

char *swt_process_take_output(const SwtWorkerProcess *process)
{
    char tail[OUTPUT_TAIL_BYTES];
    off_t size = lseek(process->output, 0, SEEK_END);
    ssize_t count = pread(process->output, tail, sizeof tail, MAX(size - (off_t)sizeof tail, 0));
    if (count <= 0 || ftruncate(process->output, 0) != 0)
        return NULL;
    return g_strstrip(g_utf8_make_valid(tail, count));
}
