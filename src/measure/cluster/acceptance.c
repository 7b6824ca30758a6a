#include "measure/cluster/team_state.h"

enum { SECOND_OPINION_US = 10000000, TURNAROUND_MEMORY = 16 };

void swt_acceptance_adopt(SwtTeam *team, SwtAssignment *assignment)
{
    /* Where no baseline is needed, the first still sets the pools' deadlines. */
    if (assignment->class ? !assignment->class->has_baseline : team->baselines->len == 0)
        g_ptr_array_add(team->baselines, assignment);
    if (assignment->class)
        *assignment->class = (SwtTeamClass){.has_baseline = true};
}

static void note_turnaround(SwtTeam *team, const SwtAssignment *assignment)
{
    double taken_us = (double)(g_get_monotonic_time() - assignment->sent_us);
    team->turnaround_us +=
        (taken_us - team->turnaround_us) / (team->turnaround_us > 0 ? TURNAROUND_MEMORY : 1);
}

/* The least disturbed, since samples are sorted. */
static double fastest_ms(const SwtTrial *trial)
{
    return trial->sample_count > 0 ? trial->samples_ms[0] : trial->metrics[SWT_METRIC_TIME];
}

/* Takes over the trial. */
static void conclude(SwtTeam *team, SwtMember *member, SwtAssignment *assignment, SwtTrial *trial)
{
    assignment->is_done = true;
    assignment->has_succeeded = trial->status == SWT_STATUS_OK;
    g_queue_remove(&team->waiting, assignment);
    if (g_queue_remove(&team->running, assignment) && (assignment->copies == 1 || team->turnaround_us == 0))
        note_turnaround(team, assignment);
    if (assignment->class && assignment->class->goes_first == assignment)
        assignment->class->goes_first = NULL;
    if (assignment->has_succeeded) {
        assignment->time_ms = fastest_ms(trial);
        swt_acceptance_adopt(team, assignment);
    }
    if (assignment->has_succeeded && !team->calibration && !team->finalist)
        member->calibration = team->calibration = assignment;
    else if (!assignment->has_succeeded && assignment == team->calibration)
        team->calibration = NULL;
    if (!assignment->is_wanted)
        return;
    SwtEvaluation evaluation = {assignment->id, *trial, &member->site};
    g_queue_push_tail(&team->finished, g_memdup2(&evaluation, sizeof evaluation));
    *trial = swt_trial_empty();
}

static void drop_suspicion(SwtTeam *team)
{
    team->suspicion.member = NULL;
    swt_trial_clear(&team->suspicion.trial);
}

static void accept_suspicion(SwtTeam *team)
{
    conclude(team, team->suspicion.member, team->calibration, &team->suspicion.trial);
    drop_suspicion(team);
}

void swt_acceptance_review(SwtTeam *team)
{
    if (!team->suspicion.member)
        return;
    bool has_others = false;
    for (guint index = 0; member_at(team, index); index++)
        has_others |= member_at(team, index) != team->suspicion.member && member_at(team, index)->socket >= 0;
    if (!has_others || g_get_monotonic_time() > team->suspicion.since_us + SECOND_OPINION_US)
        accept_suspicion(team);
}

static bool expel_for_failure(SwtTeam *team, SwtMember *member, const SwtTrial *trial, GError **error)
{
    g_autofree char *reason =
        g_strdup_printf("a configuration that works elsewhere fails here: %s", trial->reason);
    return swt_team_leave_out(team, member, SWT_ERROR_MACHINE, reason, error);
}

static bool judge_calibration(SwtTeam *team, SwtMember *member, SwtTrial *trial, GError **error)
{
    SwtAssignment *calibration = team->calibration;
    SwtSuspicion *suspicion = &team->suspicion;
    double time_ms = fastest_ms(trial);
    if (trial->status == SWT_STATUS_OK) {
        if (!calibration->is_done)
            conclude(team, member, calibration, trial);
        member->site.slowness = time_ms / calibration->time_ms;
        bool is_going =
            !suspicion->member || expel_for_failure(team, suspicion->member, &suspicion->trial, error);
        drop_suspicion(team);
        return is_going;
    }
    if (calibration->is_done)
        return expel_for_failure(team, member, trial, error);
    if (suspicion->member)
        accept_suspicion(team);
    else
        *suspicion = (SwtSuspicion){member, swt_trial_copy(trial), g_get_monotonic_time()};
    return true;
}

static bool judge(SwtTeam *team, SwtMember *member, SwtAssignment *assignment, SwtTrial *trial,
                  GError **error)
{
    bool has_succeeded = trial->status == SWT_STATUS_OK;
    if (assignment == team->calibration)
        return judge_calibration(team, member, trial, error);
    if (assignment->is_done && assignment->went_first && has_succeeded && !assignment->has_succeeded)
        return swt_team_leave_out(team, member, SWT_ERROR_MACHINE,
                                  "it took a configuration that fails elsewhere as its baseline", error);
    if (!assignment->is_done && (has_succeeded || member != team->suspicion.member))
        conclude(team, member, assignment, trial);
    return true;
}

bool swt_acceptance_receive(SwtTeam *team, SwtMember *member, SwtAssignment *assignment, SwtTrial *trial,
                            GError **error)
{
    bool is_going = true;
    if (g_ptr_array_find(member->held, assignment, NULL)) { /* else it was dropped */
        member->answered++;
        is_going = judge(team, member, assignment, trial, error);
        if (member->socket >= 0)
            swt_dispatch_take_back(team, member, assignment);
    }
    swt_trial_clear(trial);
    return is_going;
}
