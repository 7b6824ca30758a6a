/* Device buffers that are kept for reuse, since creating one costs as much as ten launches. */
#pragma once

#include "backend/opencl/opencl.h"

typedef struct SwtBufferPool SwtBufferPool;

/* Buffers that are `guarded` have exactly the size asked for, and lie between two guard zones. */
SwtBufferPool *swt_buffer_pool_new(const SwtDevice *device, bool guarded);

/* Releases every buffer, also those in use. */
void swt_buffer_pool_free(SwtBufferPool *pool);

/* A buffer of at least `bytes`, and at most an eighth more unless it is small. */
cl_mem swt_buffer_pool_acquire(SwtBufferPool *pool, size_t bytes, GError **error);

/* Returns false for a buffer that is not in use. */
bool swt_buffer_pool_release(SwtBufferPool *pool, cl_mem buffer);

/* Gives back to the driver the idle buffers that were not used since the last call. */
void swt_buffer_pool_trim(SwtBufferPool *pool);

/* The most bytes that were in use at once since the peak was restarted. */
void swt_buffer_pool_restart_peak(SwtBufferPool *pool);
size_t swt_buffer_pool_peak(const SwtBufferPool *pool);

/* Sets `overrun_bytes` to the size of a buffer whose guard zones were written to, or 0. */
bool swt_buffer_pool_check(const SwtBufferPool *pool, size_t *overrun_bytes, GError **error);
