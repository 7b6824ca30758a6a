#include "capture/layer/registry.h"

#include <search.h>
#include <stdint.h>
#include <string.h>

static int compare_handles(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const SwtTrackedObject *)left)->handle,
              b = (uintptr_t)((const SwtTrackedObject *)right)->handle;
    return (a > b) - (a < b);
}

/* Locks the handle's stripe, and returns its number. */
static unsigned lock_and_find(SwtRegistry *registry, const void *handle, SwtTrackedObject **record)
{
    unsigned stripe = ((uintptr_t)handle * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - SWT_REGISTRY_STRIPE_BITS);
    pthread_mutex_lock(&registry->stripes[stripe].lock);
    SwtTrackedObject **node = tfind(&(SwtTrackedObject){.handle = (void *)handle},
                                    &registry->stripes[stripe].tree, compare_handles);
    *record = node ? *node : NULL;
    return stripe;
}

bool swt_registry_put(SwtRegistry *registry, void *handle, void *record)
{
    if (record)
        *(SwtTrackedObject *)record = (SwtTrackedObject){handle, 1};
    SwtTrackedObject *earlier;
    unsigned stripe = lock_and_find(registry, handle, &earlier);
    if (earlier)
        tdelete(earlier, &registry->stripes[stripe].tree, compare_handles);
    bool is_added = handle && record && tsearch(record, &registry->stripes[stripe].tree, compare_handles);
    pthread_mutex_unlock(&registry->stripes[stripe].lock);
    if (earlier)
        registry->free_record(earlier);
    if (record && !is_added)
        registry->free_record(record);
    return is_added;
}

void *swt_registry_find(SwtRegistry *registry, const void *handle)
{
    SwtTrackedObject *record;
    pthread_mutex_unlock(&registry->stripes[lock_and_find(registry, handle, &record)].lock);
    return record;
}

bool swt_registry_copy(SwtRegistry *registry, const void *handle, void *copy, size_t size)
{
    SwtTrackedObject *record;
    unsigned stripe = lock_and_find(registry, handle, &record);
    if (record)
        memcpy(copy, record, size);
    pthread_mutex_unlock(&registry->stripes[stripe].lock);
    return record;
}

void swt_registry_retain(SwtRegistry *registry, const void *handle)
{
    SwtTrackedObject *record = swt_registry_find(registry, handle);
    if (record)
        record->references++;
}

void swt_registry_release(SwtRegistry *registry, void *handle)
{
    SwtTrackedObject *record = swt_registry_find(registry, handle);
    if (record && --record->references == 0)
        swt_registry_put(registry, handle, NULL);
}
