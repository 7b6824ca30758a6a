/* The worker beside bench/swarmtune-replay, which is a copy of swarmtune-mpi. Each rank has
 * one GPU of its own, which sleeps through recorded build and run times. $SWARMTUNE_REPLAY names the record,
 * and the record's name is the GPU's. Its lines are "A=1,B=2 TIME_MS BUILD_MS RUN_MS", with a time of nan for
 * a failure. */
#include "measure/worker/supervisor.h"
#include "problem/problem.h"
#include "problem/space/config.h"

#include <math.h>
#include <unistd.h>

enum { REPEAT_LAUNCHES = 3 };

typedef struct {
    double time_ms, build_ms, run_ms;
} Row;

typedef struct {
    SwtProblem *problem;
    char *record;
} Replay;

static const char *record_path(void)
{
    return g_getenv("SWARMTUNE_REPLAY") ?: "";
}

static Row find_row(const Replay *replay, const SwtChoice *config)
{
    g_autofree char *text = swt_config_text(replay->problem->space, config);
    g_autofree char *start = g_strconcat("\n", text, " ", NULL);
    char *numbers = strstr(replay->record, start);
    if (!numbers)
        return (Row){NAN, 0, 0};
    Row row = {.time_ms = g_ascii_strtod(numbers + strlen(start), &numbers)};
    row.build_ms = g_ascii_strtod(numbers, &numbers);
    row.run_ms = g_ascii_strtod(numbers, &numbers);
    return row;
}

static void answer(SwtPart part)
{
    swt_message_send(SWT_WORKER_SOCKET, &(SwtMessage){SWT_ANSWER_DONE, {part}});
}

static void list_device(pid_t rank)
{
    SwtDeviceInfo device = {
        .language = "OpenCL", .max_group_size = 1024, .max_group_extent = {1024, 1024, 64}};
    g_autofree char *name = g_path_get_basename(record_path());
    g_strlcpy(device.name, name, sizeof device.name);
    memcpy(device.serial, &rank, sizeof rank);
    answer(SWT_PART(device));
}

static void open_record(Replay *replay, SwtPart problem)
{
    g_autoptr(GBytes) packed = g_bytes_new(problem.data, problem.size);
    g_autofree char *lines = NULL;
    replay->problem = swt_problem_unpack(packed, NULL);
    if (!replay->problem || !g_file_get_contents(record_path(), &lines, NULL, NULL))
        _exit(EXIT_FAILURE);
    replay->record = g_strconcat("\n", lines, NULL);
    answer((SwtPart){0});
}

static void finish(SwtTrial *trial, double sleep_ms)
{
    g_usleep((gulong)(1e3 * sleep_ms));
    swt_message_send_trial(SWT_WORKER_SOCKET, SWT_ANSWER_TRIAL, SWT_PART((SwtAftermath){0}), trial);
    swt_trial_clear(trial);
}

static void build(const Replay *replay, SwtPart rows)
{
    const SwtChoice *configs = rows.data;
    double build_ms = 0;
    for (size_t start = 0; start < rows.size / sizeof *configs;
         start += swt_config_width(replay->problem->space))
        build_ms += find_row(replay, configs + start).build_ms;
    SwtTrial trial = swt_trial_empty();
    finish(&trial, build_ms);
}

static void attempt(const Replay *replay, const SwtMessage *request)
{
    SwtAttemptRequest terms = {0};
    swt_message_record(request, 0, &terms, sizeof terms);
    Row row = find_row(replay, request->parts[1].data);
    SwtTrial trial = swt_trial_empty();
    if (isnan(row.time_ms))
        swt_trial_fail(&trial, SWT_STATUS_LAUNCH_FAILED, SWT_PHASE_LAUNCH, "it failed in the record");
    else
        swt_trial_add_sample(&trial, row.time_ms);
    finish(&trial,
           terms.effort == SWT_EFFORT_SEARCH ? row.run_ms : fmin(row.run_ms, REPEAT_LAUNCHES * row.time_ms));
}

int main(int count, char **words)
{
    pid_t rank = getppid();
    swt_supervise(count, words);
    Replay replay = {0};
    for (SwtMessage request; swt_message_receive(SWT_WORKER_SOCKET, &request); swt_message_clear(&request)) {
        if (request.kind == SWT_REQUEST_DEVICES)
            list_device(rank);
        else if (request.kind == SWT_REQUEST_OPEN)
            open_record(&replay, request.parts[1]);
        else if (request.kind == SWT_REQUEST_BUILD && replay.problem)
            build(&replay, request.parts[0]);
        else if (request.kind == SWT_REQUEST_ATTEMPT && replay.problem)
            attempt(&replay, &request);
        else
            answer((SwtPart){0});
    }
    _exit(EXIT_SUCCESS);
}
