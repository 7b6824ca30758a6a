/* Preloaded into a user's build, it catches compilers by whatever path they are called. Preloaded into a
 * user's program, it samples it, which needs no permission. It uses only libc. */
#include "capture/compiler/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { SAMPLE_NS = 1000000, DENSE_SAMPLE_NS = 250000, SAMPLES_DESCRIPTOR = 200 };

static int samples;
static uint64_t load_addresses[SWT_MOST_PARTS]; /* the executable's first; 0 for a part that is not loaded */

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
    uint64_t address = (uint64_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined __aarch64__
    uint64_t address = context->uc_mcontext.pc;
#else
    uint64_t address = !context; /* in no function */
#endif
    uint64_t part = 0;
    for (uint64_t other = 1; other < SWT_MOST_PARTS; other++)
        if (load_addresses[other] && address - load_addresses[other] < address - load_addresses[part])
            part = other;
    address = address - load_addresses[part] + (part << SWT_PART_SHIFT);
    int cause = errno;
    (void)!write(samples, &address, sizeof address);
    errno = cause;
}

static int note_load_address(struct dl_phdr_info *info, __attribute__((unused)) size_t size,
                             __attribute__((unused)) void *data)
{
    const char *name = strstr(info->dlpi_name, "/" SWT_PART_PREFIX);
    if (name || !*info->dlpi_name)
        load_addresses[name ? strtoul(name + sizeof SWT_PART_PREFIX, NULL, 10) % SWT_MOST_PARTS : 0] =
            info->dlpi_addr;
    return 0;
}

/* A timer of processor time fires only at the kernel's ticks, too seldom to time a short run's files. This
 * fires only in the program's own code, and so interrupts no system call. */
static bool start_event(void)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = DENSE_SAMPLE_NS,
                                    .exclude_kernel = 1};
    int low = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    int file = fcntl(low, F_DUPFD_CLOEXEC, SAMPLES_DESCRIPTOR);
    close(low);
    return fcntl(file, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()}) == 0 &&
           fcntl(file, F_SETSIG, SIGPROF) == 0 && fcntl(file, F_SETFL, O_ASYNC) == 0;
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
    if (!(getenv(SWT_DENSE_VARIABLE) && start_event()) &&
        timer_create(CLOCK_PROCESS_CPUTIME_ID,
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
