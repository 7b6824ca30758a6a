#include "measure/worker/stopwatch.h"

#include "base/clock.h"
#include "measure/worker/cores.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* How often this process was stopped and continued, for another worker's timing. */
static atomic_uint continuations;

/* The moment when a first launch began to run, from the driver's thread. */
typedef struct {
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
static void CL_CALLBACK note_beginning(G_GNUC_UNUSED cl_event event, G_GNUC_UNUSED cl_int status, void *data)
{
    Beginning *beginning = data;
    g_mutex_lock(&beginning->mutex);
    beginning->continuations = continuations;
    beginning->time_us = g_get_monotonic_time();
    swt_stopwatch_announce(beginning->stopwatch, SWT_ACTIVITY_RUNNING);
    ask_for_quiet(beginning->stopwatch);
    beginning->has_begun = true;
    g_cond_signal(&beginning->signal);
    g_mutex_unlock(&beginning->mutex);
}

/* Waits for a launch that compiles first. Gives the ms for which it is known to have run alone. */
static bool await_compiling_launch(SwtStopwatch *stopwatch, cl_event event, double *alone_ms, GError **error)
{
    static Beginning beginning; /* outlives a failed wait, after which the callback may still come */
    beginning.stopwatch = stopwatch;
    beginning.has_begun = false;
    if (!SWT_OPENCL(error, clSetEventCallback, event, CL_RUNNING, note_beginning, &beginning) ||
        !SWT_OPENCL(error, clWaitForEvents, 1, &event))
        return false;
    gint64 end_us = g_get_monotonic_time();
    g_mutex_lock(&beginning.mutex);
    while (!beginning.has_begun) /* a driver may call back late */
        g_cond_wait(&beginning.signal, &beginning.mutex);
    g_mutex_unlock(&beginning.mutex);
    await_quiet(stopwatch);
    *alone_ms = beginning.continuations == continuations ? 1e-3 * (double)(end_us - beginning.time_us) : 0;
    return true;
}

bool swt_enqueue_launch(const SwtDevice *device, cl_kernel kernel, const SwtLaunch *launch, cl_event *event,
                        GError **error)
{
    return SWT_OPENCL(error, clEnqueueNDRangeKernel, device->queue, kernel, launch->dimensions,
                      launch->offset, launch->global, launch->local[0] ? launch->local : NULL, 0, NULL,
                      event);
}

static bool read_time(cl_event event, double *ms, GError **error)
{
    cl_ulong start = 0, end = 0;
    if (!SWT_OPENCL(error, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                    NULL) ||
        !SWT_OPENCL(error, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL))
        return false;
    *ms = swt_event_ms(start, end);
    return true;
}

bool swt_stopwatch_launch(SwtStopwatch *stopwatch, cl_kernel kernel, const SwtLaunch *launch, bool is_first,
                          SwtLap *lap, GError **error)
{
    bool compiles = is_first && stopwatch->device->info.is_processor;
    if (compiles)
        swt_stopwatch_announce(stopwatch, SWT_ACTIVITY_FINISHING_BUILD);
    else
        swt_stopwatch_begin_alone(stopwatch);

    cl_event event = NULL;
    gint64 start_us = g_get_monotonic_time();
    if (!swt_enqueue_launch(stopwatch->device, kernel, launch, &event, error))
        return false;
    double alone_ms = 0;
    bool finished = compiles ? await_compiling_launch(stopwatch, event, &alone_ms, error)
                             : SWT_OPENCL(error, clWaitForEvents, 1, &event);
    double wall_ms = 1e-3 * (double)(g_get_monotonic_time() + 1 - start_us);
    double event_ms = 0;
    finished = finished && read_time(event, &event_ms, error);
    clReleaseEvent(event);
    /* The host's time is an upper bound, so a launch that the device's clock missed cannot win by it. For a
     * first launch it may include compiling. */
    lap->ms = event_ms > 0 ? MIN(event_ms, wall_ms) : wall_ms;
    lap->is_undisturbed = finished && (event_ms > 0 || !is_first) && (!compiles || lap->ms <= alone_ms + 0.5);
    return finished;
}
