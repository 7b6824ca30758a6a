/* Preloaded into a user's build, it catches compilers by whatever path they are called. Preloaded into a
 * user's program, it samples it, which needs no permission. It uses only libc. */
#include "capture/compiler/preload.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { SAMPLE_NS = 1000000, SAMPLES_DESCRIPTOR = 200 };

static int samples;
static uint64_t load_address;

/* As in x86_64-linux-gnu-g++-12. */
static bool is_compiler(const char *path)
{
    static const char *const names[] = {"gcc", "g++", "gfortran", "clang", "clang++", NULL};
    const char *end = path + strlen(path);
    while (end > path && strchr("0123456789.-", end[-1]))
        end--;
    const char *start = end;
    while (start > path && !strchr("/-", start[-1]))
        start--;
    for (const char *const *name = names; *name; name++)
        if (strlen(*name) == (size_t)(end - start) && strncmp(*name, start, strlen(*name)) == 0)
            return true;
    return false;
}

static void take_sample(__attribute__((unused)) int number, __attribute__((unused)) siginfo_t *info,
                        void *data)
{
    const ucontext_t *context = data;
#if defined __x86_64__
    uint64_t address = (uint64_t)context->uc_mcontext.gregs[REG_RIP] - load_address;
#elif defined __aarch64__
    uint64_t address = context->uc_mcontext.pc - load_address;
#else
    uint64_t address = !context; /* in no function */
#endif
    (void)!write(samples, &address, sizeof address);
}

static int note_load_address(struct dl_phdr_info *info, __attribute__((unused)) size_t size,
                             __attribute__((unused)) void *data)
{
    load_address = info->dlpi_addr;
    return 1; /* the executable comes first */
}

/* Such a timer, unlike setitimer's, does not outlast an exec. */
static void start_sampling(const char *path)
{
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT, 0600);
    samples = fcntl(file, F_DUPFD_CLOEXEC, SAMPLES_DESCRIPTOR);
    close(file);
    dl_iterate_phdr(note_load_address, NULL);
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    timer_t timer = NULL;
    if (timer_create(CLOCK_PROCESS_CPUTIME_ID,
                     &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF}, &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){{0, SAMPLE_NS}, {0, SAMPLE_NS}}, NULL);
}

__attribute__((constructor)) static void start(int count, char **words)
{
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return;
    const char *sampled = getenv(SWT_SAMPLED_VARIABLE), *output = getenv(SWT_SAMPLES_VARIABLE);
    if (sampled && output && strcmp(sampled, path) == 0)
        start_sampling(output);
    char *interceptor = getenv(SWT_INTERCEPTOR_VARIABLE);
    char **all = interceptor && is_compiler(path) ? calloc((size_t)count + 3, sizeof *all) : NULL;
    if (!all)
        return;
    all[0] = interceptor;
    all[1] = "intercept";
    all[2] = (char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    memcpy(all + 3, words + 1, (size_t)(count - 1) * sizeof *all);
    execv(interceptor, all);
    free(all);
}
