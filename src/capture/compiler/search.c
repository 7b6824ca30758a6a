#include "capture/compiler/search.h"

#include "problem/space/config.h"
#include "tune/rounds.h"

#include <math.h>

enum { ATTEMPTS = 1000, GROUP = 4, SCATTERED = 8, CUT_ROUNDS = 3, FINAL_ROUNDS = 7 };

#define LEVER_CHANCE 0.3
#define INDIFFERENCE 1.01

static bool is_pass(const SwtParameter *parameter)
{
    return g_str_has_prefix(parameter->name, "gcc_") || g_str_has_prefix(parameter->name, "clang_");
}

static bool was_tried(const SwtSession *session, size_t parameter, SwtChoice choice)
{
    for (guint index = 0; index < session->entries->len; index++)
        if (((SwtEntry *)session->entries->pdata[index])->config[parameter] == choice)
            return true;
    return false;
}

static void change(const SwtParameter *parameters, size_t index, GRand *random, SwtChoice *config)
{
    size_t count = parameters[index].value_count;
    if (count > 1)
        config[index] = (config[index] + (SwtChoice)g_rand_int_range(random, 1, (gint32)count)) % count;
}

/* Changes one choice that is no pass; or some neighbouring passes, which are related, and some others. */
static void mutate(const SwtSpace *space, GRand *random, SwtChoice *config)
{
    const SwtParameter *parameters = swt_space_parameters(space);
    gint32 count = (gint32)swt_space_parameter_count(space);
    bool wants_pass = g_rand_double(random) > LEVER_CHANCE;
    for (int attempt = 0, changes = 0; attempt < ATTEMPTS && changes < (wants_pass ? SCATTERED : 1);
         attempt++) {
        gint32 index = g_rand_int_range(random, 0, count);
        if (is_pass(&parameters[index]) != wants_pass)
            continue;
        change(parameters, index, random, config);
        for (gint32 next = index + 1; wants_pass && changes == 0 && next < MIN(index + GROUP, count); next++)
            if (is_pass(&parameters[next]) && g_rand_boolean(random))
                change(parameters, next, random, config);
        changes++;
    }
}

/* Each choice for the whole program is tried once on the best so far. Then the best is mutated. */
static SwtGuidance propose(const SwtSession *session, SwtSearch *search, G_GNUC_UNUSED double budget,
                           SwtChoice *config)
{
    const SwtFlagGuide *guide = (const SwtFlagGuide *)session->guide;
    SwtSpace *space = session->problem->space;
    const SwtParameter *parameters = swt_space_parameters(space);
    const SwtChoice *best = session->best ? session->best->config : session->problem->start;
    size_t count = swt_space_parameter_count(space);
    if (!guide->proposes || count == 0)
        return SWT_GUIDANCE_NONE;
    for (SwtChoice choice = 1; choice <= 2; choice++) {
        for (size_t index = 0; index < count; index++) {
            if (is_pass(&parameters[index]) || g_str_has_prefix(parameters[index].name, "file") ||
                choice >= parameters[index].value_count || was_tried(session, index, choice))
                continue;
            memcpy(config, best, count * sizeof *config);
            config[index] = choice;
            if (swt_space_valid(space, config) && swt_search_claim(search, config))
                return SWT_GUIDANCE_CLAIMED;
        }
    }
    g_autoptr(GRand) random = g_rand_new_with_seed_array((guint32[]){guide->seed, session->entries->len}, 2);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        memcpy(config, best, count * sizeof *config);
        mutate(space, random, config);
        if (swt_space_valid(space, config) && swt_search_claim(search, config))
            return SWT_GUIDANCE_CLAIMED;
    }
    return SWT_GUIDANCE_NONE;
}

/* The time that the search knows for this code, after at most one run; NAN for a failure. */
static bool look_up(SwtSession *session, const SwtChoice *config, double *ms, GError **error)
{
    SwtEvaluator *evaluator = session->evaluator;
    evaluator->demand(evaluator, (SwtPace){.batch = 1, .best_ms = 0});
    evaluator->submit(evaluator, 0, config, SWT_EFFORT_SEARCH);
    SwtEvaluation done;
    while (!evaluator->take(evaluator, &done))
        if (!swt_session_work(session, G_MAXINT64, error))
            return false;
    *ms = done.trial.status == SWT_STATUS_OK ? done.trial.metrics[SWT_METRIC_TIME] : NAN;
    swt_trial_clear(&done.trial);
    return true;
}

static bool is_as_fast(const SwtContender *contender, const SwtContender *other)
{
    return contender->trial.status == SWT_STATUS_OK &&
           (other->trial.status != SWT_STATUS_OK || contender->trial.metrics[SWT_METRIC_TIME] <=
                                                        INDIFFERENCE * other->trial.metrics[SWT_METRIC_TIME]);
}

/* Equal times mean equal code. */
static bool loses_nothing(SwtSession *session, SwtChoice *cut, SwtChoice *kept, bool *is_free, GError **error)
{
    double cut_ms = NAN, kept_ms = NAN;
    if (!look_up(session, cut, &cut_ms, error) || !look_up(session, kept, &kept_ms, error))
        return false;
    *is_free = cut_ms == kept_ms;
    if (*is_free || isnan(cut_ms))
        return true;
    g_auto(SwtRounds) rounds = {0};
    swt_rounds_init(&rounds, session);
    SwtEntry entry = {.config = cut};
    const SwtContender *shorter = swt_rounds_enter(&rounds, &entry),
                       *winner = swt_rounds_enter(&rounds, session->best);
    while (rounds.round < CUT_ROUNDS)
        if (!swt_rounds_run(&rounds, error))
            return false;
    *is_free = is_as_fast(shorter, winner);
    return true;
}

/* Drops the flags that are set from `first` to before `end`: all together, or else each half in the same way.
 */
static bool drop(SwtSession *session, SwtChoice *kept, const size_t *first, const size_t *end, GError **error)
{
    SwtSpace *space = session->problem->space;
    if (first == end || swt_session_elapsed_s(session) > ((const SwtFlagGuide *)session->guide)->cut_end_s)
        return true;
    g_autofree SwtChoice *cut = swt_config_copy(space, kept);
    for (const size_t *index = first; index < end; index++)
        cut[*index] = session->problem->start[*index];
    bool is_free = false;
    if (swt_space_valid(space, cut) && !loses_nothing(session, cut, kept, &is_free, error))
        return false;
    if (is_free)
        memcpy(kept, cut, swt_config_width(space) * sizeof *kept);
    const size_t *middle = first + (end - first) / 2;
    return is_free || middle == first ||
           (drop(session, kept, middle, end, error) && drop(session, kept, first, middle, error));
}

/* Of the default, the cut and the whole winner, the simplest that is as fast as the others wins. */
static bool crown(SwtSession *session, const SwtChoice *kept, GError **error)
{
    g_auto(SwtRounds) rounds = {0};
    swt_rounds_init(&rounds, session);
    SwtContender *standard = swt_rounds_enter(&rounds, session->default_entry);
    SwtContender *cut =
        swt_rounds_enter(&rounds, swt_session_find(session, kept) ?: swt_session_add(session, kept));
    SwtContender *whole = swt_rounds_enter(&rounds, session->best);
    while (rounds.round < CUT_ROUNDS ||
           (rounds.round < FINAL_ROUNDS &&
            swt_session_elapsed_s(session) < ((const SwtFlagGuide *)session->guide)->cut_end_s))
        if (!swt_rounds_run(&rounds, error))
            return false;
    SwtContender *winner = is_as_fast(cut, whole) ? cut : whole;
    winner = is_as_fast(standard, winner) ? standard : winner;
    for (guint index = 0; index < rounds.contenders->len; index++) {
        SwtContender *each = rounds.contenders->pdata[index];
        if (!swt_rounds_settle(&rounds, each, each == winner ? SWT_STAGE_WINNER : SWT_STAGE_FINALIST, error))
            return false;
    }
    session->best = winner->trial.status == SWT_STATUS_OK ? winner->entry : NULL;
    return true;
}

static bool cut_down(SwtSession *session, GError **error)
{
    const SwtProblem *problem = session->problem;
    if (!session->best || session->best->stage != SWT_STAGE_WINNER || session->measured == 0 ||
        !session->default_entry || session->best == session->default_entry)
        return true;
    g_autofree SwtChoice *kept = swt_config_copy(problem->space, session->best->config);
    g_autofree size_t *set = g_new(size_t, swt_config_width(problem->space));
    size_t count = 0;
    for (size_t index = 0; index < swt_space_parameter_count(problem->space); index++)
        if (kept[index] != problem->start[index])
            set[count++] = index;
    swt_rounds_start_afresh(session);
    return drop(session, kept, set + count / 2, set + count, error) &&
           drop(session, kept, set, set + count / 2, error) && crown(session, kept, error);
}

SwtFlagGuide swt_flag_guide(guint64 seed, bool proposes, double cut_end_s)
{
    return (SwtFlagGuide){
        {.propose = propose, .refine = cut_down}, (guint32)(seed ^ seed >> 32), proposes, cut_end_s};
}
