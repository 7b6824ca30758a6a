#include "tune/size_trial.h"

#include "predict/description.h"
#include "problem/launch.h"
#include "problem/space/config.h"
#include "tune/baselines.h"

enum { MOST_WITNESSES = 3, MOST_BARRED = 2, MOST_GROWTH = 4, FREE_BYTES = 64 << 20 };

/* The configurations that one is compared with. */
typedef struct {
    const SwtSizeTrials *trials;
    const SwtProblem *resized;
    const SwtChoice *config;
    bool *is_doubted;       /* by parameter: all witnesses share its value, and a smaller one is known */
    GPtrArray *chosen;      /* in the resized problem's space */
    const SwtChoice *first; /* in the session's */
} Witnesses;

void swt_size_trials_init(SwtSizeTrials *trials, SwtSession *session)
{
    *trials = (SwtSizeTrials){session, .passed = g_ptr_array_new(), .barred = g_ptr_array_new()};
    for (guint index = 0; index < session->entries->len; index++) {
        SwtEntry *entry = session->entries->pdata[index];
        if (entry->is_done && entry->trial.status == SWT_STATUS_OK)
            g_ptr_array_add(trials->passed, entry);
    }
}

static void open_target(const SwtSession *session, const SwtTarget *target)
{
    g_autoptr(GBytes) packed = swt_target_pack(target);
    session->evaluator->open(session->evaluator, target->problem, packed, &session->settings);
}

void swt_size_trials_clear(SwtSizeTrials *trials)
{
    if (trials->target)
        open_target(trials->session, trials->session->target);
    g_clear_pointer(&trials->target, swt_target_free);
    g_clear_pointer(&trials->passed, g_ptr_array_unref);
    g_clear_pointer(&trials->barred, g_ptr_array_unref);
}

static double bytes_of(const SwtProblem *problem)
{
    double bytes = 0;
    for (size_t index = 0; index < problem->argument_count; index++)
        bytes += (double)problem->arguments[index].bytes;
    return bytes;
}

size_t swt_size_read(const SwtSession *session, double *size)
{
    if (swt_target_launches_are_given(session->target))
        return 0;
    g_autoptr(cJSON) features = swt_describe_features(session->problem, NULL);
    size_t axes = 0;
    for (const cJSON *item = features->child;
         item && axes < SWT_MOST_AXES && g_str_has_prefix(item->string, SWT_SIZE_FEATURE);
         item = item->next) {
        if (!(item->valuedouble >= 1 && item->valuedouble < 0x1p48))
            return 0;
        size[axes++] = item->valuedouble;
    }
    return axes;
}

SwtTarget *swt_size_load(const SwtSession *session, const double *size, size_t axes)
{
    const SwtProblem *tuned = session->problem;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t axis = 0; axis < axes; axis++)
        g_string_append_printf(text, "%s%.0f", axis ? "x" : "", size[axis]);
    SwtTargetWords words = session->target_words;
    words.size = text->str;
    g_autoptr(SwtTarget) target = swt_target_load(&words, NULL);
    bool is_usable =
        target &&
        swt_target_open(target, session->evaluator, &session->device, session->settings.worker.flags, NULL) &&
        g_str_equal(target->problem->problem_key, tuned->problem_key) &&
        swt_space_parameter_count(target->problem->space) == swt_space_parameter_count(tuned->space) &&
        bytes_of(target->problem) <= MAX(MOST_GROWTH * bytes_of(tuned), FREE_BYTES);
    return is_usable ? g_steal_pointer(&target) : NULL;
}

size_t swt_size_choose_awkward(const SwtSession *session, size_t kind, double *size)
{
    static const uint64_t steps[SWT_AWKWARD_STEPS] = {16, 1, 64, 32, 8, 4};
    size_t axes = swt_size_read(session, size);
    for (size_t axis = 0; axis < axes; axis++) {
        uint64_t tuned = (uint64_t)size[axis];
        uint64_t step = steps[(kind + (axis ? kind / SWT_AWKWARD_STEPS : 0)) % SWT_AWKWARD_STEPS];
        size[axis] = (double)(tuned % step ? tuned : (tuned / step | 1) * step);
    }
    return axes;
}

/* Value lists may follow the size. NULL when the configuration is ruled out. */
static SwtChoice *carry_over(const SwtProblem *tuned, const SwtChoice *config, const SwtProblem *resized)
{
    g_autofree char *key = swt_config_key(tuned->space, config);
    g_autofree SwtChoice *carried = swt_config_copy(resized->space, resized->start);
    bool is_valid =
        swt_config_from_key(resized->space, key, true, carried) && swt_space_valid(resized->space, carried);
    g_autoptr(SwtLaunch) launch = is_valid ? swt_launch_new(resized, carried, NULL) : NULL;
    return launch ? g_steal_pointer(&carried) : NULL;
}

SwtEntry *swt_size_first_allowed(const SwtSession *session, const GPtrArray *entries, const SwtTarget *target)
{
    for (guint index = 0; index < entries->len; index++) {
        SwtEntry *entry = entries->pdata[index];
        g_autofree SwtChoice *carried = carry_over(session->problem, entry->config, target->problem);
        if (carried)
            return entry;
    }
    return NULL;
}

static bool is_smaller(const SwtParameter *parameter, SwtChoice one, SwtChoice other)
{
    return swt_value_number(parameter->values[one]) < swt_value_number(parameter->values[other]);
}

/* Its output has the same layout, and it differs in more than flags. */
static bool may_witness(const Witnesses *witnesses, const SwtChoice *other)
{
    const SwtSession *session = witnesses->trials->session;
    const SwtSpace *space = session->problem->space;
    bool differs = false;
    for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
        if (other[index] == witnesses->config[index])
            continue;
        if (session->settings.divides_classes[index])
            return false;
        differs |= swt_space_parameters(space)[index].role == SWT_PARAMETER_MACRO;
    }
    return differs;
}

static bool add_witness(Witnesses *witnesses, const SwtChoice *other)
{
    const SwtProblem *tuned = witnesses->trials->session->problem;
    bool is_barred = g_ptr_array_find(witnesses->trials->barred, other, NULL);
    SwtChoice *carried = is_barred ? NULL : carry_over(tuned, other, witnesses->resized);
    if (!carried)
        return false;
    for (size_t index = 0; index < swt_space_parameter_count(tuned->space); index++)
        witnesses->is_doubted[index] &= other[index] == witnesses->config[index];
    g_ptr_array_add(witnesses->chosen, carried);
    witnesses->first = witnesses->first ?: other;
    return true;
}

/* The whole part counts the doubts that it settles; the rest favours small values, which fit more sizes. */
static double merit_of(const Witnesses *witnesses, const SwtChoice *other)
{
    const SwtSpace *space = witnesses->trials->session->problem->space;
    double settled = 0, rank = 0;
    for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
        const SwtParameter *parameter = &swt_space_parameters(space)[index];
        settled +=
            witnesses->is_doubted[index] && is_smaller(parameter, other[index], witnesses->config[index]);
        for (SwtChoice choice = 0; choice < parameter->value_count; choice++)
            rank += is_smaller(parameter, choice, other[index]);
    }
    return settled + 1 / (2 + rank);
}

static int compare_merits(gconstpointer left, gconstpointer right, gpointer witnesses)
{
    double first = merit_of(witnesses, *(SwtChoice *const *)left),
           second = merit_of(witnesses, *(SwtChoice *const *)right);
    return (first < second) - (first > second);
}

static bool add_best_witness(Witnesses *witnesses, GPtrArray *others)
{
    g_ptr_array_sort_with_data(others, compare_merits, witnesses);
    for (guint index = 0; index < others->len; index++)
        if ((witnesses->chosen->len == 0 || merit_of(witnesses, others->pdata[index]) >= 1) &&
            add_witness(witnesses, others->pdata[index]))
            return true;
    return false;
}

/* Two with the same tile drop the same remainder. So after the default come others, until each value of the
 * configuration differs from some witness's or is the smallest. Only the default excuses a doubt that is
 * left.
 */
static bool choose_witnesses(Witnesses *witnesses)
{
    const SwtSession *session = witnesses->trials->session;
    const SwtSpace *space = session->problem->space;
    size_t width = swt_space_parameter_count(space);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    const SwtChoice *standard = NULL;
    for (guint place = 0; place < witnesses->trials->passed->len; place++) {
        const SwtEntry *entry = witnesses->trials->passed->pdata[place];
        if (!may_witness(witnesses, entry->config))
            continue;
        g_ptr_array_add(others, entry->config);
        if (swt_config_is_default(session->problem, entry->config))
            standard = entry->config;
        for (size_t index = 0; index < width; index++)
            witnesses->is_doubted[index] |= is_smaller(&swt_space_parameters(space)[index],
                                                       entry->config[index], witnesses->config[index]);
    }
    bool has_default = standard && add_witness(witnesses, standard);
    while (witnesses->chosen->len == 0 || memchr(witnesses->is_doubted, true, width))
        if (witnesses->chosen->len == MOST_WITNESSES || !add_best_witness(witnesses, others))
            return has_default;
    return true;
}

static bool is_late(SwtSizeTrials *trials)
{
    return trials->is_late |= swt_session_elapsed_s(trials->session) >= swt_session_end_s(trials->session);
}

static SwtSizeVerdict run(SwtSizeTrials *trials, const SwtChoice *config)
{
    SwtSession *session = trials->session;
    SwtEvaluator *evaluator = session->evaluator;
    evaluator->submit(evaluator, 0, config, SWT_EFFORT_CHECK);
    evaluator->demand(evaluator, (SwtPace){.batch = 1, .is_ending = true});
    SwtEvaluation done;
    while (!evaluator->take(evaluator, &done))
        if (is_late(trials) ||
            !swt_session_work(session, swt_session_clock_us(session, swt_session_end_s(session)), NULL))
            return SWT_SIZE_UNKNOWN;
    SwtSizeVerdict verdict = done.trial.status == SWT_STATUS_OK ? SWT_SIZE_RIGHT : SWT_SIZE_WRONG;
    swt_trial_clear(&done.trial);
    return verdict;
}

/* The first witness is the baseline. Sets `failed` to it if it fails by itself. */
static SwtSizeVerdict compare(SwtSizeTrials *trials, const SwtChoice *config, const SwtChoice *carried,
                              const SwtChoice **failed)
{
    SwtSession *session = trials->session;
    g_autofree bool *is_doubted = g_new0(bool, swt_config_width(session->problem->space));
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func(g_free);
    Witnesses witnesses = {trials, trials->target->problem, config, is_doubted, .chosen = chosen};
    if (!choose_witnesses(&witnesses))
        return SWT_SIZE_UNKNOWN;
    SwtSizeVerdict verdict = run(trials, chosen->pdata[0]);
    if (verdict == SWT_SIZE_WRONG)
        *failed = witnesses.first;
    for (guint index = 0; index < chosen->len && verdict == SWT_SIZE_RIGHT; index++)
        verdict = run(trials, index ? chosen->pdata[index] : carried);
    return verdict;
}

SwtSizeVerdict swt_size_trials_verify(SwtSizeTrials *trials, const SwtChoice *config, const double *size,
                                      size_t axes)
{
    SwtSession *session = trials->session;
    g_autoptr(SwtTarget) target =
        swt_session_is_cancelled(session) || is_late(trials) ? NULL : swt_size_load(session, size, axes);
    g_autofree SwtChoice *carried = target ? carry_over(session->problem, config, target->problem) : NULL;
    if (!carried)
        return SWT_SIZE_UNKNOWN;
    open_target(session, target);
    g_clear_pointer(&trials->target, swt_target_free);
    trials->target = g_steal_pointer(&target);
    if (session->problem->has_reference_kernel)
        return run(trials, carried);
    for (;; open_target(session, trials->target)) {
        if (trials->has_failure) { /* each failure costs a worker, so it first runs alone */
            SwtSizeVerdict alone = run(trials, carried);
            if (alone != SWT_SIZE_RIGHT)
                return alone;
            open_target(session, trials->target);
        }
        const SwtChoice *failed = NULL;
        SwtSizeVerdict verdict = compare(trials, config, carried, &failed);
        if (!failed || trials->barred->len == MOST_BARRED)
            return verdict;
        if (trials->has_failure)
            g_ptr_array_add(trials->barred, (gpointer)failed);
        trials->has_failure = true;
    }
}
