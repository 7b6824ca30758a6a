#include "capture/compiler/closing.h"

#include "base/samples.h"
#include "problem/space/config.h"
#include "tune/rounds.h"

#include <math.h>

enum { LEADERS = 3, MOST_ROUNDS = 9, CUT_ROUNDS = 5 };

#define INDIFFERENCE 1.005 /* the simpler of two wins unless the other gains this */
#define CLEAR_LOSS 0.06    /* after one round; it shrinks with the root of their number */

typedef struct {
    SwtRounds rounds;
    SwtContender *winner; /* whose time a cut must keep */
    SwtEntry *kept;       /* the winner as far as it is cut down */
    double end_s;
} Closing;

static double time_of(const SwtTrial *trial)
{
    return trial->status == SWT_STATUS_OK ? trial->metrics[SWT_METRIC_TIME] : NAN;
}

/* The entry of a configuration, or NULL for an error. `code_ms` gets the time that its code first took in
 * this run, so that equal times mean equal code. */
static SwtEntry *try_now(SwtSession *session, const SwtChoice *config, double *code_ms, GError **error)
{
    SwtEntry *entry = swt_session_find(session, config) ?: swt_session_add(session, config);

    SwtEvaluator *evaluator = session->evaluator;
    evaluator->demand(evaluator, (SwtPace){.batch = 1, .best_ms = 0}); /* one run at most */
    evaluator->submit(evaluator, 0, config, SWT_EFFORT_SEARCH);
    SwtEvaluation done;
    while (!evaluator->take(evaluator, &done))
        if (!swt_session_work(session, G_MAXINT64, error))
            return NULL;
    *code_ms = time_of(&done.trial);
    bool is_kept = entry->is_done || swt_session_settle(session, entry, &done.trial, SWT_STAGE_SEARCH, error);
    swt_trial_clear(&done.trial);
    return is_kept ? entry : NULL;
}

/* Over the rounds that both took, which cancels the machine's drift. A failure loses to all. */
static double ratio(const SwtContender *one, const SwtContender *other)
{
    if (one->trial.status != SWT_STATUS_OK || other->trial.status != SWT_STATUS_OK)
        return one->trial.status != SWT_STATUS_OK ? INFINITY : 0;
    double ratios[MOST_ROUNDS];
    size_t count = 0;
    for (guint round = 0; round < one->rounds_ms->len && count < MOST_ROUNDS; round++) {
        ratios[count] =
            g_array_index(one->rounds_ms, double, round) / g_array_index(other->rounds_ms, double, round);
        count += isfinite(ratios[count]) != 0;
    }
    return count ? swt_samples_spread(ratios, count).median
                 : time_of(&one->entry->trial) / time_of(&other->entry->trial);
}

/* Runs the active contenders in turns, dropping those that clearly lose, and returns the fastest. The first
 * has the benefit of the doubt. Each runs at least once. */
static SwtContender *race(Closing *closing, SwtContender *first, int most_rounds, double end_s,
                          GError **error)
{
    SwtRounds *rounds = &closing->rounds;
    SwtContender *leader = first;
    for (int round = 1; round <= most_rounds; round++) {
        if (!swt_rounds_run(rounds, error))
            return NULL;
        for (guint index = 0; index < rounds->contenders->len; index++) {
            SwtContender *rival = rounds->contenders->pdata[index];
            if (rival->is_active && ratio(rival, leader) < 1)
                leader = rival;
        }
        double round_s = 0, active = 0;
        for (guint index = 0; index < rounds->contenders->len; index++) {
            SwtContender *rival = rounds->contenders->pdata[index];
            rival->is_active &= ratio(rival, leader) < 1 + CLEAR_LOSS / sqrt(round);
            round_s += rival->is_active ? 1e-3 * time_of(&rival->trial) : 0;
            active += rival->is_active;
        }
        if (active < 2 || swt_session_elapsed_s(rounds->session) + round_s > end_s)
            break;
    }
    for (guint index = 0; index < rounds->contenders->len; index++)
        ((SwtContender *)rounds->contenders->pdata[index])->is_active = false;
    return ratio(first, leader) <= INDIFFERENCE ? first : leader;
}

/* Only where speed is all that counts may the code change. */
static bool try_cut(Closing *closing, const SwtChoice *config, GError **error)
{
    SwtSession *session = closing->rounds.session;
    double kept_ms = NAN, cut_ms = NAN;
    SwtEntry *cut = try_now(session, closing->kept->config, &kept_ms, error)
                        ? try_now(session, config, &cut_ms, error)
                        : NULL;
    if (!cut || !swt_entry_is_feasible(cut))
        return cut;
    double loss = cut_ms / kept_ms;
    if (loss == 1) {
        swt_rounds_enter(&closing->rounds, closing->kept)->entry = cut;
        closing->kept = cut;
    } else if (closing->winner && loss < 1 + CLEAR_LOSS) {
        SwtContender *shorter = swt_rounds_enter(&closing->rounds, cut);
        shorter->is_active = closing->winner->is_active = true;
        const SwtContender *faster = race(closing, shorter, CUT_ROUNDS, closing->end_s, error);
        if (!faster)
            return false;
        if (faster == shorter && shorter->rounds_taken > CUT_ROUNDS / 2)
            closing->kept = cut;
    }
    return true;
}

/* Drops the choices from `first` to before `end`: all together, or else each half in the same way. */
static bool drop(Closing *closing, const size_t *first, const size_t *end, bool tries_all, GError **error)
{
    SwtSession *session = closing->rounds.session;
    const SwtEntry *before = closing->kept;
    double cost_s =
        1e-3 * (before->trial.metrics[SWT_METRIC_BUILD_TIME] + CUT_ROUNDS * time_of(&before->trial));
    if (first == end || swt_session_elapsed_s(session) + cost_s > closing->end_s)
        return true;
    g_autofree SwtChoice *cut = swt_config_copy(session->problem->space, before->config);
    for (const size_t *index = first; index < end; index++)
        cut[*index] = 0;
    const size_t *middle = first + (end - first) / 2;
    if ((tries_all || middle == first) && !try_cut(closing, cut, error))
        return false;
    return closing->kept != before || middle == first ||
           (drop(closing, middle, end, true, error) && drop(closing, first, middle, true, error));
}

/* A choice's groups stand together, and the passes come last, so that they are the first to go. */
static bool cut_down(Closing *closing, GError **error)
{
    const SwtSession *session = closing->rounds.session;
    const SwtSpace *space = session->problem->space;
    size_t width = swt_space_parameter_count(space), count = 0;
    size_t length = swt_flags_row_length(space, ((const SwtFlagGuide *)session->guide)->record);
    g_autofree size_t *made = g_new(size_t, width);
    for (size_t choice = 0; choice < length; choice++)
        for (size_t index = choice; index < width; index += length)
            if (closing->kept->config[index])
                made[count++] = index;
    return drop(closing, made, made + count, false, error);
}

/* The plain build meets the groups' best rows together and the fastest whole trials. */
static bool hold_finals(Closing *closing, GError **error)
{
    SwtSession *session = closing->rounds.session;
    const SwtFlagGuide *guide = (const SwtFlagGuide *)session->guide;
    g_autofree SwtChoice *combined = swt_config_copy(session->problem->space, session->problem->start);
    swt_flags_combine(session, combined);
    SwtEntry *together = guide->predicted ? session->best : try_now(session, combined, &(double){0}, error);
    if (!together)
        return false;
    SwtContender *plain = swt_rounds_enter(&closing->rounds, session->default_entry);
    g_autoptr(GPtrArray) ranking = swt_session_ranking(session);
    double last_ms = 0, bound_ms = (1 + CLEAR_LOSS) * time_of(&((SwtEntry *)ranking->pdata[0])->trial);
    for (guint index = 0, leaders = 0; index < ranking->len; index++) {
        SwtEntry *entry = ranking->pdata[index];
        double ms = time_of(&entry->trial);
        if (entry == together || entry->stage == SWT_STAGE_WINNER ||
            (ms < bound_ms && ms != last_ms && ms != time_of(&together->trial) && leaders++ < LEADERS))
            swt_rounds_enter(&closing->rounds, entry);
        last_ms = ms;
    }
    /* Half of the time is left for cutting down, if that can finish a step in it. */
    double now_s = swt_session_elapsed_s(session), half_s = (closing->end_s - now_s) / 2;
    double end_s = half_s > 1e-3 * 4 * CUT_ROUNDS * bound_ms ? now_s + half_s : closing->end_s;
    closing->winner = race(closing, plain, MOST_ROUNDS, end_s, error);
    return closing->winner;
}

static bool crown(Closing *closing, GError **error)
{
    for (guint index = 0; index < closing->rounds.contenders->len; index++) {
        SwtContender *each = closing->rounds.contenders->pdata[index];
        if (!swt_rounds_settle(&closing->rounds, each,
                               each->entry == closing->kept ? SWT_STAGE_WINNER : SWT_STAGE_FINALIST, error))
            return false;
    }
    closing->rounds.session->best = swt_entry_is_feasible(closing->kept) ? closing->kept : NULL;
    return true;
}

bool swt_flags_close(SwtSession *session, GError **error)
{
    const SwtFlagGuide *guide = (const SwtFlagGuide *)session->guide;
    bool has_finals = !session->only_searches;
    if (g_strcmp0(session->ending, "settled") == 0 && isfinite(guide->end_s))
        session->ending = "time";
    for (guint index = 0; index < session->entries->len && session->measured == 0 && !has_finals; index++)
        if (((SwtEntry *)session->entries->pdata[index])->stage == SWT_STAGE_WINNER)
            return (session->best = session->entries->pdata[index]) != NULL;
    if (has_finals && (!session->best || session->measured == 0))
        return true;
    swt_rounds_start_afresh(session);
    session->expected_trials = INFINITY; /* these come after the budget */
    if (!session->default_entry->is_done && !try_now(session, session->problem->start, &(double){0}, error))
        return false;
    if (!swt_entry_is_feasible(session->default_entry) && !has_finals)
        return true;
    session->best = session->best ?: session->default_entry;
    Closing closing = {.kept = session->best, .end_s = guide->end_s};
    swt_rounds_init(&closing.rounds, session);
    bool is_done = has_finals || hold_finals(&closing, error);
    if (closing.winner)
        closing.kept = closing.winner->entry;
    is_done = is_done && (guide->predicted || cut_down(&closing, error)) && crown(&closing, error);
    swt_rounds_clear(&closing.rounds);
    return is_done;
}
