/* Launches under `capture`. Each is timed by its event, which is looked at when the application next launches
 * or waits. A sampled one is waited for, to record its results, unless that could block for ever.
 * Where events give no time, every launch is waited for, and timed by the host. */
#include "base/clock.h"
#include "capture/layer/snapshot.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_MS = 30000, MAX_PAUSE_NS = 1000000, MISSES_AFTER_WAIT = 64 };

typedef struct Pending {
    struct Pending *next;
    cl_event event;
    SwtTally tally;
    SwtMemorySnapshot *snapshot;
    double start_ms, host_ms; /* 0 unless the host times it */
} Pending;

typedef struct {
    Pending *first, *last;
} PendingList;

static PendingList pending;
static pthread_mutex_t pending_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic pid_t own_process;

/* A launch may depend on a user event that this very thread is to set, and a driver's callback must not
 * block. */
static atomic_long open_user_events;
static _Thread_local unsigned callback_depth;

/* Puts `list` before the pending launches, or after them. */
static void add_pending(PendingList list, bool is_older)
{
    pthread_mutex_lock(&pending_lock);
    PendingList front = is_older ? list : pending, back = is_older ? pending : list;
    if (front.last)
        front.last->next = back.first;
    pending = (PendingList){front.first ?: back.first, back.first ? back.last : front.last};
    pthread_mutex_unlock(&pending_lock);
}

static cl_int status_of(cl_event event)
{
    cl_int status = CL_INVALID_EVENT;
    swt_driver.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

/* Records and frees a launch that has ended. */
static void settle(Pending *launch, bool is_untouched)
{
    cl_ulong start = 0, end = 0;
    bool is_profiled =
        !swt_driver.clGetEventProfilingInfo(launch->event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                            NULL) &&
        !swt_driver.clGetEventProfilingInfo(launch->event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    double event_ms = is_profiled ? swt_event_ms(start, end) : 0;
    double time_ms = event_ms > 0 ? event_ms : launch->host_ms;
    launch->tally.kernel->lacks_clock = event_ms == 0;
    if (time_ms > 0)
        swt_tally_time(launch->tally, time_ms, event_ms == 0);
    if (launch->snapshot && status_of(launch->event) == CL_COMPLETE)
        swt_snapshot_store(launch->snapshot, time_ms, is_untouched);
    else if (launch->snapshot)
        swt_snapshot_abandon(launch->snapshot, SWT_OBSTACLE_NONE);
    swt_driver.clReleaseEvent(launch->event);
    free(launch);
}

/* Settles the launches that have ended, oldest first, until it has met `misses` that have not. */
static void collect(size_t misses)
{
    pthread_mutex_lock(&pending_lock);
    PendingList list = pending;
    pending = (PendingList){0};
    pthread_mutex_unlock(&pending_lock);
    Pending *previous = NULL;
    for (Pending **link = &list.first, *launch; (launch = *link) && misses > 0;) {
        if (status_of(launch->event) > CL_COMPLETE || (launch->snapshot && callback_depth > 0)) {
            misses--;
            previous = launch;
            link = &launch->next;
            continue;
        }
        *link = launch->next;
        list.last = launch == list.last ? previous : list.last;
        settle(launch, false);
    }
    add_pending(list, true);
}

void swt_capture_end(void)
{
    if (getpid() == atomic_exchange(&own_process, 0))
        collect(SIZE_MAX);
}

/* Polls, since the launch may depend on something that the application is yet to do and the layer cannot see.
 */
static bool wait_for(const SwtRequest *request, cl_event event)
{
    if (callback_depth > 0 || open_user_events > 0)
        return false;
    for (cl_uint index = 0; index < request->wait_count; index++) {
        cl_command_queue queue = NULL;
        swt_driver.clGetEventInfo(request->waits[index], CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
        if (queue)
            swt_driver.clFlush(queue);
    }
    swt_driver.clFlush(request->queue);
    double deadline = swt_now_ms() + PATIENCE_MS;
    for (long pause = 1000; status_of(event) > CL_COMPLETE; pause += pause < MAX_PAUSE_NS ? pause / 4 : 0) {
        if (open_user_events > 0 || swt_now_ms() > deadline)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
    }
    return true;
}

/* The host can time a launch once all that it must wait for has ended. */
static cl_int submit_timed(const SwtRequest *request, Pending *launch)
{
    cl_event marker = NULL;
    if (launch->tally.kernel->lacks_clock &&
        !swt_driver.clEnqueueMarkerWithWaitList(request->queue, request->wait_count, request->waits,
                                                &marker)) {
        launch->start_ms = wait_for(request, marker) ? swt_now_ms() : 0;
        swt_driver.clReleaseEvent(marker);
    }
    return swt_request_submit(request);
}

/* If the driver refuses the launch behind the copies, it gets the request as the application made it. */
static cl_int submit(const SwtRequest *request, Pending *launch)
{
    SwtRequest timed = *request;
    timed.event = &launch->event;
    if (launch->snapshot) {
        SwtRequest sampled = timed;
        swt_snapshot_precede(launch->snapshot, &sampled);
        if (submit_timed(&sampled, launch) == CL_SUCCESS)
            return CL_SUCCESS;
        swt_snapshot_abandon(launch->snapshot, SWT_OBSTACLE_COPY);
        launch->snapshot = NULL;
    }
    return submit_timed(&timed, launch);
}

cl_int swt_capture_launch(const SwtRequest *request, const SwtNDRange *range, cl_device_id device)
{
    SwtLayerKernel *kernel = swt_kernel_find(request->kernel);
    const SwtRoutine *routine = kernel ? swt_kernel_routine(kernel, device, swt_tally_bind) : NULL;
    Pending *launch = routine ? calloc(1, sizeof *launch) : NULL;
    if (!launch)
        return swt_request_submit(request);
    collect(1);
    swt_kernel_review(kernel);
    if (swt_tally_count(routine, kernel, range, &launch->tally))
        launch->snapshot = swt_snapshot_begin(request, range, kernel, launch->tally);
    cl_int status = launch->tally.class ? submit(request, launch) : swt_request_submit(request);
    if (status != CL_SUCCESS && launch->tally.class)
        swt_tally_retract(launch->tally, range);
    if (status != CL_SUCCESS || !launch->event) {
        free(launch);
        return status;
    }
    if (request->event) {
        *request->event = launch->event;
        swt_driver.clRetainEvent(launch->event);
    }
    if ((launch->snapshot || launch->start_ms > 0) && wait_for(request, launch->event)) {
        launch->host_ms = launch->start_ms > 0 ? swt_now_ms() - launch->start_ms : 0;
        settle(launch, true);
    } else {
        add_pending((PendingList){launch, launch}, false);
    }
    return CL_SUCCESS;
}

static cl_int finish(cl_command_queue queue)
{
    cl_int status = swt_driver.clFinish(queue);
    collect(SIZE_MAX);
    return status;
}

static cl_int after_wait(cl_int status)
{
    collect(MISSES_AFTER_WAIT);
    return status;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    return after_wait(swt_driver.clWaitForEvents(count, events));
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                          void *target, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return after_wait(swt_driver.clEnqueueReadBuffer(queue, buffer, blocks, offset, bytes, target, wait_count,
                                                     waits, event));
}

static cl_int release_queue(cl_command_queue queue)
{
    collect(MISSES_AFTER_WAIT);
    return swt_driver.clReleaseCommandQueue(queue);
}

static cl_event create_user_event(cl_context context, cl_int *status)
{
    cl_event event = swt_driver.clCreateUserEvent(context, status);
    open_user_events += event != NULL;
    return event;
}

static cl_int set_user_event(cl_event event, cl_int execution_status)
{
    cl_int status = swt_driver.clSetUserEventStatus(event, execution_status);
    open_user_events -= status == CL_SUCCESS;
    return status;
}

typedef struct {
    void(CL_CALLBACK *function)(cl_event event, cl_int status, void *data);
    void *data;
} Callback;

static void run_callback(cl_event event, cl_int status, void *data)
{
    Callback callback = *(Callback *)data;
    free(data);
    callback_depth++;
    callback.function(event, status, callback.data);
    callback_depth--;
}

static cl_int set_callback(cl_event event, cl_int type, void(CL_CALLBACK *function)(cl_event, cl_int, void *),
                           void *data)
{
    Callback *callback = function ? malloc(sizeof *callback) : NULL;
    if (!callback)
        return swt_driver.clSetEventCallback(event, type, function, data);
    *callback = (Callback){function, data};
    cl_int status = swt_driver.clSetEventCallback(event, type, run_callback, callback);
    if (status != CL_SUCCESS)
        free(callback);
    return status;
}

void swt_hook_events(cl_icd_dispatch *table)
{
    own_process = getpid();
    table->clFinish = finish;
    table->clWaitForEvents = wait_for_events;
    table->clEnqueueReadBuffer = read_buffer;
    table->clReleaseCommandQueue = release_queue;
    table->clCreateUserEvent = create_user_event;
    table->clSetUserEventStatus = set_user_event;
    table->clSetEventCallback = set_callback;
}
