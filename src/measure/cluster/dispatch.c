#include "measure/cluster/team_state.h"
#include "problem/space/config.h"

/* An assignment is given to one more member each time that it has taken this many typical turnarounds. */
enum { OVERDUE_TURNAROUNDS = 2, LEAST_PATIENCE_US = 200000 };

size_t swt_dispatch_credit(const SwtTeam *team, const SwtMember *member)
{
    if (!is_at_work(member) || member == team->suspicion.member)
        return 0;
    if (member == team->finalist)
        return team->waiting.length + 1;
    return member->demand.allowed > member->sent ? member->demand.allowed - member->sent : 0;
}

static void add_task(const SwtTeam *team, SwtMember *member, SwtTask task, const SwtChoice *config)
{
    g_array_append_val(member->tasks, task);
    g_array_append_vals(member->configs, config, swt_config_width(team->problem->space));
}

static void hand_over(SwtTeam *team, SwtMember *member, SwtAssignment *assignment)
{
    for (; member->baselines_known < team->baselines->len; member->baselines_known++) {
        const SwtAssignment *baseline = team->baselines->pdata[member->baselines_known];
        add_task(team, member, (SwtTask){SWT_TASK_ADOPT, .time_ms = baseline->time_ms}, baseline->config);
    }
    if (g_queue_remove(&team->waiting, assignment)) {
        g_queue_push_tail(&team->running, assignment);
        assignment->sent_us = g_get_monotonic_time();
    }
    if (assignment->class && !assignment->class->has_baseline) {
        assignment->class->goes_first = assignment;
        assignment->went_first = true;
    }
    if (assignment == team->calibration)
        member->calibration = assignment;
    assignment->holders++;
    assignment->copies++;
    member->sent++;
    g_ptr_array_add(member->held, assignment);
    add_task(team, member, (SwtTask){SWT_TASK_TRY, assignment->effort, .ticket = assignment->ticket},
             assignment->config);
}

void swt_dispatch_take_back(SwtTeam *team, SwtMember *member, SwtAssignment *assignment)
{
    g_ptr_array_remove(member->held, assignment);
    if (--assignment->holders == 0 && !assignment->is_done && g_queue_remove(&team->running, assignment))
        g_queue_push_head(&team->waiting, assignment);
}

static SwtAssignment *next_waiting(const SwtTeam *team)
{
    for (const GList *link = team->waiting.head; link; link = link->next) {
        SwtAssignment *assignment = link->data;
        const SwtTeamClass *class = assignment->class;
        if (assignment != team->calibration &&
            (!class || !class->goes_first || class->goes_first == assignment))
            return assignment;
    }
    return NULL;
}

static SwtAssignment *next_overdue(const SwtTeam *team, const SwtMember *member)
{
    double patience_us = MAX(OVERDUE_TURNAROUNDS * team->turnaround_us, LEAST_PATIENCE_US);
    double now_us = (double)g_get_monotonic_time();
    for (const GList *link = team->running.head; link && team->turnaround_us > 0; link = link->next) {
        SwtAssignment *assignment = link->data;
        if (assignment != team->calibration &&
            now_us - (double)assignment->sent_us > (double)assignment->copies * patience_us &&
            !g_ptr_array_find(member->held, assignment, NULL))
            return assignment;
    }
    return NULL;
}

static double load_of(const SwtMember *member)
{
    return (double)member->held->len / (double)member->demand.capacity.builders;
}

/* The least loaded of those that want more. */
static SwtMember *hungriest(const SwtTeam *team)
{
    SwtMember *chosen = NULL, *member = NULL;
    for (guint index = 0; (member = member_at(team, index)); index++)
        if (swt_dispatch_credit(team, member) > 0 && (!chosen || load_of(member) < load_of(chosen)))
            chosen = member;
    return chosen;
}

static void send_waiting(SwtTeam *team)
{
    for (SwtMember *member = NULL; next_waiting(team) && (member = hungriest(team));) {
        SwtAssignment *assignment = NULL;
        for (size_t count = MIN(swt_dispatch_credit(team, member), MAX(team->pace.batch, 1));
             count > 0 && (assignment = next_waiting(team)); count--)
            hand_over(team, member, assignment);
    }
}

/* While the search goes on, only a member that has nothing else to do helps another. */
static void send_overdue(SwtTeam *team, SwtMember *member)
{
    SwtAssignment *assignment = NULL;
    while (swt_dispatch_credit(team, member) > 0 && (team->pace.window == 0 || member->held->len == 0) &&
           (assignment = next_overdue(team, member)))
        hand_over(team, member, assignment);
}

static void send_tasks(SwtTeam *team, SwtMember *member, size_t builders)
{
    SwtTerms terms = {team->pace, team->owes_fresh_start};
    terms.pace.window = (team->pace.window * member->demand.capacity.builders + builders - 1) / builders;
    team->owes_fresh_start = false;
    swt_message_send(member->socket,
                     SWT_AGENT_MESSAGE(SWT_ORDER_TASKS, SWT_PART(terms),
                                       {member->tasks->data, member->tasks->len * sizeof(SwtTask)},
                                       {member->configs->data, member->configs->len * sizeof(SwtChoice)}));
    g_array_set_size(member->tasks, 0);
    g_array_set_size(member->configs, 0);
}

void swt_dispatch(SwtTeam *team)
{
    SwtMember *member = NULL;
    for (guint index = 0; team->calibration && (member = member_at(team, index)); index++)
        if (is_at_work(member) && member->calibration != team->calibration)
            hand_over(team, member, team->calibration);
    send_waiting(team);
    size_t builders = team->evaluator.capacity(&team->evaluator).builders;
    for (guint index = 0; (member = member_at(team, index)); index++) {
        send_overdue(team, member);
        if (member->tasks->len > 0)
            send_tasks(team, member, builders);
    }
}
