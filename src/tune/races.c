#include "tune/races.h"

#include "features/analyser.h"
#include "measure/worker/tolerance.h"
#include "tune/rounds.h"

static bool launch_with(SwtSession *session, const SwtChoice *config, SwtEffort effort, SwtTrial *verdict,
                        GError **error)
{
    SwtEvaluator *evaluator = session->evaluator;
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

typedef struct {
    const SwtProblem *problem;
    const SwtChoice *config;
} Question;

/* What the analyser says of a launch; NULL where it is missing, or may see other code than the driver. */
static gpointer analyse(gpointer data)
{
    g_autofree Question *question = data;
    g_autoptr(cJSON) kernels = swt_analyse_config(question->problem, question->config, swt_analyse);
    const cJSON *features = cJSON_GetObjectItem(cJSON_GetArrayItem(kernels, 0), "static");
    bool is_sure = cJSON_GetNumberValue(cJSON_GetObjectItem(features, "has_device_conditions")) == 0 &&
                   cJSON_GetNumberValue(cJSON_GetObjectItem(features, "has_opaque_code")) == 0;
    return is_sure ? cJSON_DetachItemFromArray(kernels, 0) : NULL;
}

static void begin_analysis(const SwtSession *session, SwtEntry *entry)
{
    if (!entry->analysis && !entry->findings && !swt_target_launches_are_given(session->target) &&
        !swt_problem_is_cuda(session->problem))
        entry->analysis = g_thread_new(
            "analysis", analyse, g_memdup2(&(Question){session->problem, entry->config}, sizeof(Question)));
}

void swt_races_look_ahead(const SwtSession *session, SwtEntry *entry)
{
    if (session->device.is_processor)
        return;
    begin_analysis(session, entry);
    begin_analysis(session, session->default_entry ?: entry);
}

static const cJSON *findings_of(SwtEntry *entry)
{
    if (entry->analysis)
        entry->findings = g_thread_join(g_steal_pointer(&entry->analysis));
    return entry->findings;
}

static const cJSON *finding(const cJSON *kernel, const char *group, const char *name)
{
    return cJSON_GetObjectItem(group ? cJSON_GetObjectItem(kernel, group) : kernel, name);
}

/* A kernel may rightly read what it does not need, or rely on its device or data. If so, the default does
 * too.
 */
static bool is_new_fault(const cJSON *kernel, const cJSON *standard, const char *group, const char *name)
{
    return cJSON_IsTrue(finding(kernel, group, name)) && !cJSON_IsTrue(finding(standard, group, name));
}

static void find_proven_race(const SwtProblem *problem, const cJSON *kernel, const cJSON *standard,
                             SwtTrial *verdict)
{
    const cJSON *lost = cJSON_GetObjectItem(cJSON_GetObjectItem(kernel, "updates"), "lost"), *position = NULL;
    cJSON_ArrayForEach(position, lost)
        if ((size_t)position->valueint < problem->argument_count &&
            swt_argument_is_result(&problem->arguments[position->valueint]))
            swt_trial_fail(verdict, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY,
                           "has a race: several work-items update one element of '%s' without atomics",
                           problem->arguments[position->valueint].name);
    if (is_new_fault(kernel, standard, "data_use", "scatters_sums") &&
        cJSON_GetNumberValue(finding(standard, "static", "atomics")) > 0)
        swt_trial_fail(
            verdict, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY,
            "has a race: work-items add to local memory without atomics, at places that data choose");
    if (is_new_fault(kernel, standard, NULL, "lacks_barrier"))
        swt_trial_fail(
            verdict, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY,
            "has a race: a work-item reads local memory that another writes, with no barrier between");
}

/* Groups that read nothing which the kernel writes need no build that runs them in step. */
static bool may_interact(const cJSON *kernel)
{
    return !cJSON_IsFalse(cJSON_GetObjectItem(cJSON_GetObjectItem(kernel, "updates"), "reads_back")) ||
           cJSON_GetNumberValue(cJSON_GetObjectItem(cJSON_GetObjectItem(kernel, "static"), "atomics")) != 0;
}

static bool has_one_baseline(const SwtSession *session)
{
    size_t count = swt_space_parameter_count(session->problem->space);
    return count == 0 || !memchr(session->settings.divides_classes, true, count);
}

static bool neither(const cJSON *kernel, const cJSON *standard, const char *use)
{
    return cJSON_IsFalse(finding(kernel, "data_use", use)) &&
           cJSON_IsFalse(finding(standard, "data_use", use));
}

static bool judge(SwtSession *session, SwtEntry *entry, SwtTrial *verdict, GError **error)
{
    const SwtProblem *problem = session->problem;
    const SwtChoice *config = entry->config;
    g_autoptr(SwtLaunch) launch =
        swt_target_launches_are_given(session->target) ? NULL : swt_launch_new(problem, config, NULL);
    SwtEntry untried = {.config = (SwtChoice *)problem->start}, *start = session->default_entry ?: &untried;
    begin_analysis(session, entry);
    begin_analysis(session, start);
    const cJSON *kernel = findings_of(entry), *standard = findings_of(start);
    G_GNUC_UNUSED g_autoptr(cJSON) unkept = untried.findings;
    find_proven_race(problem, kernel, standard, verdict);
    /* Numbers that steer nothing are safe at any size and sign. Other baselines are not analysed. */
    if (verdict->status == SWT_STATUS_OK && has_one_baseline(session) &&
        neither(kernel, standard, "reals_steer") &&
        !launch_with(session, config,
                     neither(kernel, standard, "data_steer") ? SWT_EFFORT_STRETCH_ALL
                                                             : SWT_EFFORT_STRETCH_REALS,
                     verdict, error))
        return false;
    if (verdict->status != SWT_STATUS_OK)
        return true;
    if (launch && may_interact(kernel) && has_several_groups(launch) && session->device.is_processor &&
        session->device.compute_units > 1) {
        if (!launch_with(session, config, SWT_EFFORT_IN_STEP, verdict, error))
            return false;
        if (verdict->status == SWT_STATUS_OK || verdict->status == SWT_STATUS_WRONG_RESULT)
            return true;
    }
    return launch_with(session, config, SWT_EFFORT_CONTEND, verdict, error);
}

bool swt_races_check(SwtSession *session, SwtEntry *entry, SwtTrial *trial, GError **error)
{
    SwtTrial verdict = swt_trial_empty();
    bool done = entry->is_race_free || judge(session, entry, &verdict, error);
    entry->is_race_free = done && verdict.status == SWT_STATUS_OK;
    if (done && !entry->is_race_free) {
        swt_trial_clear(trial);
        *trial = swt_trial_copy(&verdict);
    }
    swt_trial_clear(&verdict);
    return done;
}
