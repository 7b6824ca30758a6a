#include "measure/workers.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

/* Opening a device; computing a workload's reference; filling gigabytes from a generator. */
enum { OPEN_TIMEOUT_SECONDS = 120, VERIFY_TIMEOUT_SECONDS = 600, PREPARE_TIMEOUT_SECONDS = 3600 };

/* Deadlines are looked at this often. A far longer gap means that this process was not running. */
enum { LOOK_US = 100000, SUSPENSION_US = 5 * LOOK_US };

/* For what surrounds a launch: messages, and the resetting of buffers. */
#define LAUNCH_SLACK_SECONDS 0.05

bool swt_crew_init(SwtCrew *crew, int arbiter, GError **error)
{
    *crew = (SwtCrew){.workers = g_ptr_array_new(), .reserve = arbiter < 0 ? swt_reserve_current() : NULL};
    swt_turns_join(&crew->turns, arbiter);
    if (crew->reserve)
        crew->scratch = crew->reserve->scratch;
    return crew->reserve || swt_scratch_create(&crew->scratch, error);
}

static void spare_workers(SwtCrew *crew)
{
    for (guint index = 0; index < crew->workers->len; index++) {
        SwtWorker *worker = crew->workers->pdata[index];
        bool is_sound = worker->process.socket >= 0 && !worker->stopped_us &&
                        (!worker->is_busy || worker->request <= SWT_REQUEST_OPEN);
        if (is_sound &&
            swt_reserve_keep(crew->reserve, &(SwtSpare){worker->process, worker->is_busy, worker->attempts}))
            g_free(g_ptr_array_steal_index(crew->workers, index--));
    }
}

void swt_crew_clear(SwtCrew *crew)
{
    if (crew->reserve)
        spare_workers(crew);
    /* All are killed before any is waited for, so that they release the device together. */
    for (guint index = 0; index < crew->workers->len; index++)
        swt_process_signal(&((SwtWorker *)crew->workers->pdata[index])->process, SIGKILL);
    while (crew->workers->len)
        swt_crew_dismiss(crew, crew->workers->pdata[0]);
    g_ptr_array_unref(crew->workers);
    if (!crew->reserve)
        swt_scratch_remove(&crew->scratch);
    swt_turns_leave(&crew->turns);
}

SwtWorker *swt_crew_hire(SwtCrew *crew, GError **error)
{
    g_autofree SwtWorker *worker = g_new0(SwtWorker, 1);
    SwtSpare spare;
    if (crew->reserve && swt_reserve_take(crew->reserve, !crew->has_hired, &spare))
        *worker = (SwtWorker){spare.process, spare.owes_answer, .since_us = g_get_monotonic_time(),
                              .attempts = spare.attempts};
    else if (!swt_process_start(&worker->process, crew->scratch.path, error))
        return NULL;
    crew->has_hired = true;
    g_ptr_array_add(crew->workers, worker);
    return g_steal_pointer(&worker);
}

bool swt_crew_keeps_quiet(const SwtCrew *crew)
{
    return crew->soloist || crew->turns.ruling.hush;
}

/* A GPU is timed without asking, so its whole attempt counts. */
static bool is_timing(const SwtCrew *crew)
{
    for (guint index = 0; index < crew->workers->len && !crew->is_processor; index++) {
        const SwtWorker *worker = crew->workers->pdata[index];
        if (worker->is_busy && worker->request == SWT_REQUEST_ATTEMPT)
            return true;
    }
    return crew->has_turn;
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

/* Stops and continues the workers as the turns demand. A soloist is stopped too while it waits for its turn,
 * which tells it that a launch under way was not alone. */
static void keep_order(SwtCrew *crew)
{
    bool gets_turn = crew->soloist && !crew->has_turn && swt_turns_is_granted(&crew->turns);
    crew->has_turn |= gets_turn;
    bool is_hushed = crew->turns.ruling.hush && !is_timing(crew);
    for (guint index = 0; index < crew->workers->len; index++) {
        SwtWorker *worker = crew->workers->pdata[index];
        bool must_wait = crew->soloist ? worker != crew->soloist || !crew->has_turn : is_hushed;
        set_stopped(worker, worker->is_busy && must_wait);
    }
    if (is_hushed)
        swt_turns_obey(&crew->turns);
    if (gets_turn) {
        crew->soloist->since_us = g_get_monotonic_time();
        swt_message_send(crew->soloist->process.socket, &(SwtMessage){.kind = SWT_GRANT_QUIET});
    }
}

static void begin_solo(SwtCrew *crew, SwtWorker *worker)
{
    crew->soloist = worker;
    crew->has_turn = false;
    swt_turns_ask(&crew->turns);
    keep_order(crew);
}

static void end_solo(SwtCrew *crew, const SwtWorker *worker)
{
    if (crew->soloist == worker) {
        crew->soloist = NULL;
        crew->has_turn = false;
        swt_turns_release(&crew->turns);
    }
    keep_order(crew);
}

static char *end_worker(SwtCrew *crew, SwtWorker *worker, bool *was_killed)
{
    char *ending = worker->process.socket >= 0 ? swt_process_end(&worker->process, was_killed) : NULL;
    worker->is_busy = false;
    end_solo(crew, worker);
    return ending;
}

void swt_crew_dismiss(SwtCrew *crew, SwtWorker *worker)
{
    g_free(end_worker(crew, worker, &(bool){false}));
    g_ptr_array_remove(crew->workers, worker);
    g_free(worker);
}

void swt_crew_request(SwtWorker *worker, const SwtMessage *request)
{
    g_free(swt_process_take_output(&worker->process));
    worker->is_busy = true;
    worker->was_suspended = false;
    worker->request = request->kind;
    worker->activity = (SwtActivity){SWT_ACTIVITY_BUILDING, SWT_ON_CANDIDATE};
    worker->since_us = g_get_monotonic_time();
    swt_message_send(worker->process.socket, request);
}

static double timeout_s(const SwtCrew *crew, const SwtWorker *worker)
{
    if (worker->request == SWT_REQUEST_DEVICES || worker->request == SWT_REQUEST_OPEN ||
        worker->request == SWT_REQUEST_CONTROL)
        return OPEN_TIMEOUT_SECONDS;
    if (worker->request == SWT_REQUEST_PREPARE || worker->request == SWT_REQUEST_EXAMINE)
        return PREPARE_TIMEOUT_SECONDS;
    if (worker->activity.kind == SWT_ACTIVITY_VERIFYING)
        return VERIFY_TIMEOUT_SECONDS;
    if (worker->activity.kind == SWT_ACTIVITY_WARMING_UP)
        return crew->launch_timeout_s + crew->build_timeout_s / 4;
    if (worker->activity.kind != SWT_ACTIVITY_RUNNING)
        return crew->build_timeout_s;
    /* A reference kernel may be far slower than any configuration. */
    return worker->activity.target == SWT_ON_BASELINE ? MAX(crew->launch_timeout_s, crew->build_timeout_s)
                                                      : crew->launch_timeout_s;
}

static double deadline_us(const SwtCrew *crew, const SwtWorker *worker)
{
    return (double)worker->since_us + 1e6 * (timeout_s(crew, worker) + LAUNCH_SLACK_SECONDS);
}

static void report_loss(SwtCrew *crew, SwtWorker *worker, bool timed_out, SwtReply *reply)
{
    SwtActivityKind kind = worker->activity.kind;
    /* A kernel can crash before the notice that its first launch has finished compiling. */
    bool was_building = kind == SWT_ACTIVITY_BUILDING || (timed_out && kind == SWT_ACTIVITY_FINISHING_BUILD);
    SwtPhase phase = was_building                     ? SWT_PHASE_BUILD
                     : kind == SWT_ACTIVITY_VERIFYING ? SWT_PHASE_VERIFY
                                                      : SWT_PHASE_LAUNCH;
    g_autofree char *output = swt_process_take_output(&worker->process);
    g_autofree char *ending = end_worker(crew, worker, &reply->was_killed);
    reply->was_killed &= !timed_out;
    reply->worker = worker;
    reply->is_lost = true;
    reply->loss.log = output ? strdup(output) : NULL;
    if (timed_out) {
        reply->loss.deadline_s = timeout_s(crew, worker);
        swt_trial_fail(&reply->loss, SWT_STATUS_TIMED_OUT, phase, "did not finish within %.3g s",
                       reply->loss.deadline_s);
    } else {
        swt_trial_fail(&reply->loss, SWT_STATUS_CRASHED, phase, "the worker ended with %s", ending);
    }
}

/* Reads one message; true when it ends the request. */
static bool listen_to(SwtCrew *crew, SwtWorker *worker, SwtReply *reply)
{
    g_auto(SwtMessage) message = {0};
    gint64 now_us = g_get_monotonic_time();
    if (!swt_message_receive(worker->process.socket, &message)) {
        report_loss(crew, worker, false, reply);
        return true;
    }
    if (message.kind == SWT_NOTICE_QUIET) {
        begin_solo(crew, worker);
        return false;
    }
    if (message.kind == SWT_NOTICE_ACTIVITY) {
        swt_message_record(&message, 0, &worker->activity, sizeof worker->activity);
        worker->since_us = now_us;
        if (!swt_activity_keeps_quiet(worker->activity.kind))
            end_solo(crew, worker);
        return false;
    }
    worker->is_busy = false;
    end_solo(crew, worker);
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
static int watch_workers(SwtCrew *crew, gint64 until_us, struct pollfd *sockets)
{
    double wake_us = fmin((double)until_us, (double)swt_turns_beat(&crew->turns));
    for (guint index = 0; index < crew->workers->len; index++) {
        const SwtWorker *worker = crew->workers->pdata[index];
        sockets[index] =
            (struct pollfd){.fd = is_working(worker) ? worker->process.socket : -1, .events = POLLIN};
        if (is_working(worker))
            wake_us = MIN(wake_us, deadline_us(crew, worker));
    }
    double wait_ms = ceil(1e-3 * (wake_us - (double)g_get_monotonic_time()));
    return (int)CLAMP(wait_ms, 0, 1e-3 * LOOK_US);
}

/* Time in which the whole job was suspended, or a worker alone, does not count towards a deadline. */
static void discount_suspension(SwtCrew *crew, gint64 now_us)
{
    for (guint index = 0; index < crew->workers->len; index++) {
        SwtWorker *worker = crew->workers->pdata[index];
        gint64 unseen_us = now_us - MAX(crew->looked_us, worker->since_us);
        if (is_working(worker) && (unseen_us > SUSPENSION_US || swt_process_is_stopped(&worker->process))) {
            worker->since_us += unseen_us;
            worker->was_suspended = true;
        }
    }
    crew->looked_us = now_us;
}

static bool serve_workers(SwtCrew *crew, const struct pollfd *sockets, SwtReply *reply)
{
    gint64 now_us = g_get_monotonic_time();
    discount_suspension(crew, now_us);
    for (guint index = 0; index < crew->workers->len; index++) {
        SwtWorker *worker = crew->workers->pdata[index];
        if (sockets[index].fd < 0 || !is_working(worker))
            continue;
        if (sockets[index].revents && listen_to(crew, worker, reply))
            return true;
        if (!sockets[index].revents && (double)now_us >= deadline_us(crew, worker)) {
            report_loss(crew, worker, true, reply);
            return true;
        }
    }
    return false;
}

bool swt_crew_wait(SwtCrew *crew, gint64 until_us, int wake, SwtReply *reply)
{
    *reply = (SwtReply){.loss = swt_trial_empty()};
    guint count = crew->workers->len;
    g_autofree struct pollfd *sockets = g_new0(struct pollfd, count + 2);
    struct pollfd *arbiter = &sockets[count], *waker = &sockets[count + 1];
    *arbiter = (struct pollfd){.fd = crew->turns.socket, .events = POLLIN};
    *waker = (struct pollfd){.fd = wake, .events = POLLIN};
    keep_order(crew);
    do {
        if (poll(sockets, count + 2, watch_workers(crew, until_us, sockets)) < 0)
            return false;
        if (arbiter->revents) {
            swt_turns_listen(&crew->turns);
            keep_order(crew);
        }
        if (serve_workers(crew, sockets, reply))
            return true;
    } while (!arbiter->revents && !waker->revents && g_get_monotonic_time() < until_us);
    return false;
}

void swt_reply_clear(SwtReply *reply)
{
    swt_message_clear(&reply->answer);
    swt_trial_clear(&reply->loss);
}
