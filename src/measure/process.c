#include "measure/process.h"

#include "backend/caches.h"
#include "base/installation.h"
#include "measure/worker/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { OUTPUT_TAIL_BYTES = 4096, STALLED_MESSAGE_SECONDS = 30 };

/* Ctrl-C reaches the coordinator alone. */
static void set_up_child(G_GNUC_UNUSED gpointer data)
{
    setpgid(0, 0);
    sigset_t blocked;
    sigfillset(&blocked);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static bool spawn(SwtWorkerProcess *process, const char *program, const char *folder, const int *sockets,
                  GError **error)
{
    g_autofree char *cache = g_build_filename(folder, "driver", NULL);
    g_auto(GStrv) environment = g_get_environ();
    for (const char *const *variable = swt_cache_variables; *variable; variable++)
        environment = g_environ_setenv(environment, *variable, cache, true);
    environment = g_environ_setenv(environment, "POCL_KERNEL_CACHE", "1", true);
    environment = g_environ_unsetenv(environment, "CUDA_CACHE_DISABLE");
    g_autofree char *coordinator = g_strdup_printf("%d", getpid());
    return g_spawn_async_with_pipes_and_fds(
        NULL, (const char *[]){program, folder, coordinator, NULL}, (const char *const *)environment,
        G_SPAWN_DO_NOT_REAP_CHILD, set_up_child, NULL, -1, process->output, process->output, sockets,
        (int[]){SWT_WORKER_SOCKET, SWT_SUPERVISOR_SOCKET}, 2, &process->supervisor, NULL, NULL, NULL, error);
}

static bool open_sockets(int *near, int *far)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    *near = ends[0];
    *far = ends[1];
    return true;
}

static bool hear_supervisor(const SwtWorkerProcess *process, void *record, size_t size)
{
    return TEMP_FAILURE_RETRY(recv(process->supervisor_socket, record, size, MSG_WAITALL)) == (ssize_t)size;
}

static bool check_greeting(SwtWorkerProcess *process, const char *program, GError **error)
{
    SwtGreeting greeting;
    if (!hear_supervisor(process, &greeting, sizeof greeting)) {
        g_autofree char *output = swt_process_take_output(process);
        return swt_fail(error, SWT_ERROR_MACHINE, "%s", output ?: "it ended at once");
    }
    process->pid = greeting.worker;
    return strncmp(greeting.version, SWT_WORKER_VERSION, sizeof greeting.version) == 0 ||
           swt_fail(error, SWT_ERROR_MACHINE, "%s is version %.*s, not %s; install swarmtune again", program,
                    (int)sizeof greeting.version, greeting.version, SWT_WORKER_VERSION);
}

static void release(SwtWorkerProcess *process)
{
    shutdown(process->supervisor_socket, SHUT_RDWR); /* a forked process may hold it too */
    close(process->supervisor_socket);
    close(process->socket);
    close(process->output);
    process->socket = -1;
    if (process->supervisor)
        TEMP_FAILURE_RETRY(waitpid(process->supervisor, NULL, 0));
}

bool swt_process_start(SwtWorkerProcess *process, const char *folder, GError **error)
{
    g_autofree char *program = swt_private_file(SWT_WORKER_PROGRAM, error);
    if (!program)
        return false;
    g_autofree char *path = g_build_filename(folder, "output-XXXXXX", NULL);
    *process = (SwtWorkerProcess){.socket = -1, .supervisor_socket = -1};
    process->output = g_mkstemp_full(path, O_RDWR | O_APPEND | O_CLOEXEC, 0600);
    int far[2] = {-1, -1};
    g_autoptr(GError) cause = NULL;
    bool started = process->output >= 0 && open_sockets(&process->socket, &far[0]) &&
                   open_sockets(&process->supervisor_socket, &far[1]) &&
                   spawn(process, program, folder, far, &cause);
    int number = errno;
    g_unlink(path);
    close(far[0]);
    close(far[1]);
    if (!started || !check_greeting(process, program, &cause)) {
        swt_process_signal(process, SIGKILL);
        release(process);
        return swt_fail(error, SWT_ERROR_MACHINE, "cannot start a worker: %s",
                        cause ? cause->message : g_strerror(number));
    }
    struct timeval patience = {.tv_sec = STALLED_MESSAGE_SECONDS};
    setsockopt(process->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(process->socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return true;
}

void swt_process_signal(const SwtWorkerProcess *process, int number)
{
    if (process->socket >= 0 && process->pid > 1)
        kill(-process->pid, number);
}

bool swt_process_is_stopped(const SwtWorkerProcess *process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", process->pid), *status = NULL;
    return g_file_get_contents(path, &status, NULL, NULL) && strstr(status, ") T ");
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
    if (!hear_supervisor(process, &status, sizeof status))
        status = SIGKILL; /* as a worker gets when its supervisor is killed */
    release(process);
    *was_killed = WIFSIGNALED(status) && !is_fault(WTERMSIG(status));
    if (WIFSIGNALED(status))
        return g_strdup_printf("signal %d (%s)", WTERMSIG(status), g_strsignal(WTERMSIG(status)));
    return g_strdup_printf("exit status %d", WEXITSTATUS(status));
}

static gpointer await_end(gpointer process)
{
    g_free(swt_process_end(process, &(bool){false}));
    g_free(process);
    return NULL;
}

void swt_process_dismiss(SwtWorkerProcess *process)
{
    swt_process_signal(process, SIGKILL);
    g_thread_unref(g_thread_new("dismissal", await_end, g_memdup2(process, sizeof *process)));
    process->socket = -1;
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
