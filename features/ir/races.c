/* Races in global memory. OpenCL leaves their outcome open, yet a device often repeats it as long as the
 * work-groups stay the same. For each store, the search solves for the item that would store where another
 * access goes, and then checks that it does. */
#include "features/ir/study.h"

#include <math.h>

/* A kernel that needs more is taken to race. */
enum { MAX_SUSPECTS = 256, MAX_PAIRS = 1 << 22 };

typedef struct {
    const SwtAccess *access;
    SwtNumber address; /* the witness's */
} Touch;

typedef struct {
    const SwtStudy *study;
    SwtItem *witness;
    GArray *touches;     /* the witness's, in global memory */
    GPtrArray *suspects; /* the items that were tried against it */
} Search;

static bool meets(const SwtAccess *store, SwtItem *item, const Touch *touch)
{
    SwtNumber address = swt_access_address(store, item);
    double gap = (double)touch->address.value - (double)address.value;
    return swt_access_happens(store, item) && address.base == touch->address.base &&
           gap < (double)store->bytes && -gap < (double)touch->access->bytes;
}

/* Moves `place` by `gap` bytes of a store with these strides, the longest first. False if no item is there.
 */
static bool solve(const SwtScenario *scenario, const double given[3], double gap, double bytes,
                  SwtPlace *place)
{
    double strides[3] = {given[0], given[1], given[2]};
    for (unsigned round = 0; round < 3; round++) { /* measure from the item with the lowest address */
        gint64 lowest = strides[round] < 0 ? scenario->global[round] - 1 : 0;
        gap += strides[round] * (double)(place->id[round] - lowest);
        place->id[round] = strides[round] == 0 ? place->id[round] : lowest;
    }
    for (unsigned round = 0; round < 3; round++) {
        unsigned axis = fabs(strides[1]) > fabs(strides[0]);
        axis = fabs(strides[2]) > fabs(strides[axis]) ? 2 : axis;
        if (strides[axis] == 0)
            break;
        double steps = floor(gap / fabs(strides[axis]));
        if (steps < 0 || steps >= (double)scenario->global[axis])
            return false;
        place->id[axis] += (gint64)copysign(steps, strides[axis]);
        gap -= steps * fabs(strides[axis]);
        strides[axis] = 0;
    }
    return gap >= 0 && gap < bytes;
}

/* NULL when there are too many. */
static SwtItem *suspect_at(Search *search, SwtPlace place)
{
    for (guint index = 0; index < search->suspects->len; index++) {
        SwtItem *suspect = search->suspects->pdata[index];
        if (memcmp(suspect->place.id, place.id, sizeof place.id) == 0)
            return suspect;
    }
    if (search->suspects->len == MAX_SUSPECTS)
        return NULL;
    g_ptr_array_add(search->suspects, swt_item_new(search->study->flow, search->study->scenario, place));
    return search->suspects->pdata[search->suspects->len - 1];
}

static bool store_races(Search *search, const Touch *store)
{
    const SwtScenario *scenario = search->study->scenario;
    const SwtPlace *own = &search->witness->place;
    SwtItem *neighbours[3] = {0};
    double strides[3] = {0};
    for (unsigned axis = 0; axis < scenario->dimensions; axis++) {
        SwtPlace place = *own;
        gint64 step = place.id[axis] + 1 < scenario->global[axis] ? 1 : -1;
        place.id[axis] += step;
        neighbours[axis] = place.id[axis] < 0 ? NULL : suspect_at(search, place);
        if (neighbours[axis])
            strides[axis] =
                (double)step * ((double)swt_access_address(store->access, neighbours[axis]).value -
                                (double)store->address.value);
    }
    for (guint index = 0; index < search->touches->len; index++) {
        const Touch *touch = &g_array_index(search->touches, Touch, index);
        if (touch->address.base != store->address.base || !swt_access_happens(touch->access, search->witness))
            continue;
        if (touch->address.origins & SWT_FROM_OWN_DATA) /* it may read what any other item stores */
            return true;
        for (unsigned axis = 0; axis < 3; axis++)
            if (neighbours[axis] && meets(store->access, neighbours[axis], touch))
                return true;
        SwtPlace place = *own;
        double gap = (double)touch->address.value - (double)store->address.value;
        if (!solve(scenario, strides, gap, (double)store->access->bytes, &place) ||
            memcmp(place.id, own->id, sizeof place.id) == 0)
            continue;
        SwtItem *suspect = suspect_at(search, place);
        if (!suspect || meets(store->access, suspect, touch))
            return true;
    }
    return false;
}

static bool races_with(const SwtStudy *study, SwtItem *witness)
{
    g_autoptr(GArray) touches = g_array_new(false, false, sizeof(Touch));
    g_autoptr(GPtrArray) suspects = g_ptr_array_new_with_free_func((GDestroyNotify)swt_item_free);
    Search search = {study, witness, touches, suspects};
    for (guint index = 0; index < study->accesses->len; index++) {
        const SwtAccess *access = &g_array_index(study->accesses, SwtAccess, index);
        if (swt_access_space(study, access) == SWT_SPACE_GLOBAL)
            g_array_append_vals(touches, &(Touch){access, swt_access_address(access, witness)}, 1);
    }
    size_t pairs = 0;
    for (guint index = 0; index < touches->len; index++) {
        const Touch *touch = &g_array_index(touches, Touch, index);
        if (!touch->access->is_store)
            continue;
        pairs += touches->len;
        if (!touch->address.base || touch->address.origins & SWT_FROM_OWN_DATA || pairs > MAX_PAIRS ||
            store_races(&search, touch))
            return true;
    }
    return false;
}

/* Bounds checks let the first items through where they stop the typical one. */
bool swt_study_may_race(const SwtStudy *study)
{
    return races_with(study, study->typical) || races_with(study, study->sample[0]) ||
           races_with(study, study->sample[SWT_SAMPLE_SIZE - 2]);
}
