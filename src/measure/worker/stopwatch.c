#include "measure/worker/stopwatch.h"

#include "measure/worker/cores.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* How often this process was stopped and continued, for another worker's timing. */
static atomic_uint continuations;

/* The moment when a first launch began to run, from the driver's thread. */
typedef struct {
    SwtLaunchTimer timer; /* first, so that its call finds the rest */
    SwtStopwatch *stopwatch;
    GMutex mutex;
    GCond signal;
    bool has_begun;
    gint64 time_us;
    unsigned continuations;
} Beginning;

static void count_continuation(G_GNUC_UNUSED int number)
{
    continuations++;
}

void swt_stopwatch_init(SwtStopwatch *stopwatch, const SwtDevice *device, int socket)
{
    *stopwatch = (SwtStopwatch){.device = device,
                                .socket = socket,
                                .threads = device->info.is_processor ? swt_cores_find_threads() : NULL};
    sigaction(SIGCONT, &(struct sigaction){.sa_handler = count_continuation, .sa_flags = SA_RESTART}, NULL);
}

double swt_stopwatch_start_up_ms(const SwtStopwatch *stopwatch)
{
    return stopwatch->device->info.is_processor ? 3 : 0.05;
}

void swt_stopwatch_announce(SwtStopwatch *stopwatch, SwtActivityKind kind)
{
    SwtActivity activity = {kind, stopwatch->target};
    swt_message_send(stopwatch->socket, &(SwtMessage){SWT_NOTICE_ACTIVITY, {SWT_PART(activity)}});
    if (stopwatch->is_quiet && !swt_activity_keeps_quiet(kind)) {
        stopwatch->is_quiet = false;
        swt_cores_pin(stopwatch->threads, false);
    }
}

static void ask_for_quiet(const SwtStopwatch *stopwatch)
{
    swt_message_send(stopwatch->socket, &(SwtMessage){.kind = SWT_NOTICE_QUIET});
}

static void await_quiet(SwtStopwatch *stopwatch)
{
    g_auto(SwtMessage) grant = {0};
    if (!swt_message_receive(stopwatch->socket, &grant))
        _exit(EXIT_FAILURE);
    stopwatch->is_quiet = true;
    swt_cores_pin(stopwatch->threads, true);
}

void swt_stopwatch_begin_alone(SwtStopwatch *stopwatch)
{
    swt_stopwatch_announce(stopwatch, SWT_ACTIVITY_RUNNING);
    if (stopwatch->device->info.is_processor && !stopwatch->is_quiet) {
        ask_for_quiet(stopwatch);
        await_quiet(stopwatch);
    }
}

/* A callback must not block, so the kernel starts while the coordinator is still stopping the others. */
static void note_beginning(SwtLaunchTimer *timer)
{
    Beginning *beginning = (Beginning *)timer;
    g_mutex_lock(&beginning->mutex);
    beginning->continuations = continuations;
    beginning->time_us = g_get_monotonic_time();
    swt_stopwatch_announce(beginning->stopwatch, SWT_ACTIVITY_RUNNING);
    ask_for_quiet(beginning->stopwatch);
    beginning->has_begun = true;
    g_cond_signal(&beginning->signal);
    g_mutex_unlock(&beginning->mutex);
}

/* The ms for which a launch that compiled first is known to have run alone. */
static double time_alone(Beginning *beginning, gint64 end_us)
{
    g_mutex_lock(&beginning->mutex);
    while (!beginning->has_begun) /* a driver may call back late */
        g_cond_wait(&beginning->signal, &beginning->mutex);
    g_mutex_unlock(&beginning->mutex);
    await_quiet(beginning->stopwatch);
    return beginning->continuations == continuations ? 1e-3 * (double)(end_us - beginning->time_us) : 0;
}

bool swt_stopwatch_launch(SwtStopwatch *stopwatch, void *kernel, const SwtLaunch *launch,
                          const SwtLaunchValue *values, bool is_first, SwtLap *lap, GError **error)
{
    bool compiles = is_first && stopwatch->device->info.is_processor;
    if (compiles)
        swt_stopwatch_announce(stopwatch, SWT_ACTIVITY_FINISHING_BUILD);
    else
        swt_stopwatch_begin_alone(stopwatch);

    static Beginning beginning; /* outlives a failed launch, after which the call may still come */
    beginning.timer.on_start = note_beginning;
    beginning.stopwatch = stopwatch;
    beginning.has_begun = false;
    SwtLaunchTimer *timer = compiles ? &beginning.timer : &(SwtLaunchTimer){0};
    gint64 start_us = g_get_monotonic_time();
    if (!stopwatch->device->backend->launch(stopwatch->device, kernel, launch, values, timer, error))
        return false;
    gint64 end_us = g_get_monotonic_time();
    double alone_ms = compiles ? time_alone(&beginning, end_us) : 0;
    double wall_ms = 1e-3 * (double)(end_us + 1 - start_us);
    /* The host's time is an upper bound, so a launch that the device's clock missed cannot win by it. For a
     * first launch it may include compiling. */
    lap->ms = timer->ms > 0 ? MIN(timer->ms, wall_ms) : wall_ms;
    lap->is_undisturbed = (timer->ms > 0 || !is_first) && (!compiles || lap->ms <= alone_ms + 0.5);
    return true;
}
