#include "tune/races.h"

#include "features/analyser.h"
#include "problem/program.h"
#include "tune/rounds.h"
#include "worker/tolerance.h"

enum { FAILURES_FOR_SUSPICION = 4, MAX_FAILURES = 32 };

void swt_races_clear(SwtRaces *races)
{
    g_clear_pointer(&races->recent, g_ptr_array_unref);
}

static bool launch_with(SwtSession *session, const SwtChoice *config, SwtEffort effort, SwtTrial *verdict,
                        GError **error)
{
    SwtEvaluator *evaluator = session->evaluator;
    if (evaluator->outstanding(evaluator) > 0) /* of a round that the time limit cut short */
        swt_rounds_start_afresh(session);
    evaluator->submit(evaluator, 0, config, effort);
    SwtEvaluation done;
    while (!evaluator->take(evaluator, &done))
        if (!swt_session_work(session, G_MAXINT64, error))
            return false;
    swt_trial_clear(verdict);
    *verdict = done.trial;
    return true;
}

static bool has_several_groups(const SwtLaunch *launch)
{
    return memcmp(launch->global, launch->local, launch->dimensions * sizeof *launch->global) != 0;
}

/* Fails the verdict for an update that is certain to race. Returns false where the kernel is known to read
 * nothing that it writes, so that running in step would show nothing. The analyser may be missing, or see
 * other code than the driver. */
static bool analyse(const SwtProblem *problem, const SwtLaunch *launch, SwtTrial *verdict)
{
    g_autofree char *source = swt_program_source(problem, &launch, 1);
    SwtAnalysis analysis = {.name = problem->path,
                            .source = source,
                            .options = launch->options,
                            .kernel = launch->kernel_name,
                            .problem = problem,
                            .launch = launch,
                            .wants_signature = true};
    g_autoptr(cJSON) kernels = swt_analyse(&analysis, NULL);
    const cJSON *kernel = cJSON_GetArrayItem(kernels, 0), *updates = cJSON_GetObjectItem(kernel, "updates"),
                *position = NULL;
    SwtFeatures features = swt_features_unknown();
    swt_features_read(&features, cJSON_GetObjectItem(kernel, "static"));
    if (!updates || features.values[SWT_FEATURE_has_device_conditions] != 0 ||
        features.values[SWT_FEATURE_has_opaque_code] != 0)
        return true;
    const cJSON *lost = launch->local[0] ? cJSON_GetObjectItem(updates, "lost") : NULL;
    cJSON_ArrayForEach(position, lost)
        if ((size_t)position->valueint < problem->argument_count &&
            swt_argument_is_result(&problem->arguments[position->valueint]))
            swt_trial_fail(verdict, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY,
                           "has a race: several work-items update one element of '%s' without atomics",
                           problem->arguments[position->valueint].name);
    return cJSON_IsTrue(cJSON_GetObjectItem(updates, "reads_back")) ||
           features.values[SWT_FEATURE_atomics] != 0;
}

/* A captured kernel's races are its application's own: the analysis only keeps its work-group as it is. */
static bool judge(SwtSession *session, const SwtChoice *config, SwtTrial *verdict, GError **error)
{
    const SwtProblem *problem = session->problem;
    g_autoptr(SwtLaunch) launch =
        session->target->workload || problem->captured.program ? NULL : swt_launch_new(problem, config, NULL);
    bool may_interact = launch && analyse(problem, launch, verdict);
    if (verdict->status != SWT_STATUS_OK)
        return true;
    if (may_interact && has_several_groups(launch) && session->device.is_processor &&
        session->device.compute_units > 1) {
        if (!launch_with(session, config, SWT_EFFORT_IN_STEP, verdict, error))
            return false;
        if (verdict->status == SWT_STATUS_OK || verdict->status == SWT_STATUS_WRONG_RESULT)
            return true;
    }
    return launch_with(session, config, SWT_EFFORT_CONTEND, verdict, error);
}

/* In how many parameters with a choice all recent failures agree; -1 if `config` differs in one of those. */
static int count_shared(const SwtRaces *races, const SwtChoice *config)
{
    const SwtSpace *space = races->session->problem->space;
    const SwtChoice *first = ((SwtEntry *)races->recent->pdata[0])->config;
    int count = 0;
    for (size_t parameter = 0; parameter < swt_space_parameter_count(space); parameter++) {
        bool is_shared = swt_space_parameters(space)[parameter].value_count > 1;
        for (guint index = 1; index < races->recent->len; index++)
            is_shared &= ((SwtEntry *)races->recent->pdata[index])->config[parameter] == first[parameter];
        if (is_shared && config[parameter] != first[parameter])
            return -1;
        count += is_shared;
    }
    return count;
}

static void suspect_others(SwtRaces *races, SwtEntry *failed)
{
    const SwtSession *session = races->session;
    races->recent = races->recent ?: g_ptr_array_new();
    g_ptr_array_add(races->recent, failed);
    if (races->recent->len < FAILURES_FOR_SUSPICION)
        return;
    for (guint index = 0; index < session->entries->len; index++) {
        SwtEntry *entry = session->entries->pdata[index];
        if (entry != failed && entry != session->default_entry && swt_entry_is_feasible(entry))
            entry->is_suspect = races->failures >= MAX_FAILURES || count_shared(races, entry->config) > 0;
    }
    g_ptr_array_set_size(races->recent, 0);
}

bool swt_races_check(SwtRaces *races, SwtEntry *entry, SwtTrial *trial, GError **error)
{
    SwtTrial verdict = swt_trial_empty();
    bool done = entry == races->passed || judge(races->session, entry->config, &verdict, error);
    if (!done || verdict.status == SWT_STATUS_OK) {
        races->passed = done ? entry : NULL;
        swt_trial_clear(&verdict);
        return done;
    }
    swt_trial_clear(trial);
    *trial = verdict;
    races->failures++;
    suspect_others(races, entry);
    return true;
}
