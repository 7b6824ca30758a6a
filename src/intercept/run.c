#include "config.h"

#include "intercept/run.h"

#include <errno.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define LAYER_FILE "swarmtune-layer.so"

const char swt_run_not_loaded[] = "the application never loaded swarmtune's layer. Either it used no OpenCL, "
                                  "or it cleared its environment, or its "
                                  "libOpenCL.so.1 knows no layers, as some of CUDA's do not: check with ldd, "
                                  "and put the folder of ocl-icd 2.3 or "
                                  "later first in LD_LIBRARY_PATH";

char *swt_layer_find(GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *beside = g_path_get_dirname(program ?: "");
    const char *const folders[] = {".libs", "../lib/" PACKAGE, SWT_LAYER_FOLDER};
    for (size_t index = 0; index < G_N_ELEMENTS(folders); index++) {
        g_autofree char *folder = g_canonicalize_filename(folders[index], beside);
        g_autofree char *path = g_build_filename(folder, LAYER_FILE, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !strchr(path, ':')) /* which separates layers */
            return g_steal_pointer(&path);
    }
    g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE, "%s/%s is missing; run 'make install'", SWT_LAYER_FOLDER,
                LAYER_FILE);
    return NULL;
}

/* Makes a private folder of the user's cache; NULL if that fails. */
static char *cache_folder(const char *name)
{
    g_autofree char *relative = g_build_filename(g_get_user_cache_dir(), PACKAGE, name, NULL);
    return g_mkdir_with_parents(relative, 0700) == 0 ? g_canonicalize_filename(relative, NULL) : NULL;
}

bool swt_run_prepare(SwtRun *run, SwtLayerMode mode, size_t bytes, GError **error)
{
    run->descriptor = memfd_create(PACKAGE, MFD_CLOEXEC);
    void *memory = run->descriptor < 0 || ftruncate(run->descriptor, (off_t)bytes) != 0
                       ? MAP_FAILED
                       : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, run->descriptor, 0);
    if (memory == MAP_FAILED)
        return swt_fail(error, SWT_ERROR_MACHINE, "cannot share memory with the application: %s",
                        g_strerror(errno));
    SwtShared *shared = run->shared = memory;
    run->bytes = bytes;
    g_autofree char *token = g_uuid_string_random(), *binaries = cache_folder("binaries");
    g_strlcpy(shared->token, token, sizeof shared->token);
    g_strlcpy(shared->version, PACKAGE_VERSION, sizeof shared->version);
    g_strlcpy(shared->binaries, binaries ?: "", sizeof shared->binaries);
    shared->mode = mode;
    return true;
}

char *swt_run_address(const SwtRun *run)
{
    return g_strdup_printf("%s:/proc/%d/fd/%d", run->shared->token, getpid(), run->descriptor);
}

/* The layer comes first, since ocl-icd leaves only the first to the children of a process that has loaded
 * them. OpenCV gets a cache of its own, in which the layer knows the source of every binary. */
static GStrv make_environment(const SwtRun *run, const char *layer)
{
    const char *others = g_getenv("OPENCL_LAYERS") ?: "";
    g_autofree char *layers = g_strconcat(layer, *others ? ":" : "", others, NULL);
    g_autofree char *shared = swt_run_address(run);
    g_autofree char *opencv = cache_folder("binaries/opencv");
    GStrv environment = g_environ_setenv(g_get_environ(), "OPENCL_LAYERS", layers, true);
    environment = g_environ_setenv(environment, SWT_SHARED_VARIABLE, shared, true);
    return opencv ? g_environ_setenv(environment, "OPENCV_OPENCL_CACHE_DIR", opencv, false) : environment;
}

static int start(char *const *words, char *const *environment, bool yields_output, const sigset_t *mask,
                 pid_t *child)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawn_file_actions_init(&actions);
    if (yields_output)
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    int cause = posix_spawnp(child, words[0], &actions, &attributes, words, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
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

bool swt_run_application(SwtRun *run, const char *layer, char *const *words, bool yields_output,
                         GError **error)
{
    sigset_t earlier, blocked = block_signals(&earlier);
    signal(SIGCHLD, SIG_DFL);
    pid_t child = 0;
    g_auto(GStrv) environment = make_environment(run, layer);
    int cause = start(words, environment, yields_output, &earlier, &child);
    while (!cause && waitpid(child, &run->status, WNOHANG) == 0) {
        siginfo_t info;
        int number = sigwaitinfo(&blocked, &info);
        bool reached_child = info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT); /* a key */
        if (number > 0 && number != SIGCHLD && !reached_child && info.si_pid != child)
            kill(child, number);
    }
    while (sigtimedwait(&blocked, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    return !cause || swt_fail(error, SWT_ERROR_INPUT, "cannot run '%s': %s", words[0], g_strerror(cause));
}

bool swt_run_has_stragglers(const SwtRun *run)
{
    return flock(run->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

void swt_run_await_stragglers(const SwtRun *run)
{
    sigset_t earlier, blocked = block_signals(&earlier);
    while (swt_run_has_stragglers(run) &&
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

void swt_run_clear(SwtRun *run)
{
    if (run->shared) {
        munmap(run->shared, run->bytes);
        close(run->descriptor);
    }
}
