#include "tune/finals.h"

#include "base/samples.h"
#include "problem/space/config.h"
#include "tune/races.h"
#include "tune/rounds.h"

#include <math.h>

enum { LIKELY_WINNERS = 4, FIRST_FINALISTS = 8, MAX_FINALISTS = 24 };
enum { LEAST_ROUNDS = 3, DECIDING_ROUNDS = 5, MAX_ROUNDS = 41 };

#define SHARE_OF_TIME 0.3 /* for the rounds */
#define MOST_RESERVED_SHARE 0.5
#define CLEARLY_SLOWER 1.2
#define SLOW_LAUNCH_MS 200.0

/* Times on a processor are far noisier than on a GPU. */
typedef struct {
    double admission;    /* a searched time up to this ratio to the best may be the best */
    double indifference; /* a rival that cannot beat the leader by this share is not worth more rounds */
} Margins;

typedef struct {
    SwtRounds rounds;
    Margins margins;
    bool is_by_time; /* run time is the first objective */
    GPtrArray *ranking;
    guint admitted; /* of the ranking */
    SwtContender *leader;
} Finals;

static double time_of(const SwtTrial *trial)
{
    return trial->metrics[SWT_METRIC_TIME];
}

/* What one configuration takes of a round. */
static double turn_s(const SwtEntry *entry)
{
    double launch_ms = fmax(time_of(&entry->trial), 0);
    return 1e-3 * (1 + launch_ms + fmin(3 * launch_ms, 5));
}

/* What must follow the rounds: the leader's checks. */
static double checks_s(const SwtSession *session)
{
    /* On each of three other data sets, the baseline runs twice. */
    double launches_s = 4 * turn_s(session->best) + 6 * turn_s(session->default_entry ?: session->best);
    return MIN((session->device.is_processor ? 0.3 : 0.07) + launches_s,
               MOST_RESERVED_SHARE / 3 * session->time_limit_s) +
           session->sizes_reserve_s;
}

double swt_finals_reserve_s(const SwtSession *session)
{
    if (!isfinite(session->time_limit_s) || session->only_searches || !session->best)
        return 0;
    double limit_s = session->time_limit_s, start_s = session->device.is_processor ? 1.1 : 0.05;
    double turns = DECIDING_ROUNDS * MIN(session->entries->len, FIRST_FINALISTS);
    double estimate_s = MIN(start_s + turns * turn_s(session->best), SHARE_OF_TIME * limit_s) +
                        checks_s(session) + session->restart_s;
    return MIN(MIN(estimate_s, session->finals_s + session->sizes_reserve_s), MOST_RESERVED_SHARE * limit_s);
}

bool swt_finals_allow_rival(const SwtSession *session, const SwtEntry *rival)
{
    return !session->best->is_race_free ||
           CLEARLY_SLOWER * time_of(&rival->trial) < time_of(&session->best->trial) ||
           swt_session_elapsed_s(session) + swt_finals_reserve_s(session) <= swt_session_end_s(session);
}

void swt_finals_look_ahead(const SwtSession *session)
{
    g_autoptr(GPtrArray) ranking = session->only_searches ? NULL : swt_session_ranking(session);
    for (guint index = 0; ranking && index < MIN(ranking->len, LIKELY_WINNERS); index++)
        swt_races_look_ahead(session, ranking->pdata[index]);
}

/* The default takes part even when the time ran out before its first trial. */
static bool can_lead(const SwtContender *contender)
{
    return contender->trial.sample_count > 0 &&
           (!contender->entry->is_done || swt_entry_is_feasible(contender->entry));
}

/* The ratio of two contenders' times over the rounds that both took, which cancels the machine's drift. */
static SwtSpread paired_ratio(const SwtContender *rival, const SwtContender *leader, size_t *count)
{
    double ratios[MAX_ROUNDS];
    *count = 0;
    for (guint round = 0; round < rival->rounds_ms->len; round++) {
        double ratio =
            g_array_index(rival->rounds_ms, double, round) / g_array_index(leader->rounds_ms, double, round);
        if (isfinite(ratio))
            ratios[(*count)++] = ratio;
    }
    return *count ? swt_samples_spread(ratios, *count) : (SwtSpread){NAN, NAN, NAN};
}

static void choose_leader(Finals *finals)
{
    if (finals->leader && !can_lead(finals->leader))
        finals->leader = NULL;
    for (guint index = 0; index < finals->rounds.contenders->len; index++) {
        SwtContender *rival = finals->rounds.contenders->pdata[index];
        if (!can_lead(rival))
            continue;
        if (!finals->leader)
            finals->leader = rival;
        size_t count = 0;
        double ratio = paired_ratio(rival, finals->leader, &count).median;
        bool is_tried = count >= MIN(finals->leader->rounds_taken, LEAST_ROUNDS);
        /* Between equals the lower median leads, so that the winner also has the lowest time shown. */
        bool is_equal = fabs(ratio - 1) <= finals->margins.indifference;
        if (is_tried && (is_equal ? time_of(&rival->trial) < time_of(&finals->leader->trial) : ratio < 1))
            finals->leader = rival;
    }
}

static bool needs_round(const Finals *finals, const SwtContender *contender)
{
    if (contender->trial.status != SWT_STATUS_OK)
        return false;
    if (!finals->leader || !finals->is_by_time || !can_lead(contender))
        return contender->rounds_taken < LEAST_ROUNDS;
    if (contender == finals->leader)
        return contender->rounds_taken < DECIDING_ROUNDS;
    size_t count = 0;
    SwtSpread ratio = paired_ratio(contender, finals->leader, &count);
    if (!(time_of(&contender->trial) >= time_of(&finals->leader->trial)))
        return true;
    if (ratio.low > CLEARLY_SLOWER)
        return count < (time_of(&contender->trial) > SLOW_LAUNCH_MS ? 1 : LEAST_ROUNDS);
    return count < DECIDING_ROUNDS || ratio.low < 1 - finals->margins.indifference;
}

/* Enters the next in the ranking whose searched time is at most `bound_ms`, up to `limit` of them in all. */
static void admit(Finals *finals, double bound_ms, guint limit)
{
    for (; finals->admitted < MIN(finals->ranking->len, limit); finals->admitted++) {
        SwtEntry *entry = finals->ranking->pdata[finals->admitted];
        if (finals->is_by_time && time_of(&entry->trial) > bound_ms)
            return;
        swt_rounds_enter(&finals->rounds, entry);
    }
}

/* An entry's time as the first of several identical devices would have measured it. */
static double fair_time_of(const SwtEntry *entry)
{
    return time_of(&entry->trial) / (entry->site ? entry->site->slowness : 1);
}

static int compare_fair_times(gconstpointer left, gconstpointer right)
{
    double difference = fair_time_of(*(SwtEntry *const *)left) - fair_time_of(*(SwtEntry *const *)right);
    return (difference > 0) - (difference < 0);
}

/* The fastest of a faster device must not crowd out those of a slower one. */
static void admit_fairly(Finals *finals)
{
    g_autoptr(GPtrArray) ranking = g_ptr_array_copy(finals->ranking, NULL, NULL);
    g_ptr_array_sort(ranking, compare_fair_times);
    double bound_ms = finals->margins.admission * fair_time_of(ranking->pdata[0]);
    for (guint index = 0; index < MIN(ranking->len, FIRST_FINALISTS); index++)
        if (fair_time_of(ranking->pdata[index]) <= bound_ms)
            swt_rounds_enter(&finals->rounds, ranking->pdata[index]);
}

static void enter_finalists(Finals *finals, double left_s)
{
    SwtSession *session = finals->rounds.session;
    double room = left_s / (LEAST_ROUNDS * turn_s(session->best));
    admit(finals, finals->margins.admission * time_of(&((SwtEntry *)finals->ranking->pdata[0])->trial),
          (guint)CLAMP(room, 1, finals->is_by_time ? FIRST_FINALISTS : FIRST_FINALISTS / 2));
    if (finals->is_by_time && session->device_count > 1)
        admit_fairly(finals);
    g_autoptr(GPtrArray) front = swt_session_front(session);
    for (guint index = 0;
         index < MIN(front->len, MAX_FINALISTS) && swt_goal_objective_count(session->goal) > 1; index++)
        swt_rounds_enter(&finals->rounds, front->pdata[index]);
    for (guint index = 0; index < finals->ranking->len; index++)
        if (((SwtEntry *)finals->ranking->pdata[index])->stage == SWT_STAGE_WINNER)
            swt_rounds_enter(&finals->rounds, finals->ranking->pdata[index]);
    if (session->default_entry && session->default_entry->trial.status == SWT_STATUS_OK)
        swt_rounds_enter(&finals->rounds, session->default_entry);
}

/* Returns whether another round is needed. */
static bool plan_round(Finals *finals)
{
    choose_leader(finals);
    if (!finals->leader && finals->rounds.round > 0) /* all have failed */
        admit(finals, INFINITY, finals->admitted + FIRST_FINALISTS);
    else if (finals->is_by_time && finals->rounds.round >= LEAST_ROUNDS)
        admit(finals, time_of(&finals->leader->trial), MAX_FINALISTS);
    bool any = false;
    for (guint index = 0; index < finals->rounds.contenders->len; index++) {
        SwtContender *contender = finals->rounds.contenders->pdata[index];
        any |= contender->is_active = needs_round(finals, contender);
    }
    if (finals->leader && finals->is_by_time)
        finals->leader->is_active = true;
    return any;
}

/* A round is never cut short, which would cost a worker, and the first is held whatever the time. */
static bool run_rounds(Finals *finals, GError **error)
{
    SwtSession *session = finals->rounds.session;
    const GPtrArray *contenders = finals->rounds.contenders;
    double start_s = swt_session_elapsed_s(session), round_s = 0;
    double end_s = swt_session_end_s(session) - checks_s(session);
    double soft_end_s = MIN(start_s + MAX(2, SHARE_OF_TIME * start_s), end_s);
    enter_finalists(finals, end_s - start_s);
    for (guint index = 0; index < contenders->len; index++) {
        SwtEntry *entry = ((SwtContender *)contenders->pdata[index])->entry;
        round_s += turn_s(entry);
        swt_races_look_ahead(session, entry);
    }
    while (plan_round(finals) && finals->rounds.round < MAX_ROUNDS) {
        double now_s = swt_session_elapsed_s(session);
        if (finals->leader && now_s + round_s >= (finals->rounds.round >= LEAST_ROUNDS ? soft_end_s : end_s))
            break;
        if (!swt_rounds_run(&finals->rounds, error))
            return false;
        if (finals->rounds.round > 1) /* the first also loads the programs */
            round_s = swt_session_elapsed_s(session) - now_s;
    }
    return true;
}

/* A re-measured entry is preferred to any that was only searched, whose time may be luck. */
static SwtEntry *best_known(const SwtSession *session, bool prefers_winner)
{
    g_autoptr(GPtrArray) ranking = swt_session_ranking(session);
    SwtEntry *finalist = NULL;
    for (guint index = 0; index < ranking->len; index++) {
        SwtEntry *entry = ranking->pdata[index];
        if (entry->stage == SWT_STAGE_WINNER && prefers_winner)
            return entry;
        if (!finalist && entry->stage != SWT_STAGE_SEARCH)
            finalist = entry;
    }
    return finalist || ranking->len == 0 ? finalist : ranking->pdata[0];
}

static bool crowns(const SwtSession *session)
{
    return swt_goal_time_objective(session->goal) == 0 && !*swt_goal_limits(session->goal);
}

static bool is_covered(const SwtSession *session)
{
    if (session->measured > 0 || session->best->stage == SWT_STAGE_SEARCH ||
        session->best->stage == SWT_STAGE_MEASURE)
        return false;
    g_autofree char *key = swt_config_key(session->problem->space, session->best->config);
    if (!g_str_equal(swt_session_known(session, session->best->config)->config, key))
        return false; /* it is stored with other values of its inactive parameters */
    for (guint index = 0; index < session->entries->len; index++) {
        const SwtEntry *entry = session->entries->pdata[index];
        bool may_lead =
            entry->stored_id > session->best->stored_id ||
            (session->has_new_goal && !crowns(session) && swt_entry_compare(entry, session->best) < 0);
        if (swt_entry_is_feasible(entry) && entry->stage != SWT_STAGE_FINALIST && may_lead)
            return false;
    }
    return true;
}

/* Re-measures the finalists and stores them; a leader as the winner unless it `is_lost` to a race. */
static bool hold_finals(SwtSession *session, bool *is_lost, GError **error)
{
    Finals finals = {
        .margins = session->device.is_processor ? (Margins){1.5, 0.015} : (Margins){1.1, 0.005},
        .is_by_time = swt_goal_time_objective(session->goal) == 0,
        .ranking = swt_session_ranking(session),
    };
    swt_rounds_init(&finals.rounds, session);
    g_autoptr(GError) cause = NULL;
    bool finished = run_rounds(&finals, &cause), recorded = true;
    SwtContender *leader = finals.is_by_time ? finals.leader : NULL;
    finished = finished && (!leader || swt_races_check(session, leader->entry, &leader->trial, &cause));
    for (guint index = 0; index < finals.rounds.contenders->len && recorded; index++) {
        SwtContender *contender = finals.rounds.contenders->pdata[index];
        bool has_failed = contender->trial.status != SWT_STATUS_OK;
        SwtStage stage =
            crowns(session) && contender == leader && !has_failed ? SWT_STAGE_WINNER : SWT_STAGE_FINALIST;
        if (finished || has_failed) /* unfinished finals prove only failures */
            recorded = swt_rounds_settle(&finals.rounds, contender, stage, error);
    }
    *is_lost = leader && !leader->entry->is_race_free;
    bool has_winner = finished && leader && swt_entry_is_feasible(leader->entry);
    session->best = has_winner ? leader->entry : best_known(session, crowns(session));
    swt_rounds_clear(&finals.rounds);
    g_ptr_array_unref(finals.ranking);
    if (recorded && !finished)
        g_propagate_error(error, g_steal_pointer(&cause));
    return recorded && finished;
}

static bool check(SwtSession *session, SwtEntry *entry, GError **error)
{
    SwtTrial verdict = swt_trial_empty();
    return swt_races_check(session, entry, &verdict, error) &&
           (entry->is_race_free || swt_session_settle(session, entry, &verdict, SWT_STAGE_FINALIST, error));
}

/* One race seldom comes alone, so the ranking is checked from the top, without finals, until one passes. Once
 * the time is up, only the default and those that have passed are left. */
static bool remove_races(SwtSession *session, GError **error)
{
    g_autoptr(GPtrArray) ranking = swt_session_ranking(session);
    bool has_passed = false;
    for (guint index = 0; index < ranking->len; index++) {
        SwtEntry *entry = ranking->pdata[index];
        entry->is_suspect = entry != session->default_entry && !entry->is_race_free &&
                            swt_session_elapsed_s(session) > swt_session_end_s(session);
        if (!entry->is_suspect && !has_passed && !check(session, entry, error))
            return false;
        has_passed |= entry->is_race_free;
    }
    return true;
}

bool swt_finals_run(SwtSession *session, GError **error)
{
    session->best = best_known(session, crowns(session));
    if (session->best)
        swt_rounds_start_afresh(session);
    for (bool needs_finals = session->best && !is_covered(session); session->best; needs_finals = true) {
        bool is_lost = false;
        if (needs_finals && !hold_finals(session, &is_lost, error))
            return false;
        if (!is_lost && (!session->best || !check(session, session->best, error)))
            return !session->best;
        if (!is_lost && session->best->is_race_free)
            break;
        bool done = remove_races(session, error);
        session->best = best_known(session, crowns(session));
        if (!done)
            return false;
    }
    return true;
}
