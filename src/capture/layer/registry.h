/* Records by OpenCL handle, for any thread. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { SWT_REGISTRY_STRIPE_BITS = 6 };

/* The first member of every record. */
typedef struct {
    void *handle;
    atomic_uint references;
} SwtTrackedObject;

/* All zeros make it empty. */
typedef struct {
    struct {
        _Alignas(64) pthread_mutex_t lock;
        void *tree;
    } stripes[1 << SWT_REGISTRY_STRIPE_BITS];
    void (*free_record)(void *record);
} SwtRegistry;

/* Takes a record, or NULL, for a handle that the driver has just made, with one reference. What an earlier
 * object left under the handle is freed. False, with the record freed, if it was not added. */
bool swt_registry_put(SwtRegistry *registry, void *handle, void *record);

/* The record, which lasts while the caller's own caller holds the object; or NULL. */
void *swt_registry_find(SwtRegistry *registry, const void *handle);

/* Copies a record that another thread may free at any time. */
bool swt_registry_copy(SwtRegistry *registry, const void *handle, void *copy, size_t size);

/* Neither does anything for an unknown handle. The last release frees the record. */
void swt_registry_retain(SwtRegistry *registry, const void *handle);
void swt_registry_release(SwtRegistry *registry, void *handle);
