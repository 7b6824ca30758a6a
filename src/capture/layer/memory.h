/* The application's buffers, images and samplers. */
#pragma once

#include "capture/layer/layer.h"
#include "capture/layer/registry.h"

typedef struct {
    SwtTrackedObject record;
    cl_mem root;    /* the object that owns the storage */
    size_t offset;  /* within it */
    size_t bytes;   /* for an image, as many as it may reach */
    uintptr_t host; /* its address, where the application gave the storage; else 0 */
    bool is_image, is_read_only;
} SwtMemory;

/* False for what is no live buffer or image, or was made by an extension. */
bool swt_memory_find(const void *handle, SwtMemory *memory);

static inline bool swt_memory_overlaps(const SwtMemory *left, const SwtMemory *right)
{
    if (left->host && right->host)
        return left->host < right->host + right->bytes && right->host < left->host + left->bytes;
    return left->root == right->root && left->offset < right->offset + right->bytes &&
           right->offset < left->offset + left->bytes;
}

bool swt_is_sampler(const void *handle);
