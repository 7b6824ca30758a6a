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

static bool overlaps(const SwtAccess *store, SwtNumber address, const Touch *touch)
{
    double gap = (double)touch->address.value - (double)address.value;
    return address.base == touch->address.base && gap < (double)store->bytes &&
           -gap < (double)touch->access->bytes;
}

static bool meets(const SwtAccess *store, SwtItem *item, const Touch *touch)
{
    return swt_access_happens(store, item) && overlaps(store, swt_access_address(store, item), touch);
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

/* How a store's address moves with the ids, around the witness. */
typedef struct {
    SwtItem *neighbours[3]; /* NULL along an axis of one item */
    double strides[3];
    bool stands_still; /* along some axis */
} Motion;

static double bytes_to(const Touch *store, SwtItem *item)
{
    return (double)swt_access_address(store->access, item).value - (double)store->address.value;
}

static Motion find_motion(Search *search, const Touch *store)
{
    const SwtScenario *scenario = search->study->scenario;
    Motion motion = {0};
    for (unsigned axis = 0; axis < 3; axis++) {
        SwtPlace place = search->witness->place;
        gint64 step = place.id[axis] + 1 < scenario->global[axis] ? 1 : -1;
        place.id[axis] += step;
        motion.neighbours[axis] = place.id[axis] < 0 ? NULL : suspect_at(search, place);
        if (!motion.neighbours[axis])
            continue;
        motion.strides[axis] = (double)step * bytes_to(store, motion.neighbours[axis]);
        motion.stands_still |= motion.strides[axis] == 0;
    }
    return motion;
}

/* Whether far items store where the strides say. One that wraps, as in a[i % 8], cannot be solved for. */
static bool moves_evenly(Search *search, const Touch *store, const Motion *motion)
{
    static const double far_places[] = {0.13, 0.71, 0.97};
    const SwtPlace *own = &search->witness->place;
    for (size_t index = 0; index < G_N_ELEMENTS(far_places); index++) {
        SwtPlace place = *own;
        double expected = 0;
        for (unsigned axis = 0; axis < 3; axis++) {
            double share = far_places[(index + axis) % G_N_ELEMENTS(far_places)];
            place.id[axis] = (gint64)(share * (double)search->study->scenario->global[axis]);
            expected += motion->strides[axis] * (double)(place.id[axis] - own->id[axis]);
        }
        SwtItem *far = suspect_at(search, place);
        if (!far || (swt_access_happens(store->access, far) && bytes_to(store, far) != expected))
            return false;
    }
    return true;
}

static bool pair_races(Search *search, const Touch *store, const Motion *motion, const Touch *touch)
{
    if (touch->address.origins & SWT_FROM_OWN_DATA) /* it may read what any other item stores */
        return true;
    if (motion->stands_still && !swt_access_happens(store->access, search->witness) &&
        !touch->access->is_store &&
        overlaps(store->access, store->address, touch)) /* one item stores what all read */
        return true;
    for (unsigned axis = 0; axis < 3; axis++)
        if (motion->neighbours[axis] && meets(store->access, motion->neighbours[axis], touch))
            return true;
    SwtPlace place = search->witness->place;
    double gap = (double)touch->address.value - (double)store->address.value;
    if (!solve(search->study->scenario, motion->strides, gap, (double)store->access->bytes, &place) ||
        memcmp(place.id, search->witness->place.id, sizeof place.id) == 0)
        return false;
    SwtItem *suspect = suspect_at(search, place);
    return !suspect || meets(store->access, suspect, touch);
}

static bool store_races(Search *search, const Touch *store)
{
    Motion motion = find_motion(search, store);
    if (search->witness == search->study->typical && !moves_evenly(search, store, &motion))
        return true;
    for (guint index = 0; index < search->touches->len; index++) {
        const Touch *touch = &g_array_index(search->touches, Touch, index);
        if (touch->address.base == store->address.base &&
            swt_access_happens(touch->access, search->witness) && pair_races(search, store, &motion, touch))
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
