#include "tune/baselines.h"

#include "measure/jobs.h"
#include "measure/worker/tolerance.h"
#include "problem/space/config.h"

#include <math.h>

/* The reach is in places along a value list, where one parameter changes and where two do. */
enum { MAX_CHOICES = 8, SINGLE_REACH = 64, PAIR_REACH = 4 };

static bool is_same(const SwtProblem *problem, const SwtChoice *left, const SwtChoice *right)
{
    return swt_compare_nearness(problem, left, right) == 0;
}

bool swt_config_is_default(const SwtProblem *problem, const SwtChoice *config)
{
    return is_same(problem, config, problem->start);
}

bool swt_session_in_default_class(const SwtSession *session, const SwtChoice *config)
{
    for (size_t parameter = 0; parameter < swt_space_parameter_count(session->problem->space); parameter++)
        if (session->settings.divides_classes[parameter] &&
            config[parameter] != session->problem->start[parameter])
            return false;
    return true;
}

/* Adds the valid configurations that differ from `config` in `changes` more parameters, from `first` on. */
static void add_neighbours(const SwtProblem *problem, SwtChoice *config, size_t first, int changes, int reach,
                           GPtrArray *found)
{
    const SwtParameter *parameters = swt_space_parameters(problem->space);
    if (changes == 0 && swt_space_valid(problem->space, config))
        g_ptr_array_add(found, swt_config_copy(problem->space, config));
    for (size_t parameter = first; changes > 0 && parameter < swt_space_parameter_count(problem->space);
         parameter++) {
        int start = config[parameter], last = MIN(start + reach, (int)parameters[parameter].value_count - 1);
        if (parameters[parameter].role == SWT_PARAMETER_DEVICE_FLAG)
            continue;
        for (int choice = MAX(start - reach, 0); choice <= last; choice++) {
            config[parameter] = (SwtChoice)choice;
            if (choice != start)
                add_neighbours(problem, config, parameter + 1, changes - 1, reach, found);
        }
        config[parameter] = (SwtChoice)start;
    }
}

static int compare_nearness(gconstpointer left, gconstpointer right, gpointer problem)
{
    return swt_compare_nearness(problem, *(SwtChoice *const *)left, *(SwtChoice *const *)right);
}

static bool is_eligible(const SwtSession *session, const SwtChoice *config)
{
    SwtTrial trial = swt_trial_empty();
    g_autoptr(SwtLaunch) launch =
        !session->problem->has_launch_sizes
            ? NULL
            : swt_launch_for_device(session->problem, &session->device, config, &trial);
    swt_trial_clear(&trial);
    return (launch || !session->problem->has_launch_sizes) && swt_session_in_default_class(session, config);
}

GPtrArray *swt_baseline_choices(const SwtSession *session)
{
    const SwtProblem *problem = session->problem;
    GPtrArray *choices = g_ptr_array_new_with_free_func(g_free);
    g_autofree SwtChoice *config = swt_config_copy(problem->space, problem->start);
    for (int changes = 0; changes < 2 || (changes == 2 && choices->len == 0); changes++) {
        g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
        add_neighbours(problem, config, 0, changes, changes == 1 ? SINGLE_REACH : PAIR_REACH, found);
        g_ptr_array_sort_with_data(found, compare_nearness, (gpointer)problem);
        for (guint index = 0; index < found->len && choices->len < MAX_CHOICES; index++)
            if (is_eligible(session, found->pdata[index]))
                g_ptr_array_add(choices, g_steal_pointer(&found->pdata[index]));
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    if (choices->len == 0 && swt_space_repair(problem->space, random, config) && is_eligible(session, config))
        g_ptr_array_add(choices, g_steal_pointer(&config));
    return choices;
}

static bool has_whole_reference(const SwtProblem *problem)
{
    bool has_some = false, lacks_some = false;
    for (size_t index = 0; index < problem->argument_count; index++) {
        has_some |= problem->arguments[index].has_reference;
        lacks_some |=
            swt_argument_is_result(&problem->arguments[index]) && !problem->arguments[index].has_reference;
    }
    return problem->has_reference_kernel || (has_some && !lacks_some);
}

static const SwtStoredTrial *find_stored(const SwtSession *session, const SwtChoice *config)
{
    g_autofree char *key = swt_config_key(session->problem->space, config);
    for (guint index = 0; session->stored && index < session->stored->len; index++)
        if (g_str_equal(g_array_index(session->stored, SwtStoredTrial, index).config, key))
            return &g_array_index(session->stored, SwtStoredTrial, index);
    return NULL;
}

static const SwtTrial *latest_trial(const SwtSession *session, const SwtChoice *config)
{
    const SwtEntry *entry = swt_session_find(session, config);
    const SwtStoredTrial *stored = entry && entry->is_done ? NULL : find_stored(session, config);
    return stored ? &stored->trial : entry && entry->is_done ? &entry->trial : NULL;
}

/* Sets `baseline` to the first choice that has not failed, and `trial` to its success if that is known. A
 * stand-in with a checksum was compared with some other configuration, which is the wrong way round. */
static SwtBaselineKnowledge find_baseline(const SwtSession *session, const GPtrArray *choices,
                                          const SwtChoice **baseline, const SwtTrial **trial)
{
    bool has_reference = false;
    for (size_t index = 0; index < session->problem->argument_count; index++)
        has_reference |= session->problem->arguments[index].has_reference;
    for (guint index = 0; index < choices->len && !has_whole_reference(session->problem); index++) {
        *baseline = choices->pdata[index];
        *trial = latest_trial(session, *baseline);
        bool is_default = swt_config_is_default(session->problem, *baseline);
        if (*trial ? (*trial)->status == SWT_STATUS_OK : is_default)
            return SWT_BASELINE_KNOWN;
        if (!*trial || (isfinite((*trial)->checksum) && !is_default && !has_reference))
            return SWT_BASELINE_UNTRIED;
    }
    return SWT_BASELINE_ANY;
}

SwtBaselineKnowledge swt_baseline_recall(SwtSession *session)
{
    g_autoptr(GPtrArray) choices = swt_baseline_choices(session);
    const SwtChoice *baseline = NULL;
    const SwtTrial *trial = NULL;
    SwtBaselineKnowledge knowledge = find_baseline(session, choices, &baseline, &trial);
    if (knowledge == SWT_BASELINE_KNOWN && trial)
        session->evaluator->adopt_baseline(session->evaluator, baseline, trial->metrics[SWT_METRIC_TIME]);
    return knowledge;
}

SwtEntry *swt_session_baseline(const SwtSession *session)
{
    g_autoptr(GPtrArray) choices = swt_baseline_choices(session);
    const SwtChoice *baseline = NULL;
    const SwtTrial *trial = NULL;
    bool is_known = find_baseline(session, choices, &baseline, &trial) == SWT_BASELINE_KNOWN;
    SwtEntry *entry = is_known ? swt_session_find(session, baseline) : NULL;
    return entry && entry->is_done ? entry : NULL;
}

static bool has_other_success(const SwtSession *session, const SwtChoice *baseline)
{
    const SwtProblem *problem = session->problem;
    g_autofree SwtChoice *config = swt_config_copy(problem->space, baseline);
    guint stored_count = session->stored ? session->stored->len : 0;
    for (guint index = 0; index < stored_count + session->entries->len; index++) {
        const SwtStoredTrial *stored =
            index < stored_count ? &g_array_index(session->stored, SwtStoredTrial, index) : NULL;
        if (stored && (stored->trial.status != SWT_STATUS_OK ||
                       !swt_config_from_key(problem->space, stored->config, true, config)))
            continue;
        const SwtChoice *other =
            stored ? config : ((SwtEntry *)session->entries->pdata[index - stored_count])->config;
        const SwtTrial *trial =
            swt_session_in_default_class(session, other) ? latest_trial(session, other) : NULL;
        if (trial && trial->status == SWT_STATUS_OK && !is_same(problem, other, baseline))
            return true;
    }
    return false;
}

/* A stand-in that only `measure` has run never met what was stored before it. */
static bool predates(const SwtSession *session, const SwtChoice *config, const SwtChoice *baseline)
{
    const SwtStoredTrial *stored = find_stored(session, config), *first = find_stored(session, baseline);
    return !swt_config_is_default(session->problem, baseline) && !swt_session_find(session, config) &&
           stored && first && first->stage == SWT_STAGE_MEASURE && stored->id < first->id;
}

bool swt_session_is_verified(const SwtSession *session, const SwtChoice *config)
{
    const SwtTrial *trial = latest_trial(session, config);
    if (!trial || trial->status != SWT_STATUS_OK)
        return false;
    if (has_whole_reference(session->problem))
        return true;
    g_autoptr(GPtrArray) choices = swt_baseline_choices(session);
    const SwtChoice *baseline = NULL;
    if (!swt_session_in_default_class(session, config) ||
        find_baseline(session, choices, &baseline, &trial) != SWT_BASELINE_KNOWN)
        return false;
    return is_same(session->problem, config, baseline) ? has_other_success(session, baseline)
                                                       : !predates(session, config, baseline);
}
