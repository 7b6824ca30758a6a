/* Launches under `apply`. The plan holds only settings that the mode allows; here each launch must prove that
 * it is one for which they hold. */
#include "base/premises.h"
#include "capture/layer/orders.h"
#include "capture/layer/second_build.h"
#include "problem/source/own_group.h"

#include <string.h>

/* At a new size, a work-group must leave this many groups for each compute unit, if it did where it was
 * tuned. */
enum { GROUPS_PER_UNIT = 4 };

enum { MOST_DEVICES = 64 }; /* of a program whose flags are built ahead */

typedef struct {
    SwtOrders *orders;
    const SwtRoutine *routine;
    const SwtNDRange *range;
    const SwtLayerKernel *kernel;
    const SwtOrderedLaunch *known;
    bool is_exact;
    bool is_trusted;      /* by the user, in any work-group */
    const int64_t *proof; /* that holds, or NULL */
    size_t global[3];     /* once it is trimmed */
} Match;

static bool is_for_program(const SwtOrderedKernel *entry, const SwtLayerKernel *kernel)
{
    return strcmp(entry->program, kernel->build->hash) == 0;
}

static bool is_for_device(const SwtOrderedKernel *entry, cl_device_id device)
{
    char name[SWT_NAME_SIZE], driver[SWT_NAME_SIZE];
    swt_device_text(device, CL_DEVICE_NAME, name);
    swt_device_text(device, CL_DRIVER_VERSION, driver);
    return strcmp(entry->device, name) == 0 && strcmp(entry->driver, driver) == 0;
}

/* A routine without orders of its own takes a namesake's, with an obstacle, so that `--explain` can say why.
 */
static void bind(const SwtLayerKernel *kernel, SwtRoutine *routine)
{
    SwtOrders *orders = (SwtOrders *)swt_shared;
    for (SwtOrderedKernel *entry = orders->kernels; entry < orders->kernels + orders->kernel_count; entry++) {
        if (strcmp(entry->name, kernel->name) != 0)
            continue;
        if (is_for_program(entry, kernel) || !routine->entry)
            routine->entry = entry;
        if (is_for_program(entry, kernel) && is_for_device(entry, routine->device))
            return;
    }
    routine->obstacle = SWT_OBSTACLE_UNPLANNED;
}

static void build_best_flags(const SwtLayerKernel *kernel, const SwtOrderedKernel *entry, cl_device_id device)
{
    SwtOrders *orders = (SwtOrders *)swt_shared;
    const SwtOrderedLaunch *first = swt_ordered_launches(orders) + entry->first_launch;
    for (const SwtOrderedLaunch *launch = first; launch < first + entry->launch_count; launch++) {
        const SwtOrderedSetting *best = swt_ordered_settings(orders) + launch->first_setting;
        if (launch->setting_count > 0 && *best->flags)
            swt_kernel_build_ahead(kernel, device, best->flags);
    }
}

/* Builds that are certain are made now. Between launches, they would take a core from a processor's running
 * kernels, and leave a GPU idle. */
void swt_apply_prepare(const SwtLayerKernel *kernel)
{
    const SwtOrders *orders = (const SwtOrders *)swt_shared;
    cl_device_id devices[MOST_DEVICES];
    size_t bytes = 0;
    if (!orders->always_builds ||
        swt_driver.clGetProgramInfo(kernel->program, CL_PROGRAM_DEVICES, sizeof devices, devices, &bytes))
        return;
    for (const SwtOrderedKernel *entry = orders->kernels; entry < orders->kernels + orders->kernel_count;
         entry++)
        for (size_t index = 0; index < bytes / sizeof *devices && is_for_program(entry, kernel); index++)
            if (!entry->is_dropped && is_for_device(entry, devices[index]))
                build_best_flags(kernel, entry, devices[index]);
}

static size_t group_size(const size_t local[3])
{
    return local[0] * local[1] * local[2];
}

static bool divides(const size_t local[3], const SwtNDRange *range)
{
    return local[0] == 0 || (range->global[0] % local[0] == 0 && range->global[1] % local[1] == 0 &&
                             range->global[2] % local[2] == 0);
}

/* A launch that the driver would refuse must not succeed with another work-group. */
static bool is_valid(const SwtNDRange *range, const SwtGroupLimits *limits)
{
    for (unsigned axis = 0; axis < 3; axis++)
        if (range->local[axis] > limits->extents[axis])
            return false;
    return group_size(range->local) <= limits->size && divides(range->local, range);
}

static bool read_variable(const void *data, size_t variable, int64_t *value)
{
    const Match *match = data;
    if (variable < SWT_VARIABLE_ARGUMENT) {
        *value = (int64_t)(variable < SWT_VARIABLE_OFFSET ? match->range->global
                                                          : match->range->offset)[variable % 3];
        return true;
    }
    if (variable - SWT_VARIABLE_ARGUMENT >= match->kernel->argument_count)
        return false;
    const SwtHeld *held = &match->kernel->arguments[variable - SWT_VARIABLE_ARGUMENT];
    return swt_argument_value(swt_held_value(held), held->bytes, value);
}

/* No proof covers aliases. */
static const int64_t *find_proof(const Match *match, const SwtOrderedKernel *entry)
{
    const int64_t *proof = swt_ordered_proofs(match->orders) + entry->first_proof,
                  *end = proof + entry->proofs_length;
    for (; proof < end && !match->kernel->is_aliased;
         proof += SWT_PROOF_HEAD + swt_premises_length(proof + SWT_PROOF_HEAD))
        if ((uint64_t)proof[SWT_PROOF_ENVIRONMENT] == match->kernel->build->environment &&
            (!proof[SWT_PROOF_GROUP] || proof[SWT_PROOF_GROUP] == swt_group_number(match->range->local)) &&
            swt_premises_hold(proof + SWT_PROOF_HEAD, match->range->dimensions, read_variable, match))
            return proof;
    return NULL;
}

/* The very launch if it is known, else the nearest in size. */
static bool find_known(Match *match, const SwtOrderedKernel *entry, bool is_aliased)
{
    const SwtOrderedLaunch *first = swt_ordered_launches(match->orders) + entry->first_launch;
    double least = 0;
    match->proof = find_proof(match, entry);
    match->is_trusted = entry->is_vouched;
    for (const SwtOrderedLaunch *known = first; known < first + entry->launch_count; known++) {
        if (known->is_aliased == is_aliased && swt_range_equal(&known->range, match->range)) {
            match->known = known;
            match->is_exact = true;
            match->is_trusted |= match->orders->shapes_are_checked;
            return true;
        }
        if (is_aliased || known->range.dimensions != match->range->dimensions)
            continue;
        double distance = swt_range_distance(&known->range, match->range);
        if (!match->known || distance < least) {
            match->known = known;
            least = distance;
        }
    }
    return match->known && is_valid(match->range, &match->routine->limits);
}

/* Sets the sizes that remain. False for a launch that the setting's trims do not hold for. */
static bool trim(const Match *match, const SwtOrderedSetting *setting, size_t global[3])
{
    memcpy(global, match->range->global, sizeof match->range->global);
    for (unsigned axis = 0; axis < 3 && setting->trims; axis++) {
        size_t side = setting->local[axis];
        if (match->range->offset[axis] || global[axis] > SWT_MOST_TRIMMED_SIZE || side == 0)
            return false;
        for (unsigned argument = 0; argument < SWT_TRIM_ARGUMENTS; argument++) {
            int64_t value = 0;
            if (!(setting->trims & swt_trim(axis, argument)))
                continue;
            if (!read_variable(match, SWT_VARIABLE_ARGUMENT + argument, &value) || value < 1)
                return false;
            size_t needed = ((size_t)value + side - 1) / side * side;
            global[axis] = needed < global[axis] ? needed : global[axis];
        }
    }
    return true;
}

static bool fits(const Match *match, const SwtOrderedSetting *setting)
{
    if (setting->is_refused || !trim(match, setting, (size_t[3]){0}) ||
        (!match->is_trusted && (setting->sets_macros || (setting->is_rearranged && !match->proof))) ||
        (setting->shown_group && setting->shown_group != swt_group_number(match->range->local)))
        return false;
    bool is_proven = match->proof && match->proof[SWT_PROOF_GROUP] == setting->shown_group &&
                     !(setting->trims & ~match->proof[SWT_PROOF_TRIMS]);
    if (!is_proven && !match->is_trusted) /* for a second build, the driver might choose another work-group */
        return setting->keeps_shape && match->range->local[0] != 0 && !setting->trims;
    if (match->is_exact || setting->keeps_shape)
        return true;
    if (setting->local[0] == 0) /* the driver's choice at this size was never tried */
        return false;
    double items = swt_range_items(match->range);
    return (items >= swt_range_items(&match->known->range) ||
            items >=
                (double)(group_size(setting->local) * match->routine->compute_units * GROUPS_PER_UNIT)) &&
           divides(setting->local, match->range);
}

/* The best that fits; with `after`, the best of the rest that needs no build. */
static SwtOrderedSetting *choose(const Match *match, SwtOrderedSetting *after)
{
    SwtOrderedSetting *first = swt_ordered_settings(match->orders) + match->known->first_setting;
    for (SwtOrderedSetting *setting = after ?: first; setting < first + match->known->setting_count;
         setting++)
        if (!(after && *setting->flags) && fits(match, setting))
            return setting;
    return NULL;
}

static double saving_ms(const Match *match, const SwtOrderedSetting *setting, const SwtOrderedSetting *other)
{
    double scale = swt_range_items(match->range) / swt_range_items(&match->known->range);
    return match->known->time_ms * scale * (1 / (other ? other->speedup : 1) - 1 / setting->speedup);
}

/* Changes the request and returns the setting, or gives the reason not to. */
static SwtOrderedSetting *adapt(SwtLayerKernel *kernel, Match *match, SwtRequest *request,
                                SwtRestraint *restraint)
{
    const SwtOrderedKernel *entry = match->routine->entry;
    if (match->routine->obstacle) {
        *restraint = is_for_program(entry, kernel) ? SWT_RESTRAINT_OTHER_DEVICE : SWT_RESTRAINT_OTHER_PROGRAM;
        return NULL;
    }
    *restraint = SWT_RESTRAINT_DROPPED;
    if (entry->is_dropped)
        return NULL;
    swt_kernel_review(kernel);
    *restraint = kernel->obstacle     ? SWT_RESTRAINT_ARGUMENTS
                 : kernel->is_aliased ? SWT_RESTRAINT_ALIASED
                                      : SWT_RESTRAINT_NO_SETTING;
    if (kernel->obstacle || !find_known(match, entry, kernel->is_aliased))
        return NULL;
    if (entry->proofs_length > 0 && !match->proof && !match->is_trusted && !kernel->is_aliased)
        *restraint = SWT_RESTRAINT_UNPROVEN;
    SwtOrderedSetting *setting = choose(match, NULL);
    if (setting && *setting->flags) {
        SwtOrderedSetting *plain = choose(match, setting);
        cl_kernel rebuilt =
            swt_kernel_rebuilt(kernel, match->routine, setting->flags, saving_ms(match, setting, plain));
        request->kernel = rebuilt ?: request->kernel;
        setting = rebuilt ? setting : plain;
        *restraint = SWT_RESTRAINT_BUILD_COST;
    }
    if (setting && !setting->keeps_shape)
        request->local = setting->local[0] ? setting->local : NULL;
    if (setting && setting->trims && trim(match, setting, match->global))
        request->global = match->global;
    return setting;
}

cl_int swt_apply_launch(const SwtRequest *request, const SwtNDRange *range, cl_device_id device)
{
    SwtLayerKernel *kernel = swt_kernel_find(request->kernel);
    const SwtRoutine *routine = kernel ? swt_kernel_routine(kernel, device, bind) : NULL;
    if (!routine || !routine->entry)
        return swt_request_submit(request);
    Match match = {(SwtOrders *)swt_shared, routine, .range = range, .kernel = kernel};
    SwtRequest changed = *request;
    SwtRestraint restraint;
    SwtOrderedSetting *setting = adapt(kernel, &match, &changed, &restraint);
    if (setting && swt_request_submit(&changed) == CL_SUCCESS) {
        ++*(match.is_exact ? &setting->known_launches : &setting->new_launches);
        return CL_SUCCESS;
    }
    cl_int status = swt_request_submit(request);
    if (status != CL_SUCCESS)
        return status;
    if (setting)
        setting->is_refused = true;
    ((SwtOrderedKernel *)routine->entry)->restraints[setting ? SWT_RESTRAINT_REFUSED : restraint]++;
    return CL_SUCCESS;
}
