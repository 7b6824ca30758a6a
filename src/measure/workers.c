#include "measure/workers.h"

#include "measure/worker/outputs.h"

#include <math.h>
#include <poll.h>
#include <signal.h>

/* Opening a device; computing a workload's reference; filling gigabytes from a generator. */
enum { OPEN_TIMEOUT_SECONDS = 120, VERIFY_TIMEOUT_SECONDS = 600, PREPARE_TIMEOUT_SECONDS = 3600 };

/* Deadlines are looked at this often. A far longer gap means that this process was not running. */
enum { LOOK_US = 100000, SUSPENSION_US = 5 * LOOK_US };

/* For what surrounds a launch: messages, and the resetting of buffers. */
#define LAUNCH_SLACK_SECONDS 0.05

bool swt_workers_init(SwtWorkers *workers, int arbiter, bool is_alone, GError **error)
{
    *workers = (SwtWorkers){.all = g_ptr_array_new()};
    swt_turns_join(&workers->turns, arbiter);
    if (is_alone && swt_spares_join(&workers->spares))
        workers->scratch = workers->spares.scratch;
    return workers->scratch.path || swt_scratch_create(&workers->scratch, error);
}

static void spare_workers(SwtWorkers *workers)
{
    for (guint index = 0; index < workers->all->len; index++) {
        SwtWorker *worker = workers->all->pdata[index];
        bool is_sound = worker->process.socket >= 0 && !worker->stopped_us &&
                        (!worker->is_busy || worker->request <= SWT_REQUEST_OPEN);
        if (is_sound && swt_spares_keep(&(SwtSpare){worker->process, worker->is_busy, worker->attempts}))
            g_free(g_ptr_array_steal_index(workers->all, index--));
    }
}

void swt_workers_clear(SwtWorkers *workers)
{
    if (workers->spares.scratch.path)
        spare_workers(workers);
    /* All are killed before any is waited for, so that they release the device together. */
    for (guint index = 0; index < workers->all->len; index++)
        swt_process_signal(&((SwtWorker *)workers->all->pdata[index])->process, SIGKILL);
    while (workers->all->len)
        swt_workers_remove(workers, workers->all->pdata[0]);
    g_ptr_array_unref(workers->all);
    if (!workers->spares.scratch.path)
        swt_scratch_remove(&workers->scratch);
    swt_spares_close(&workers->spares);
    swt_turns_leave(&workers->turns);
}

SwtWorker *swt_workers_add(SwtWorkers *workers, GError **error)
{
    g_autofree SwtWorker *worker = g_new0(SwtWorker, 1);
    SwtSpare spare;
    if (workers->spares.scratch.path && swt_spares_take(!workers->has_added, &spare))
        *worker = (SwtWorker){spare.process, spare.owes_answer, .since_us = g_get_monotonic_time(),
                              .attempts = spare.attempts};
    else if (!swt_process_start(&worker->process, workers->scratch.path, error))
        return NULL;
    workers->has_added = true;
    g_ptr_array_add(workers->all, worker);
    return g_steal_pointer(&worker);
}

bool swt_workers_keep_quiet(const SwtWorkers *workers)
{
    return workers->timed || workers->turns.decision.pause;
}

/* A GPU is timed without asking, so its whole attempt counts. */
static bool is_timing(const SwtWorkers *workers)
{
    for (guint index = 0; index < workers->all->len && !workers->is_processor; index++) {
        const SwtWorker *worker = workers->all->pdata[index];
        if (worker->is_busy && worker->request == SWT_REQUEST_ATTEMPT)
            return true;
    }
    return workers->has_turn;
}

static void set_stopped(SwtWorker *worker, bool is_stopped)
{
    if (is_stopped == (worker->stopped_us != 0))
        return;
    gint64 now_us = g_get_monotonic_time();
    swt_process_signal(&worker->process, is_stopped ? SIGSTOP : SIGCONT);
    worker->since_us += is_stopped ? 0 : now_us - worker->stopped_us;
    worker->stopped_us = is_stopped ? now_us : 0;
}

/* Stops and continues the workers as the turns demand. A timed worker is stopped too while it waits for its
 * turn, which tells it that a launch under way was not alone. */
static void keep_order(SwtWorkers *workers)
{
    bool gets_turn = workers->timed && !workers->has_turn && swt_turns_is_granted(&workers->turns);
    workers->has_turn |= gets_turn;
    bool is_paused = workers->turns.decision.pause && !is_timing(workers);
    for (guint index = 0; index < workers->all->len; index++) {
        SwtWorker *worker = workers->all->pdata[index];
        bool must_wait = workers->timed ? worker != workers->timed || !workers->has_turn : is_paused;
        set_stopped(worker, worker->is_busy && must_wait);
    }
    if (is_paused)
        swt_turns_obey(&workers->turns);
    if (gets_turn) {
        workers->timed->since_us = g_get_monotonic_time();
        swt_message_send(workers->timed->process.socket, &(SwtMessage){.kind = SWT_GRANT_QUIET});
    }
}

static void begin_timing(SwtWorkers *workers, SwtWorker *worker)
{
    workers->timed = worker;
    workers->has_turn = false;
    swt_turns_ask(&workers->turns);
    keep_order(workers);
}

static void end_timing(SwtWorkers *workers, const SwtWorker *worker)
{
    if (workers->timed == worker) {
        workers->timed = NULL;
        workers->has_turn = false;
        swt_turns_release(&workers->turns);
    }
    keep_order(workers);
}

static char *end_worker(SwtWorkers *workers, SwtWorker *worker, bool *was_killed)
{
    char *ending = worker->process.socket >= 0 ? swt_process_end(&worker->process, was_killed) : NULL;
    worker->is_busy = false;
    end_timing(workers, worker);
    return ending;
}

void swt_workers_remove(SwtWorkers *workers, SwtWorker *worker)
{
    if (workers->has_room && worker->process.socket >= 0)
        swt_process_dismiss(&worker->process);
    g_free(end_worker(workers, worker, &(bool){false}));
    g_ptr_array_remove(workers->all, worker);
    g_free(worker);
}

void swt_worker_request(SwtWorker *worker, const SwtMessage *request)
{
    g_free(swt_process_take_output(&worker->process));
    worker->is_busy = true;
    worker->was_suspended = false;
    worker->request = request->kind;
    worker->activity = (SwtActivity){SWT_ACTIVITY_BUILDING, SWT_ON_CANDIDATE};
    worker->since_us = g_get_monotonic_time();
    swt_message_send(worker->process.socket, request);
}

static double timeout_s(const SwtWorkers *workers, const SwtWorker *worker)
{
    if (worker->request == SWT_REQUEST_DEVICES || worker->request == SWT_REQUEST_OPEN ||
        worker->request == SWT_REQUEST_CONTROL)
        return OPEN_TIMEOUT_SECONDS;
    if (worker->request == SWT_REQUEST_PREPARE || worker->request == SWT_REQUEST_EXAMINE)
        return PREPARE_TIMEOUT_SECONDS;
    if (worker->activity.kind == SWT_ACTIVITY_VERIFYING)
        return VERIFY_TIMEOUT_SECONDS;
    if (worker->activity.kind == SWT_ACTIVITY_WARMING_UP)
        return workers->launch_timeout_s + workers->build_timeout_s / 4;
    if (worker->activity.kind != SWT_ACTIVITY_RUNNING)
        return workers->build_timeout_s;
    /* A reference kernel may be far slower than any configuration. */
    return worker->activity.target == SWT_ON_BASELINE
               ? MAX(workers->launch_timeout_s, workers->build_timeout_s)
               : workers->launch_timeout_s;
}

static double deadline_us(const SwtWorkers *workers, const SwtWorker *worker)
{
    return (double)worker->since_us + 1e6 * (timeout_s(workers, worker) + LAUNCH_SLACK_SECONDS);
}

static void report_loss(SwtWorkers *workers, SwtWorker *worker, bool timed_out, SwtReply *reply)
{
    SwtActivityKind kind = worker->activity.kind;
    /* A kernel can crash before the notice that its first launch has finished compiling. */
    bool was_building = kind == SWT_ACTIVITY_BUILDING || (timed_out && kind == SWT_ACTIVITY_FINISHING_BUILD);
    SwtPhase phase = was_building                     ? SWT_PHASE_BUILD
                     : kind == SWT_ACTIVITY_VERIFYING ? SWT_PHASE_VERIFY
                                                      : SWT_PHASE_LAUNCH;
    g_autofree char *output = swt_process_take_output(&worker->process);
    g_autofree char *ending = end_worker(workers, worker, &reply->was_killed);
    reply->was_killed &= !timed_out;
    reply->worker = worker;
    reply->is_lost = true;
    reply->loss.log = output ? strdup(output) : NULL;
    if (timed_out) {
        reply->loss.deadline_s = timeout_s(workers, worker);
        swt_trial_fail(&reply->loss, SWT_STATUS_TIMED_OUT, phase, "did not finish within %.3g s",
                       reply->loss.deadline_s);
    } else {
        swt_trial_fail(&reply->loss, SWT_STATUS_CRASHED, phase, "the worker ended with %s", ending);
    }
}

/* Reads one message; true when it ends the request. */
static bool listen_to(SwtWorkers *workers, SwtWorker *worker, SwtReply *reply)
{
    g_auto(SwtMessage) message = {0};
    gint64 now_us = g_get_monotonic_time();
    if (!swt_message_receive(worker->process.socket, &message)) {
        report_loss(workers, worker, false, reply);
        return true;
    }
    if (message.kind == SWT_NOTICE_QUIET) {
        begin_timing(workers, worker);
        return false;
    }
    if (message.kind == SWT_NOTICE_OUTPUTS) {
        if (worker->job)
            swt_outputs_inspect(&message, worker->process.socket, workers->inspector, worker->job->config);
        worker->since_us = g_get_monotonic_time();
        return false;
    }
    if (message.kind == SWT_NOTICE_ACTIVITY) {
        swt_message_record(&message, 0, &worker->activity, sizeof worker->activity);
        worker->since_us = now_us;
        if (!swt_activity_keeps_quiet(worker->activity.kind))
            end_timing(workers, worker);
        return false;
    }
    worker->is_busy = false;
    end_timing(workers, worker);
    reply->worker = worker;
    reply->answer = message;
    reply->elapsed_ms = 1e-3 * (double)(now_us - worker->since_us);
    message = (SwtMessage){0};
    return true;
}

static bool is_working(const SwtWorker *worker)
{
    return worker->is_busy && !worker->stopped_us;
}

/* Fills in the workers' sockets, and returns for how many ms they may be waited for. */
static int watch_workers(SwtWorkers *workers, gint64 until_us, struct pollfd *sockets)
{
    double wake_us = fmin((double)until_us, (double)swt_turns_beat(&workers->turns));
    for (guint index = 0; index < workers->all->len; index++) {
        const SwtWorker *worker = workers->all->pdata[index];
        sockets[index] =
            (struct pollfd){.fd = is_working(worker) ? worker->process.socket : -1, .events = POLLIN};
        if (is_working(worker))
            wake_us = MIN(wake_us, deadline_us(workers, worker));
    }
    double wait_ms = ceil(1e-3 * (wake_us - (double)g_get_monotonic_time()));
    return (int)CLAMP(wait_ms, 0, 1e-3 * LOOK_US);
}

/* Asking reads a file, which the many short activities are spared. */
static bool is_stopped_from_outside(const SwtWorker *worker, gint64 now_us)
{
    return now_us - worker->since_us > LOOK_US / 2 && swt_process_is_stopped(&worker->process);
}

/* Time in which the whole job was suspended, or a worker alone, does not count towards a deadline. */
static void discount_suspension(SwtWorkers *workers, gint64 now_us)
{
    for (guint index = 0; index < workers->all->len; index++) {
        SwtWorker *worker = workers->all->pdata[index];
        gint64 unseen_us = now_us - MAX(workers->looked_us, worker->since_us);
        if (is_working(worker) && (unseen_us > SUSPENSION_US || is_stopped_from_outside(worker, now_us))) {
            worker->since_us += unseen_us;
            worker->was_suspended = true;
        }
    }
    workers->looked_us = now_us;
}

static bool serve_workers(SwtWorkers *workers, const struct pollfd *sockets, SwtReply *reply)
{
    gint64 now_us = g_get_monotonic_time();
    discount_suspension(workers, now_us);
    for (guint index = 0; index < workers->all->len; index++) {
        SwtWorker *worker = workers->all->pdata[index];
        if (sockets[index].fd < 0 || !is_working(worker))
            continue;
        if (sockets[index].revents && listen_to(workers, worker, reply))
            return true;
        if (!sockets[index].revents && (double)now_us >= deadline_us(workers, worker)) {
            report_loss(workers, worker, true, reply);
            return true;
        }
    }
    return false;
}

bool swt_workers_wait(SwtWorkers *workers, gint64 until_us, int wake, SwtReply *reply)
{
    *reply = (SwtReply){.loss = swt_trial_empty()};
    guint count = workers->all->len;
    g_autofree struct pollfd *sockets = g_new0(struct pollfd, count + 2);
    struct pollfd *arbiter = &sockets[count], *waker = &sockets[count + 1];
    *arbiter = (struct pollfd){.fd = workers->turns.socket, .events = POLLIN};
    *waker = (struct pollfd){.fd = wake, .events = POLLIN};
    keep_order(workers);
    do {
        if (poll(sockets, count + 2, watch_workers(workers, until_us, sockets)) < 0)
            return false;
        if (arbiter->revents) {
            swt_turns_listen(&workers->turns);
            keep_order(workers);
        }
        if (serve_workers(workers, sockets, reply))
            return true;
    } while (!arbiter->revents && !waker->revents && g_get_monotonic_time() < until_us);
    return false;
}

void swt_reply_clear(SwtReply *reply)
{
    swt_message_clear(&reply->answer);
    swt_trial_clear(&reply->loss);
}
