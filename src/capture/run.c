#include "config.h"

#include "capture/run.h"

#include "base/cache.h"
#include "base/installation.h"

#include <errno.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define LAYER_FILE "swarmtune-layer.so"

enum { STACK_BYTES = 1 << 16 };

const char swt_application_not_loaded[] =
    "the application never loaded swarmtune's layer. Either it used no OpenCL, "
    "or it cleared its environment, or its "
    "libOpenCL.so.1 knows no layers, as some of CUDA's do not: check with ldd, "
    "and put the folder of ocl-icd 2.3 or "
    "later first in LD_LIBRARY_PATH";

char *swt_layer_find(GError **error)
{
    g_autofree char *path = swt_private_file(LAYER_FILE, error);
    if (!path || !strchr(path, ':'))
        return g_steal_pointer(&path);
    g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE, "%s: a layer's path must have no colon", path);
    return NULL;
}

/* Makes that private folder of the user's cache, or one in it; NULL if that fails. */
static char *binaries_folder(const char *name)
{
    g_autofree char *relative = swt_cache_path("binaries", name);
    return g_mkdir_with_parents(relative, 0700) == 0 ? g_canonicalize_filename(relative, NULL) : NULL;
}

static bool fail_to_share(GError **error)
{
    return swt_fail(error, SWT_ERROR_MACHINE, "cannot share memory with the application: %s",
                    g_strerror(errno));
}

bool swt_application_open(SwtApplication *run, GError **error)
{
    run->descriptor = memfd_create(PACKAGE, MFD_CLOEXEC);
    run->token = g_uuid_string_random();
    g_autofree char *binaries = binaries_folder(NULL);
    SwtShared head = {.version = PACKAGE_VERSION};
    g_strlcpy(head.token, run->token, sizeof head.token);
    g_strlcpy(head.binaries, binaries ?: "", sizeof head.binaries);
    return (run->descriptor >= 0 && write(run->descriptor, &head, sizeof head) == sizeof head) ||
           fail_to_share(error);
}

bool swt_application_share(SwtApplication *run, SwtLayerMode mode, size_t bytes, GError **error)
{
    void *memory = ftruncate(run->descriptor, (off_t)bytes) != 0
                       ? MAP_FAILED
                       : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, run->descriptor, 0);
    if (memory == MAP_FAILED)
        return fail_to_share(error);
    run->shared = memory;
    run->shared->mode = mode;
    run->bytes = bytes;
    return true;
}

char *swt_application_address(const SwtApplication *run)
{
    return g_strdup_printf("%s:/proc/%d/fd/%d", run->token, getpid(), run->descriptor);
}

/* The layer comes first, since ocl-icd leaves only the first to the children of a process that has loaded
 * them. OpenCV gets a cache of its own, in which the layer knows the source of every binary. */
static GStrv make_environment(const SwtApplication *run, const char *layer)
{
    const char *others = g_getenv("OPENCL_LAYERS") ?: "";
    g_autofree char *layers = g_strconcat(layer, *others ? ":" : "", others, NULL);
    g_autofree char *shared = swt_application_address(run);
    g_autofree char *opencv = binaries_folder("opencv");
    GStrv environment = g_environ_setenv(g_get_environ(), "OPENCL_LAYERS", layers, true);
    environment = g_environ_setenv(environment, SWT_SHARED_VARIABLE, shared, true);
    return opencv ? g_environ_setenv(environment, "OPENCV_OPENCL_CACHE_DIR", opencv, false) : environment;
}

static sigset_t block_signals(sigset_t *earlier)
{
    static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t index = 0; index < G_N_ELEMENTS(numbers); index++)
        sigaddset(&blocked, numbers[index]);
    sigprocmask(SIG_BLOCK, &blocked, earlier);
    return blocked;
}

typedef struct {
    const SwtApplication *run;
    char *const *words, *const *environment;
    const SwtApplicationCommand *command;
    int cause; /* why it could not be run */
} Child;

/* In the child, which a kill of this process is to end too. */
static int execute(void *data)
{
    Child *child = data;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &child->run->earlier_mask, NULL);
    int output = child->command->output;
    if (output && ftruncate(output, 0) == 0 && lseek(output, 0, SEEK_SET) == 0) {
        int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
        dup2(nothing, STDIN_FILENO);
        dup2(output, STDOUT_FILENO);
        dup2(nothing, STDERR_FILENO);
    } else if (child->command->yields_output) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
    }
    execvpe(child->words[0], child->words, child->environment);
    child->cause = errno;
    return EXIT_FAILURE;
}

/* As posix_spawn does it, which cannot tie the child's life to this process. For a script, execvpe copies the
 * list of words to the stack. */
bool swt_application_start(SwtApplication *run, const SwtApplicationCommand *command, GError **error)
{
    g_autofree char *layer = command->layer ? g_strdup(command->layer) : swt_layer_find(error);
    if (!layer)
        return false;
    char *const *words = command->words;
    g_auto(GStrv) environment = command->is_alone ? g_get_environ() : make_environment(run, layer);
    Child child = {run, words, environment, command, 0};
    size_t stack_bytes = STACK_BYTES + 2 * sizeof *words * g_strv_length((char **)words);
    g_autofree char *stack = g_malloc(stack_bytes);
    flock(run->descriptor, LOCK_EX);
    block_signals(&run->earlier_mask);
    signal(SIGCHLD, SIG_DFL);
    run->child = clone(execute, stack + stack_bytes, CLONE_VM | CLONE_VFORK | SIGCHLD, &child);
    int cause = run->child < 0 ? errno : child.cause;
    if (!cause)
        return true;
    if (run->child > 0)
        waitpid(run->child, NULL, 0);
    sigprocmask(SIG_SETMASK, &run->earlier_mask, NULL);
    return swt_fail(error, SWT_ERROR_INPUT, "cannot run '%s': %s", words[0], g_strerror(cause));
}

void swt_application_finish(SwtApplication *run)
{
    flock(run->descriptor, LOCK_UN);
    sigset_t blocked = block_signals(NULL);
    while (waitpid(run->child, &run->status, WNOHANG) == 0) {
        siginfo_t info = {0};
        int number = sigwaitinfo(&blocked, &info);
        bool is_from_keyboard = info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
        if (number > 0 && number != SIGCHLD && !is_from_keyboard && info.si_pid != run->child)
            kill(run->child, number);
    }
    while (sigtimedwait(&blocked, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &run->earlier_mask, NULL);
}

bool swt_application_has_other_processes(const SwtApplication *run)
{
    bool is_held = flock(run->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    flock(run->descriptor, LOCK_UN);
    return is_held;
}

void swt_application_await_other_processes(const SwtApplication *run)
{
    sigset_t earlier, blocked = block_signals(&earlier);
    while (swt_application_has_other_processes(run) &&
           sigtimedwait(&blocked, NULL, &(struct timespec){.tv_nsec = 20000000}) < 0)
        continue;
    sigprocmask(SIG_SETMASK, &earlier, NULL);
}

int swt_shell_status(int status)
{
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int swt_imitate_status(int status)
{
    if (WIFSIGNALED(status)) {
        prctl(PR_SET_DUMPABLE, 0); /* a core file would replace the application's */
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    return swt_shell_status(status);
}

void swt_application_clear(SwtApplication *run)
{
    if (run->shared)
        munmap(run->shared, run->bytes);
    if (run->token)
        close(run->descriptor);
    g_free(run->token);
}
