#include "worker/worker.h"

#include "worker/attempt.h"

#include <sys/prctl.h>
#include <unistd.h>

typedef struct {
    const char *folder;
    SwtDevice device;
    SwtProblem *problem;
    SwtRig rig;
} Worker;

static void answer_done(SwtPart part)
{
    swt_message_send(SWT_WORKER_SOCKET, &(SwtMessage){SWT_ANSWER_DONE, {part}});
}

static void list_devices(void)
{
    g_autoptr(GArray) devices = swt_device_list();
    answer_done((SwtPart){devices->data, devices->len * sizeof(SwtDeviceInfo)});
}

static bool open_device(Worker *worker, const SwtMessage *request, GError **error)
{
    SwtRig *rig = &worker->rig;
    swt_message_record(request, 0, &rig->settings, sizeof rig->settings);
    g_autoptr(GBytes) packed = g_bytes_new(request->parts[1].data, request->parts[1].size);
    worker->problem = swt_problem_unpack(packed, error);
    if (!worker->problem || !swt_device_open(&worker->device, &rig->settings.device, error))
        return false;
    swt_stopwatch_init(&rig->stopwatch, &worker->device, SWT_WORKER_SOCKET);
    rig->programs = swt_programs_new(&worker->device, worker->folder);
    rig->baselines = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)swt_baseline_free);
    answer_done((SwtPart){0});
    return true;
}

static bool prepare(Worker *worker, GError **error)
{
    SwtRig *rig = &worker->rig;
    if (rig->settings.measures_energy) {
        rig->energy_meter = swt_energy_meter_new(&worker->device, error);
        if (!rig->energy_meter)
            return false;
    }
    SwtChecker *checker = swt_checker_new(&worker->device, rig->programs, error);
    if (!checker || !swt_buffers_create(&rig->buffers, &worker->device, worker->problem, checker, error))
        return false;
    answer_done((SwtPart){0});
    return true;
}

static void build(const Worker *worker, const SwtMessage *request)
{
    size_t config_bytes = swt_space_parameter_count(worker->problem->space) * sizeof(SwtChoice);
    SwtTrial trial = swt_trial_empty();
    swt_candidate_build(worker->problem, worker->rig.programs, request->parts[0].data,
                        request->parts[0].size / config_bytes, &trial);
    swt_message_send_trial(SWT_WORKER_SOCKET, &trial, &(SwtAftermath){0});
    swt_trial_clear(&trial);
}

static bool attempt(Worker *worker, const SwtMessage *request, GError **error)
{
    SwtTrial trial = swt_trial_empty();
    SwtAftermath aftermath = {0};
    bool done = swt_attempt(&worker->rig, request, &trial, &aftermath, error);
    if (done)
        swt_message_send_trial(SWT_WORKER_SOCKET, &trial, &aftermath);
    swt_trial_clear(&trial);
    return done;
}

static bool serve(Worker *worker, const SwtMessage *request, GError **error)
{
    switch (request->kind) {
    case SWT_REQUEST_DEVICES:
        list_devices();
        return true;
    case SWT_REQUEST_OPEN:
        return open_device(worker, request, error);
    case SWT_REQUEST_PREPARE:
        return prepare(worker, error);
    case SWT_REQUEST_BUILD:
        build(worker, request);
        return true;
    case SWT_REQUEST_ATTEMPT:
        return attempt(worker, request, error);
    default:
        return swt_fail(error, SWT_ERROR_MACHINE, "a worker got the unexpected message %d", request->kind);
    }
}

void swt_worker_serve(const char *folder)
{
    prctl(PR_SET_NAME, "swarmtune-work");
    Worker worker = {.folder = folder};
    for (;;) {
        g_auto(SwtMessage) request = {0};
        g_autoptr(GError) error = NULL;
        if (!swt_message_receive(SWT_WORKER_SOCKET, &request))
            _exit(EXIT_SUCCESS);
        if (serve(&worker, &request, &error))
            continue;
        SwtErrorCode code = error->domain == SWT_ERROR ? (SwtErrorCode)error->code : SWT_ERROR_MACHINE;
        swt_message_send(SWT_WORKER_SOCKET,
                         &(SwtMessage){SWT_ANSWER_ERROR, {SWT_PART(code), swt_text_part(error->message)}});
    }
}
