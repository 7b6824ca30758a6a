#include "capture/proof.h"

#include "base/environment.h"
#include "db/proofs.h"
#include "features/analyser.h"
#include "features/branches.h"
#include "features/conditions.h"
#include "features/extract.h"
#include "measure/worker/message.h"
#include "problem/source/options.h"
#include "problem/source/own_group.h"

#include <math.h>

static const char *const REASONS[SWT_FEATURE_COUNT] = {
    [SWT_FEATURE_uses_group_geometry] = "reads its work-group's ids or sizes",
    [SWT_FEATURE_uses_local_memory] = "uses local memory",
    [SWT_FEATURE_synchronises] = "has barriers or atomics",
    [SWT_FEATURE_requires_group_size] = "requires its work-group",
    [SWT_FEATURE_has_opaque_code] = "has code that cannot be analysed",
    [SWT_FEATURE_has_device_conditions] = "has code that depends on the compiler",
    [SWT_FEATURE_may_race] = "may have a data race",
};

typedef struct {
    SwtEvaluator *evaluator;
    const char *options;
    GError *failure;
} Driver;

/* A driver tells the limits of the kernels that it has. */
static bool has_kernel(const char *program, const char *kernel, void *data)
{
    Driver *driver = data;
    SwtFeatures unknown = swt_features_unknown();
    SwtMessage request = {
        SWT_REQUEST_INSPECT,
        {SWT_PART(unknown), swt_text_part(program), swt_text_part(driver->options), swt_text_part(kernel)}};
    g_autoptr(GArray) answer = g_array_new(false, false, sizeof(SwtFeatures));
    return !driver->failure &&
           driver->evaluator->consult(driver->evaluator, &request, answer, &driver->failure) &&
           answer->len == 1 &&
           !isnan(g_array_index(answer, SwtFeatures, 0).values[SWT_FEATURE_kernel_group_size_limit]);
}

static char *with_environment(const char *options)
{
    GString *all = g_string_new(options);
    for (size_t index = 0; index < SWT_OPTION_VARIABLES; index++)
        swt_options_append(all, g_getenv(swt_build_variable(index)) ?: "");
    return g_string_free(all, false);
}

/* That the kernel reads its work-group's ids is the reason only where the code shows no other. */
static SwtFeatureId first_obstacle(const SwtFeatures *features)
{
    for (SwtFeatureId feature = SWT_FEATURE_uses_local_memory; feature < SWT_FEATURE_may_race; feature++)
        if (features->values[feature] != 0)
            return feature;
    return features->values[SWT_FEATURE_uses_group_geometry] != 0 ? SWT_FEATURE_uses_group_geometry
           : features->values[SWT_FEATURE_may_race] != 0          ? SWT_FEATURE_may_race
                                                                  : SWT_FEATURE_COUNT;
}

/* `places` may tell where in the source each feature first shows. */
static const char *reason_in(const SwtFeatures *features, const cJSON *places)
{
    if (isnan(features->values[SWT_FEATURE_depends_on_group_shape]))
        return swt_analyser_check(NULL) ? "cannot be compiled by clang" : "cannot be analysed without LLVM";
    SwtFeatureId obstacle = first_obstacle(features);
    if (obstacle == SWT_FEATURE_COUNT)
        return NULL;
    const char *place = cJSON_GetStringValue(cJSON_GetObjectItem(places, swt_feature_names[obstacle]));
    g_autofree char *reason = g_strconcat(REASONS[obstacle], place ? " at " : NULL, place, NULL);
    return g_intern_string(reason);
}

/* Older versions of PoCL inline one body of each built-in function, so that vectors round as single numbers
 * do. Other drivers, and PoCL 7, may call a library of vector functions. */
static bool has_vector_functions(const SwtDeviceInfo *device)
{
    return !g_str_equal(device->platform, "Portable Computing Language") ||
           !g_regex_match_simple("^[1-5]\\.", device->driver, 0, 0);
}

static cJSON *analyse(const SwtAnalysis *analysis, SwtFeatures *features)
{
    cJSON *kernels = swt_analyse(analysis, NULL);
    *features = swt_features_unknown();
    if (kernels)
        swt_extract_static(kernels, features);
    return kernels;
}

/* Returns the reason why there is no proof, or NULL. */
static const char *prove(const SwtSession *session, const SwtProgramText *program, const char *source,
                         const char *options, SwtProof *proof)
{
    SwtAnalysis analysis = {.name = session->problem->path,
                            .source = source,
                            .options = options,
                            .kernel = program->launch->kernel_name,
                            .problem = session->problem,
                            .launch = program->launch,
                            .wants_premises = true};
    SwtFeatures features;
    g_autoptr(cJSON) kernels = analyse(&analysis, &features);
    /* An option might define the very names that are replaced. */
    if (kernels && first_obstacle(&features) == SWT_FEATURE_uses_group_geometry &&
        program->launch->local[0] && !strstr(options, "get_")) {
        if (!cJSON_IsFalse(cJSON_GetObjectItem(kernels->child, "folds_reals")))
            return "may compute reals from its work-group's size alone";
        g_autofree char *regrouped = swt_source_in_group(source, program->launch->local);
        analysis.source = regrouped ?: source;
        cJSON_Delete(kernels);
        kernels = analyse(&analysis, &features);
        proof->reads_group = true;
    }
    const char *reason = reason_in(&features, cJSON_GetObjectItem(kernels ? kernels->child : NULL, "places"));
    if (reason || !kernels)
        return reason;
    proof->premises = g_strdup(cJSON_GetStringValue(cJSON_GetObjectItem(kernels->child, "premises")));
    proof->environment = g_strdup_printf("%" G_GUINT64_FORMAT, swt_build_environment());
    proof->rounds_freely =
        session->device.is_processor &&
        (has_vector_functions(&session->device) || swt_source_relaxes_reals(source, options)) &&
        !cJSON_IsFalse(cJSON_GetObjectItem(kernels->child, "rounds_freely"));
    return NULL;
}

static bool renew(SwtSession *session, SwtProof *proof, const char **reason, GError **error)
{
    g_autoptr(GArray) programs = swt_extract_programs(session->target, session->problem->start, NULL);
    if (!programs)
        return true;
    const SwtProgramText *program = &g_array_index(programs, SwtProgramText, 0);
    Driver driver = {session->evaluator, program->options, NULL};
    g_autofree char *source = swt_branches_resolve(program->source, has_kernel, &driver),
                    *options = with_environment(program->options);
    if (driver.failure) {
        g_propagate_error(error, driver.failure);
        return false;
    }
    g_auto(SwtProof) stored = *proof;
    *proof = (SwtProof){0};
    *reason =
        source ? prove(session, program, source, options, proof) : REASONS[SWT_FEATURE_has_device_conditions];
    bool is_same = stored.is_stored && g_strcmp0(stored.premises, proof->premises) == 0 &&
                   g_str_equal(stored.environment, proof->environment ?: "") &&
                   stored.rounds_freely == proof->rounds_freely && stored.reads_group == proof->reads_group;
    return is_same || swt_database_put_proof(session->database, &session->subject, proof, error);
}

bool swt_captured_judge(SwtSession *session, const SwtFeatures *features, const char **reason,
                        bool *reads_group, GError **error)
{
    const SwtCaptured *captured = &session->problem->captured;
    g_auto(SwtProof) proof = {0};
    *reason = reason_in(features, NULL);
    if (!swt_database_get_proof(session->database, &session->subject, &proof, error) ||
        (swt_analyser_check(NULL) && !renew(session, &proof, reason, error)))
        return false;
    *reads_group = proof.reads_group;
    if (!proof.premises)
        *reason = *reason ?: "cannot be analysed without LLVM";
    else if (captured->has_aliases)
        *reason = "has overlapping arguments";
    else
        *reason = proof.rounds_freely && !captured->is_loosened
                      ? "may round differently in another work-group (see --flags fast)"
                      : NULL;
    return true;
}
