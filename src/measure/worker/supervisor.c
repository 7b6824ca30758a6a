#include "measure/worker/supervisor.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* The signal also comes when the starting thread ends, which leaves the parent's id as it is. */
static void await_end(pid_t coordinator, pid_t worker, const sigset_t *child_signal)
{
    prctl(PR_SET_PDEATHSIG, SIGCHLD);
    siginfo_t end = {0};
    while (getppid() == coordinator && waitid(P_PID, worker, &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           !end.si_pid)
        sigwaitinfo(child_signal, NULL);
    kill(-worker, SIGKILL);
    int status = end.si_code == CLD_EXITED ? W_EXITCODE(end.si_status, 0) : end.si_status;
    send(SWT_SUPERVISOR_SOCKET, &status, sizeof status, MSG_NOSIGNAL);
    if (getppid() == coordinator)
        recv(SWT_SUPERVISOR_SOCKET, &status, sizeof status, 0);
    waitpid(worker, NULL, 0);
}

static void become_worker(pid_t supervisor)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != supervisor)
        _exit(EXIT_FAILURE);
    close(SWT_SUPERVISOR_SOCKET);
    prctl(PR_SET_NAME, "swarmtune-work");
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* A batch system sends SIGTERM to every process of a job, and no configuration must be blamed for that.
     */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

const char *swt_supervise(int count, char **words)
{
    if (count != 3) {
        fputs(SWT_WORKER_PROGRAM " " SWT_WORKER_VERSION " is for swarmtune to start\n", stderr);
        _exit(EXIT_FAILURE);
    }
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL);
    pid_t supervisor = getpid(), worker = fork();
    if (worker == 0) {
        become_worker(supervisor);
        return words[1];
    }
    if (worker < 0) {
        perror("fork");
        _exit(EXIT_FAILURE);
    }
    prctl(PR_SET_NAME, "swarmtune-watch");
    setpgid(worker, worker); /* whichever of the two runs first */
    close(SWT_WORKER_SOCKET);
    send(SWT_SUPERVISOR_SOCKET, &(SwtGreeting){SWT_WORKER_VERSION, worker}, sizeof(SwtGreeting),
         MSG_NOSIGNAL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    await_end((pid_t)g_ascii_strtoll(words[2], NULL, 10), worker, &signals);
    _exit(EXIT_SUCCESS);
}
