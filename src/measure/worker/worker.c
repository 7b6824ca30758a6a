#include "measure/worker/worker.h"

#include "kernels/builtin.h"
#include "measure/worker/attempt.h"
#include "measure/worker/control.h"
#include "measure/worker/workload_attempt.h"
#include "problem/space/config.h"

#include <unistd.h>

typedef struct {
    const char *folder;
    SwtDevice device;
    SwtBench bench;
    SwtProblem *problem; /* NULL for a workload */
    SwtChecker *checker;
    SwtRig rig;
    SwtWorkloadRig workload;
} Worker;

static void answer_done(SwtPart part)
{
    swt_message_send(SWT_WORKER_SOCKET, &(SwtMessage){SWT_ANSWER_DONE, {part}});
}

static bool list_devices(const SwtMessage *request, GError **error)
{
    g_autoptr(GArray) devices = swt_device_survey_of(request->parts[0].data, error);
    if (devices)
        answer_done((SwtPart){devices->data, devices->len * sizeof(SwtDeviceInfo)});
    return devices;
}

static void leave_target(Worker *worker)
{
    g_clear_pointer(&worker->rig.baselines, g_hash_table_unref);
    swt_buffers_clear(&worker->rig.buffers);
    g_clear_pointer(&worker->problem, swt_problem_free);
    swt_workload_rig_clear(&worker->workload);
}

/* An input that was just examined is not read again. */
static bool take_workload(Worker *worker, SwtPart part, GError **error)
{
    g_autoptr(GBytes) packed = g_bytes_new(part.data, part.size);
    SwtWorkloadRig *rig = &worker->workload;
    g_autoptr(GBytes) examined = rig->job && !rig->plan ? swt_workload_job_pack(rig->job) : NULL;
    if (examined && g_bytes_equal(examined, packed))
        return true;
    leave_target(worker);
    rig->job = swt_workload_job_unpack(packed, swt_builtin_workloads, NULL, error);
    return rig->job;
}

static bool examine(Worker *worker, const SwtMessage *request, GError **error)
{
    if (!take_workload(worker, request->parts[0], error) || !swt_workload_rig_load(&worker->workload, error))
        return false;
    const GArray *features = swt_runner_features(worker->workload.runner);
    answer_done((SwtPart){features->data, features->len * sizeof(SwtInputFeature)});
    return true;
}

static bool take_target(Worker *worker, const SwtMessage *request, GError **error)
{
    const SwtWorkerSettings *settings = &worker->bench.settings;
    if (!settings->is_workload) {
        g_autoptr(GBytes) packed = g_bytes_new(request->parts[1].data, request->parts[1].size);
        leave_target(worker);
        worker->problem = swt_problem_unpack(packed, error);
        return worker->problem;
    }
    g_autoptr(GArray) features = g_array_new(false, false, sizeof(SwtInputFeature));
    swt_part_append(request->parts[2], features);
    SwtFlagList flags = swt_flags_offered(&settings->device, settings->flags);
    if (take_workload(worker, request->parts[1], error))
        worker->workload.plan =
            swt_plan_new(worker->workload.job->workload, features, &settings->device, flags.items, error);
    return worker->workload.plan;
}

static bool open_device(Worker *worker, const SwtMessage *request, GError **error)
{
    SwtBench *bench = &worker->bench;
    swt_message_record(request, 0, &bench->settings, sizeof bench->settings);
    if (!take_target(worker, request, error))
        return false;
    const SwtDeviceInfo *wanted = &bench->settings.device, *open = &worker->device.info;
    if (!bench->programs || !g_str_equal(wanted->language, open->language) ||
        wanted->platform_index != open->platform_index || wanted->device_index != open->device_index) {
        if (!swt_device_open(&worker->device, wanted, error))
            return false;
        swt_stopwatch_init(&bench->stopwatch, &worker->device, SWT_WORKER_SOCKET);
        bench->programs = swt_programs_new(&worker->device, worker->folder);
        bench->energy_meter = NULL;
        worker->checker = NULL;
    }
    answer_done((SwtPart){0});
    return true;
}

static void inspect(const Worker *worker, const SwtMessage *request)
{
    SwtFeatures features = {0};
    swt_message_record(request, 0, &features, sizeof features);
    if (worker->device.backend)
        worker->device.backend->inspect(
            &worker->device, worker->bench.programs,
            (SwtProgramText){request->parts[1].data, request->parts[2].data, NULL}, request->parts[3].data,
            &features);
    answer_done(SWT_PART(features));
}

static bool prepare_problem(Worker *worker, bool is_standby, GError **error)
{
    worker->rig.bench = &worker->bench;
    worker->rig.baselines = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)swt_baseline_free);
    worker->checker = worker->checker ?: swt_checker_new(&worker->device, worker->bench.programs, error);
    if (!worker->checker)
        return false;
    bool done =
        swt_buffers_create(&worker->rig.buffers, &worker->device, worker->problem, worker->checker, error);
    return swt_checker_load(worker->checker, is_standby, done ? error : NULL) && done;
}

static bool prepare_workload(Worker *worker, GError **error)
{
    SwtWorkloadRig *rig = &worker->workload;
    if (!swt_workload_rig_load(rig, error))
        return false;
    swt_runner_guard_buffers(rig->runner);
    return swt_runner_attach(rig->runner, &worker->device, worker->bench.programs, rig->plan, error);
}

static bool prepare(Worker *worker, const SwtMessage *request, GError **error)
{
    if (worker->bench.settings.measures_energy && !worker->bench.energy_meter) {
        worker->bench.energy_meter = swt_energy_meter_new(&worker->device, error);
        if (!worker->bench.energy_meter)
            return false;
    }
    if (!(worker->problem ? prepare_problem(worker, request->parts[0].size, error)
                          : prepare_workload(worker, error)))
        return false;
    answer_done((SwtPart){0});
    return true;
}

static bool control(const Worker *worker, GError **error)
{
    if (!swt_control_launch(&worker->device, worker->bench.programs, error))
        return false;
    answer_done((SwtPart){0});
    return true;
}

/* A build that fails with no complaint about the source may have met a compiler that refuses all. */
static bool check_compiler(const Worker *worker, const SwtTrial *trial, GError **error)
{
    return trial->status != SWT_STATUS_BUILD_FAILED ||
           g_regex_match_simple(":\\d+:\\d+: |\\(\\d+\\): |line \\d+", trial->log ?: "", 0, 0) ||
           swt_control_build(&worker->device, worker->bench.programs, error);
}

static bool build(const Worker *worker, const SwtMessage *request, GError **error)
{
    SwtTrial trial = swt_trial_empty();
    SwtPart configs = request->parts[0];
    if (worker->problem)
        swt_candidate_build(worker->problem, worker->bench.programs, configs.data,
                            configs.size / sizeof(SwtChoice) / swt_config_width(worker->problem->space),
                            &trial);
    else
        swt_workload_rig_build(&worker->workload, worker->bench.programs, configs.data, &trial);
    bool done = check_compiler(worker, &trial, error);
    if (done)
        swt_message_send_trial(SWT_WORKER_SOCKET, SWT_ANSWER_TRIAL, SWT_PART((SwtAftermath){0}), &trial);
    swt_trial_clear(&trial);
    return done;
}

static bool attempt(Worker *worker, const SwtMessage *request, GError **error)
{
    SwtTrial trial = swt_trial_empty();
    SwtAftermath aftermath = {0};
    SwtTiming timing = {.bench = &worker->bench, .trial = &trial, .aftermath = &aftermath};
    swt_message_record(request, 0, &timing.request, sizeof timing.request);
    bool done = worker->problem
                    ? swt_attempt(&worker->rig, timing, request, error)
                    : swt_workload_attempt(&worker->workload, timing, request->parts[1].data, error);
    done = done && check_compiler(worker, &trial, error);
    /* A driver that has broken down refuses launches in the same words as one whose limits they exceed. */
    if (done && trial.status == SWT_STATUS_OVER_LIMIT) {
        swt_stopwatch_announce(&worker->bench.stopwatch, SWT_ACTIVITY_BUILDING);
        if (!swt_control_launch(&worker->device, worker->bench.programs, NULL))
            aftermath.is_damaged = aftermath.is_doubtful = true;
    }
    if (done)
        swt_message_send_trial(SWT_WORKER_SOCKET, SWT_ANSWER_TRIAL, SWT_PART(aftermath), &trial);
    swt_trial_clear(&trial);
    return done;
}

static bool serve(Worker *worker, const SwtMessage *request, GError **error)
{
    switch (request->kind) {
    case SWT_REQUEST_DEVICES:
        return list_devices(request, error);
    case SWT_REQUEST_EXAMINE:
        return examine(worker, request, error);
    case SWT_REQUEST_OPEN:
        return open_device(worker, request, error);
    case SWT_REQUEST_INSPECT:
        inspect(worker, request);
        return true;
    case SWT_REQUEST_PREPARE:
        return prepare(worker, request, error);
    case SWT_REQUEST_BUILD:
        return build(worker, request, error);
    case SWT_REQUEST_CONTROL:
        return control(worker, error);
    case SWT_REQUEST_ATTEMPT:
        return attempt(worker, request, error);
    case SWT_NOTICE_LEAVE:
        leave_target(worker);
        return true;
    default:
        return swt_fail(error, SWT_ERROR_MACHINE, "a worker got the unexpected message %d", request->kind);
    }
}

void swt_worker_serve(const char *folder)
{
    Worker worker = {.folder = folder};
    for (;;) {
        g_auto(SwtMessage) request = {0};
        g_autoptr(GError) error = NULL;
        if (!swt_message_receive(SWT_WORKER_SOCKET, &request))
            _exit(EXIT_SUCCESS);
        if (!serve(&worker, &request, &error))
            swt_message_send_error(SWT_WORKER_SOCKET, error);
    }
}
