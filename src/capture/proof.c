#include "capture/proof.h"

#include "base/environment.h"
#include "capture/stored_launches.h"
#include "features/analyser.h"
#include "features/branches.h"
#include "features/conditions.h"
#include "features/extract.h"
#include "problem/definition.h"
#include "problem/source/options.h"
#include "problem/source/own_group.h"
#include "problem/space/config.h"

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
    SwtFeatures features = swt_features_unknown();
    return !driver->failure &&
           swt_extract_inspect(driver->evaluator, program, driver->options, kernel, &features,
                               &driver->failure) &&
           !isnan(features.values[SWT_FEATURE_kernel_group_size_limit]);
}

static char *with_environment(const char *options)
{
    GString *all = g_string_new(options);
    for (size_t index = 0; index < SWT_OPTION_VARIABLES; index++)
        swt_options_append(all, g_getenv(swt_build_variable(index)) ?: "");
    return g_string_free(all, false);
}

#define ROUNDS_FREELY "may round differently in another work-group"

/* A second build can remove these. */
static bool is_of_own_group(SwtFeatureId obstacle)
{
    return obstacle == SWT_FEATURE_uses_group_geometry || obstacle == SWT_FEATURE_requires_group_size;
}

/* Those are the reason only where the code shows no other. */
static SwtFeatureId first_obstacle(const SwtFeatures *features)
{
    static const SwtFeatureId order[] = {SWT_FEATURE_uses_local_memory,
                                         SWT_FEATURE_synchronises,
                                         SWT_FEATURE_has_opaque_code,
                                         SWT_FEATURE_has_device_conditions,
                                         SWT_FEATURE_requires_group_size,
                                         SWT_FEATURE_uses_group_geometry,
                                         SWT_FEATURE_may_race};
    for (size_t index = 0; index < G_N_ELEMENTS(order); index++)
        if (features->values[order[index]] != 0)
            return order[index];
    return SWT_FEATURE_COUNT;
}

/* With the place that the analysis of `kernels`, if any, has under `key`. That starts from the problem's
 * folder. */
static const char *with_place(const char *reason, const SwtProblem *problem, const cJSON *kernels,
                              const char *key)
{
    const cJSON *places = cJSON_GetObjectItem(kernels ? kernels->child : NULL, "places");
    const char *place = cJSON_GetStringValue(cJSON_GetObjectItem(places, key));
    if (!place)
        return reason;
    g_autofree char *folder = g_path_get_dirname(problem->path), *above = g_path_get_dirname(folder);
    g_autofree char *text = g_str_has_prefix(place, "../") && strchr(folder, '/')
                                ? g_strconcat(reason, " at ", above, place + strlen(".."), NULL)
                                : g_strconcat(reason, " at ", place, NULL);
    return g_intern_string(text);
}

static const char *reason_in(const SwtFeatures *features, const SwtProblem *problem, const cJSON *kernels)
{
    if (isnan(features->values[SWT_FEATURE_depends_on_group_shape]))
        return swt_analyser_check(NULL) ? "cannot be compiled by clang" : "cannot be analysed without LLVM";
    SwtFeatureId obstacle = first_obstacle(features);
    return obstacle == SWT_FEATURE_COUNT
               ? NULL
               : with_place(REASONS[obstacle], problem, kernels, swt_feature_names[obstacle]);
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

/* Returns the reason why there is no proof or reals may yet differ, or NULL. */
static const char *prove(const SwtSession *session, const SwtProgramText *program, const char *source,
                         const char *options, SwtProof *proof)
{
    SwtAnalysis analysis = {.name = session->problem->path,
                            .source = source,
                            .options = options,
                            .kernel = program->launch->kernel_name,
                            .problem = session->problem,
                            .launch = program->launch,
                            .wants_premises = true,
                            .is_for_processor = session->device.is_processor};
    SwtFeatures features;
    g_autoptr(cJSON) kernels = analyse(&analysis, &features);
    g_autofree char *regrouped = NULL;
    /* An option might define the very names that are replaced. */
    if (kernels && is_of_own_group(first_obstacle(&features)) && program->launch->local[0] &&
        !strstr(options, "get_")) {
        if (!cJSON_IsFalse(cJSON_GetObjectItem(kernels->child, "folds_reals")))
            return "may compute reals from its work-group's size alone";
        regrouped = swt_source_in_group(source, program->launch->local);
        analysis.source = regrouped ?: source;
        cJSON_Delete(kernels);
        kernels = analyse(&analysis, &features);
        proof->reads_group = true;
    }
    if (kernels && first_obstacle(&features) == SWT_FEATURE_may_race &&
        features.values[SWT_FEATURE_private_array_bytes] > 0) {
        analysis.unrolls = true;
        cJSON_Delete(kernels);
        kernels = analyse(&analysis, &features);
    }
    const char *reason = reason_in(&features, session->problem, kernels);
    if (reason || !kernels)
        return reason;
    proof->premises = g_strdup(cJSON_GetStringValue(cJSON_GetObjectItem(kernels->child, "premises")));
    proof->trims = (gint64)cJSON_GetNumberValue(cJSON_GetObjectItem(kernels->child, "trims"));
    /* Once it has unrolled, the analyser has worked out constants that the first build may not have. */
    proof->is_settled = !analysis.unrolls && cJSON_IsTrue(cJSON_GetObjectItem(kernels->child, "is_settled"));
    proof->environment = g_strdup_printf("%" G_GUINT64_FORMAT, swt_build_environment());
    proof->rounds_freely =
        session->device.is_processor &&
        (has_vector_functions(&session->device) || swt_source_relaxes_reals(source, options)) &&
        !cJSON_IsFalse(cJSON_GetObjectItem(kernels->child, "rounds_freely"));
    return proof->rounds_freely ? with_place(ROUNDS_FREELY, session->problem, kernels, "rounds_freely")
                                : NULL;
}

/* Whether its sizes and arguments are still those that `apply` would use for each configuration. */
static bool is_launched_as_captured(const SwtProblem *problem)
{
    const SwtDefinition *definition = swt_definition_of(problem);
    const SwtGeometry *geometry = &definition->kernel.geometry;
    bool is_same = true;
    for (unsigned axis = 0; axis < geometry->given_dimensions; axis++) {
        g_autofree char *side = g_strdup_printf(SWT_GROUP_PARAMETER "%c", 'X' + axis),
                        *extent = g_strdup_printf("^ProblemSize\\[%u]($| if " SWT_TRIM_PARAMETER ")", axis);
        is_same &= geometry->axes[axis].local && g_str_equal(geometry->axes[axis].local->text, side) &&
                   g_regex_match_simple(extent, geometry->axes[axis].extent->text, G_REGEX_RAW, 0);
    }
    for (const SwtContents *each = definition->contents;
         each < definition->contents + problem->argument_count; each++)
        is_same &= !each->formula || !swt_formula_uses(each->formula, 0, definition->scope.parameter_count);
    return is_same;
}

static bool has_macros(const SwtProblem *problem)
{
    g_autofree char *key = swt_config_key(problem->space, problem->start);
    g_autoptr(GArray) settings = swt_tried_array_new();
    return !swt_tried_append(settings, key, false);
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
    if (has_macros(session->problem) && !is_launched_as_captured(session->problem)) {
        swt_note(session->observer->notes,
                 "%s: apply cannot use these results, as sizes or arguments were edited",
                 session->problem->path);
        return true;
    }
    if (has_macros(
            session->problem)) /* their defaults need not be the application's, whose proof must stand */
        return stored.is_stored ||
               swt_database_put_proof(session->database, &session->subject, &(SwtProof){0}, error);
    bool is_same = stored.is_stored && g_strcmp0(stored.premises, proof->premises) == 0 &&
                   g_str_equal(stored.environment, proof->environment ?: "") &&
                   stored.rounds_freely == proof->rounds_freely && stored.reads_group == proof->reads_group &&
                   stored.trims == proof->trims && stored.is_settled == proof->is_settled;
    return is_same || swt_database_put_proof(session->database, &session->subject, proof, error);
}

bool swt_reason_is_rounding(const char *reason)
{
    return g_str_has_prefix(reason, ROUNDS_FREELY);
}

bool swt_captured_judge(SwtSession *session, const SwtFeatures *features, const char **reason,
                        SwtProof *proof, GError **error)
{
    const SwtCaptured *captured = &session->problem->captured;
    *reason = reason_in(features, session->problem, NULL);
    if (!swt_database_get_proof(session->database, &session->subject, proof, error) ||
        (swt_analyser_check(NULL) && !renew(session, proof, reason, error)))
        return false;
    if (!proof->premises)
        *reason = *reason ?: "cannot be analysed without LLVM";
    else if (captured->has_aliases)
        *reason = "has overlapping arguments";
    else if (!proof->rounds_freely || captured->is_loosened)
        *reason = NULL;
    else if (!*reason || !swt_reason_is_rounding(*reason))
        *reason = ROUNDS_FREELY;
    return true;
}
