#include "measure/cluster/file_transfer.h"
#include "measure/cluster/team_state.h"
#include "measure/jobs.h"
#include "problem/space/config.h"

#include <math.h>
#include <poll.h>
#include <unistd.h>

/* The device that runs the finals must first build the finalists that others found. */
#define REBUILDING_SECONDS 0.5

static size_t count_members(const SwtTeam *team)
{
    size_t count = 0;
    for (guint index = 0; member_at(team, index); index++)
        count += member_at(team, index)->socket >= 0;
    return count;
}

void swt_team_release(SwtTeam *team, SwtMember *member)
{
    if (member->socket >= 0)
        close(member->socket);
    member->socket = -1;
    while (member->held->len > 0)
        swt_dispatch_take_back(team, member, member->held->pdata[member->held->len - 1]);
}

bool swt_team_leave_out(SwtTeam *team, SwtMember *member, SwtErrorCode code, const char *reason,
                        GError **error)
{
    swt_team_release(team, member);
    if (code == SWT_ERROR_INPUT || count_members(team) == 0)
        return swt_fail(error, code, "%s (%s)", reason, member->site.name);
    swt_note(team->notes, "warning: %s is left out: %s", member->site.name, reason);
    return true;
}

static void open_member(const SwtTeam *team, SwtMember *member)
{
    if (!team->problem || member->socket < 0 || member->state == SWT_MEMBER_LOADING)
        return;
    SwtEvaluatorSettings settings = team->settings;
    settings.worker.device = member->device;
    SwtPart divides = {settings.divides_classes,
                       swt_space_parameter_count(team->problem->space) * sizeof(bool)};
    swt_message_send(member->socket,
                     SWT_AGENT_MESSAGE(SWT_ORDER_OPEN, SWT_PART(settings), divides,
                                       team->resized ? swt_bytes_part(team->resized) : (SwtPart){0}));
    member->state = MAX(member->state, SWT_MEMBER_OPENING);
    member->baselines_known = 0;
}

static void note_loaded(SwtTeam *team, SwtMember *member, SwtPart features)
{
    if (!team->features) {
        team->features = g_array_new(false, false, sizeof(SwtInputFeature));
        swt_part_append(features, team->features);
    }
    member->state = SWT_MEMBER_LOADED;
    open_member(team, member);
}

static bool listen_to(SwtTeam *team, SwtMember *member, GError **error)
{
    g_auto(SwtMessage) report = {0};
    if (!swt_message_receive(member->socket, &report))
        return swt_team_leave_out(team, member, SWT_ERROR_MACHINE, "the connection is lost", error);
    g_autoptr(GError) cause = NULL;
    size_t ticket = 0;
    SwtTrial trial;
    switch ((int)report.kind) {
    case SWT_REPORT_WANTS_PIECE:
        return swt_transfer_send_piece(member->socket, (const char *const *)team->files, &report, error);
    case SWT_REPORT_LOADED:
        note_loaded(team, member, report.parts[0]);
        return true;
    case SWT_REPORT_DEMAND:
        if (!swt_message_record(&report, 0, &member->demand, sizeof member->demand))
            break;
        member->state = SWT_MEMBER_OPEN;
        return true;
    case SWT_REPORT_TRIAL:
        if (!swt_message_record(&report, 0, &ticket, sizeof ticket) || ticket >= team->assignments->len ||
            !swt_message_trial(&report, &trial))
            break;
        return swt_acceptance_receive(team, member, team->assignments->pdata[ticket], &trial, error);
    case SWT_ANSWER_DONE:
        if (!team->records)
            break;
        swt_part_append(report.parts[0], g_steal_pointer(&team->records));
        return true;
    case SWT_ANSWER_ERROR:
        swt_message_read_error(&report, &cause);
        return swt_team_leave_out(team, member, (SwtErrorCode)cause->code, cause->message, error);
    default:
        break;
    }
    return swt_team_leave_out(team, member, SWT_ERROR_MACHINE, "its message is damaged", error);
}

/* Waits until a member speaks, and hears each that has. */
static bool listen_to_all(SwtTeam *team, gint64 until_us, GError **error)
{
    guint count = team->members->len;
    g_autofree struct pollfd *sockets = g_new(struct pollfd, count);
    for (guint index = 0; index < count; index++)
        sockets[index] = (struct pollfd){member_at(team, index)->socket, POLLIN, 0};
    gint64 wait_ms = (until_us - g_get_monotonic_time()) / 1000 + 1;
    poll(sockets, count, (int)CLAMP(wait_ms, 0, G_MAXINT));
    for (guint index = 0; index < count; index++)
        if (sockets[index].revents && member_at(team, index)->socket >= 0 &&
            !listen_to(team, member_at(team, index), error))
            return false;
    return true;
}

static const GArray *examine(SwtEvaluator *self, G_GNUC_UNUSED GBytes *packed, GError **error)
{
    SwtTeam *team = (SwtTeam *)self;
    while (!team->features)
        if (!listen_to_all(team, G_MAXINT64, error))
            return NULL;
    return team->features;
}

/* One member goes on alone. Its assignments keep their classes, but those lose their baselines. */
static void open_again(SwtTeam *team, GBytes *packed)
{
    bool owes_fresh_start = team->owes_fresh_start;
    team->evaluator.start_afresh(&team->evaluator);
    team->owes_fresh_start = owes_fresh_start;
    g_ptr_array_set_size(team->baselines, 0);
    GHashTableIter classes;
    g_hash_table_iter_init(&classes, team->classes);
    for (gpointer class = NULL; g_hash_table_iter_next(&classes, NULL, &class);)
        *(SwtTeamClass *)class = (SwtTeamClass){0};
    g_bytes_unref(team->resized);
    team->resized = g_bytes_ref(packed);
}

static void open_problem(SwtEvaluator *self, const SwtProblem *problem, GBytes *packed,
                         const SwtEvaluatorSettings *settings)
{
    SwtTeam *team = (SwtTeam *)self;
    if (team->problem)
        open_again(team, packed);
    team->problem = problem;
    team->settings = *settings;
    for (guint index = 0; member_at(team, index); index++)
        open_member(team, member_at(team, index));
}

static bool consult(SwtEvaluator *self, const SwtMessage *request, GArray *records, GError **error)
{
    SwtTeam *team = (SwtTeam *)self;
    const SwtMember *asked = NULL;
    for (team->records = records; team->records;) {
        for (guint index = 0; member_at(team, index) && !(asked && is_at_work(asked)); index++) {
            asked = is_at_work(member_at(team, index)) ? member_at(team, index) : NULL;
            if (asked)
                swt_message_send(asked->socket, request);
        }
        if (!listen_to_all(team, G_MAXINT64, error)) {
            team->records = NULL;
            return false;
        }
    }
    return true;
}

static SwtCapacity capacity(const SwtEvaluator *self)
{
    const SwtTeam *team = (const SwtTeam *)self;
    SwtCapacity sum = {0};
    const SwtMember *member = NULL;
    for (guint index = 0; (member = member_at(team, index)); index++) {
        if (member->socket < 0)
            continue;
        sum.devices++;
        sum.builders += member->demand.capacity.builders;
        sum.closing_s = MAX(sum.closing_s, member->demand.capacity.closing_s);
    }
    sum.builders = MAX(sum.builders, 1);
    sum.closing_s += sum.devices > 1 ? REBUILDING_SECONDS : 0;
    return sum;
}

static SwtTeamClass *class_of(SwtTeam *team, const SwtChoice *config)
{
    if (team->problem->has_reference_kernel)
        return NULL;
    g_autoptr(GBytes) key = swt_class_key(team->problem->space, team->settings.divides_classes, config);
    SwtTeamClass *class = g_hash_table_lookup(team->classes, key);
    if (!class) {
        class = g_new0(SwtTeamClass, 1);
        g_hash_table_insert(team->classes, g_steal_pointer(&key), class);
    }
    return class;
}

/* The first is the calibration, unless it fails. */
static SwtAssignment *add_assignment(SwtTeam *team, const SwtChoice *config)
{
    SwtAssignment *assignment = g_new(SwtAssignment, 1);
    *assignment = (SwtAssignment){.ticket = team->assignments->len,
                                  .config = swt_config_copy(team->problem->space, config),
                                  .class = class_of(team, config)};
    g_ptr_array_add(team->assignments, assignment);
    if (assignment->ticket == 0 && !team->finalist && team->members->len > 1)
        team->calibration = assignment;
    return assignment;
}

static bool has_baseline(SwtEvaluator *self, const SwtChoice *config)
{
    const SwtTeamClass *class = class_of((SwtTeam *)self, config);
    return !class || class->has_baseline;
}

static void adopt_baseline(SwtEvaluator *self, const SwtChoice *config, double time_ms)
{
    SwtTeam *team = (SwtTeam *)self;
    if (team->baselines->len > 0 && has_baseline(self, config))
        return;
    SwtAssignment *assignment = add_assignment(team, config);
    assignment->time_ms = time_ms;
    swt_acceptance_adopt(team, assignment);
}

static size_t demand(SwtEvaluator *self, SwtPace pace)
{
    SwtTeam *team = (SwtTeam *)self;
    team->pace = pace;
    size_t credit = 0;
    for (guint index = 0; member_at(team, index); index++)
        credit += swt_dispatch_credit(team, member_at(team, index));
    size_t wanted = credit > team->waiting.length ? credit - team->waiting.length : team->outstanding == 0;
    return team->outstanding < pace.window ? MIN(pace.window - team->outstanding, wanted) : 0;
}

static void submit(SwtEvaluator *self, size_t id, const SwtChoice *config, SwtEffort effort)
{
    SwtTeam *team = (SwtTeam *)self;
    SwtAssignment *assignment = add_assignment(team, config);
    assignment->id = id;
    assignment->is_wanted = true;
    assignment->effort = effort;
    const SwtAssignment *first = g_queue_peek_head(&team->waiting);
    bool may_be_baseline = assignment->class && !assignment->class->has_baseline && first &&
                           swt_compare_nearness(team->problem, config, first->config) < 0;
    g_queue_push_nth(&team->waiting, assignment, may_be_baseline ? 0 : -1);
    team->outstanding++;
}

static size_t outstanding(const SwtEvaluator *self)
{
    return ((const SwtTeam *)self)->outstanding;
}

static bool work(SwtEvaluator *self, gint64 until_us, GError **error)
{
    SwtTeam *team = (SwtTeam *)self;
    if (count_members(team) == 0)
        return swt_fail(error, SWT_ERROR_MACHINE, "no device is left");
    swt_acceptance_review(team);
    swt_dispatch(team);
    return team->finished.length > 0 || listen_to_all(team, until_us, error);
}

static bool take(SwtEvaluator *self, SwtEvaluation *evaluation)
{
    SwtTeam *team = (SwtTeam *)self;
    g_autofree SwtEvaluation *first = g_queue_pop_head(&team->finished);
    if (!first)
        return false;
    *evaluation = *first;
    team->outstanding--;
    return true;
}

/* One that holds nothing is not stuck, and the one that has answered most is quick. */
static double fitness_for_finals(const SwtTeam *team, const SwtMember *member)
{
    if (member->socket < 0)
        return -INFINITY;
    if (member == team->suspicion.member)
        return -1;
    return (double)member->answered +
           (is_at_work(member) && member->held->len == 0 ? team->assignments->len : 0);
}

static void drop_all(SwtTeam *team)
{
    for (SwtEvaluation done; take(&team->evaluator, &done);)
        swt_trial_clear(&done.trial);
    g_queue_clear(&team->waiting);
    g_queue_clear(&team->running);
    for (guint index = 0; index < team->assignments->len; index++) {
        const SwtAssignment *assignment = team->assignments->pdata[index];
        if (assignment->class)
            assignment->class->goes_first = NULL;
    }
    for (guint index = 0; member_at(team, index); index++)
        g_ptr_array_set_size(member_at(team, index)->held, 0);
    team->outstanding = 0;
    team->calibration = NULL;
    team->suspicion.member = NULL;
    swt_trial_clear(&team->suspicion.trial);
}

static void start_afresh(SwtEvaluator *self)
{
    SwtTeam *team = (SwtTeam *)self;
    SwtMember *member = NULL;
    for (guint index = 0; (member = member_at(team, index)); index++)
        if (!team->finalist || fitness_for_finals(team, member) > fitness_for_finals(team, team->finalist))
            team->finalist = member;
    drop_all(team);
    for (guint index = 0; (member = member_at(team, index)); index++)
        if (member != team->finalist)
            swt_team_release(team, member);
    team->owes_fresh_start = true;
}

static void free_assignment(gpointer data)
{
    g_free(((SwtAssignment *)data)->config);
    g_free(data);
}

static void free_member(gpointer data)
{
    SwtMember *member = data;
    if (member->socket >= 0)
        close(member->socket);
    g_ptr_array_unref(member->held);
    g_array_unref(member->tasks);
    g_array_unref(member->configs);
    g_free(member->site.name);
    g_free(member);
}

static void free_team(SwtEvaluator *self)
{
    SwtTeam *team = (SwtTeam *)self;
    drop_all(team);
    g_ptr_array_unref(team->members);
    g_ptr_array_unref(team->baselines);
    g_ptr_array_unref(team->assignments);
    g_hash_table_unref(team->classes);
    g_clear_pointer(&team->features, g_array_unref);
    g_strfreev(team->files);
    g_bytes_unref(team->packed);
    g_bytes_unref(team->resized);
    g_free(team);
}

SwtTeam *swt_team_new(const SwtTarget *target, SwtNotes notes)
{
    SwtTeam *team = g_new(SwtTeam, 1);
    *team = (SwtTeam){
        .evaluator = {examine, open_problem, consult, capacity, adopt_baseline, has_baseline, demand, submit,
                      outstanding, work, take, start_afresh, free_team},
        .notes = notes,
        .packed = swt_target_pack(target),
        .files = swt_target_files(target),
        .members = g_ptr_array_new_with_free_func(free_member),
        .pace = {.batch = 1, .best_ms = INFINITY},
        .assignments = g_ptr_array_new_with_free_func(free_assignment),
        .classes = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free),
        .baselines = g_ptr_array_new(),
    };
    return team;
}

SwtEvaluator *swt_team_evaluator(SwtTeam *team)
{
    return &team->evaluator;
}

void swt_team_add(SwtTeam *team, const SwtRankedDevice *ranked, char *name, int socket,
                  SwtTargetTerms target_terms)
{
    SwtMember *member = g_new(SwtMember, 1);
    *member = (SwtMember){.site = {name, 1},
                          .device = ranked->device,
                          .socket = socket,
                          .demand.capacity.builders = 1,
                          .held = g_ptr_array_new(),
                          .tasks = g_array_new(false, false, sizeof(SwtTask)),
                          .configs = g_array_new(false, false, sizeof(SwtChoice))};
    g_ptr_array_add(team->members, member);
    const char *const none[] = {NULL};
    g_autoptr(GBytes) list = swt_transfer_list(ranked->rank > 0 ? (const char *const *)team->files : none);
    swt_message_send(socket, SWT_AGENT_MESSAGE(SWT_ORDER_TARGET, SWT_PART(target_terms),
                                               swt_bytes_part(team->packed), swt_bytes_part(list)));
}
