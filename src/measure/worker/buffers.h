/* A problem's buffers on the device, each between two guard zones. */
#pragma once

#include "backend/checker.h"

#define SWT_GUARD_BYTES ((size_t)64 << 10)

/* Contents that must never change, with their guard zones. The checksum tells if a wild write reached them.
 */
typedef struct {
    SwtDeviceMemory *memory;
    uint32_t checksum;
} SwtSealed;

typedef struct {
    const SwtArgument *argument;
    SwtSpan span;           /* of the data */
    SwtDeviceMemory *whole; /* guard, data, guard; NULL for an argument without contents of its own */
    void *object;           /* what kernels get; NULL for a view of another's whole object */
    bool is_constant;       /* it starts with several elements, all equal */
    bool is_zero;           /* it starts with no bit set */
    SwtSealed initial;      /* what `whole` holds before a launch */
    SwtSealed reference;    /* the problem's reference data, if it has any */
} SwtBuffer;

/* A worker's means of running the problem. */
typedef struct {
    const SwtDevice *device;
    const SwtProblem *problem;
    SwtChecker *checker;
    SwtBuffer *buffers; /* one an argument */
    size_t count;
} SwtBuffers;

/* Creates and fills the buffers. Fails with SWT_ERROR_INPUT for one that the device cannot hold. */
bool swt_buffers_create(SwtBuffers *buffers, const SwtDevice *device, const SwtProblem *problem,
                        SwtChecker *checker, GError **error);

void swt_buffers_clear(SwtBuffers *buffers);

bool swt_buffer_is_writable(const SwtBuffer *buffer);

/* Queues copying the data to the objects that keep their own, before a launch; or back, after it. */
bool swt_buffers_synchronise(const SwtBuffers *buffers, bool is_after_launch, GError **error);

/* A copy of the data, to free with g_free; and putting it back. */
void *swt_buffer_read(const SwtBuffers *buffers, const SwtBuffer *buffer, GError **error);
bool swt_buffer_write(const SwtBuffers *buffers, const SwtBuffer *buffer, const void *data, GError **error);

/* Replaces each output that is compared by its sum or its sorted values by that form. */
bool swt_buffers_take_form(const SwtBuffers *buffers, GError **error);

/* Queues restoring every buffer. */
bool swt_buffers_restore(const SwtBuffers *buffers, GError **error);

/* Queues filling the data with a number that fits its type. */
bool swt_buffer_fill(const SwtBuffers *buffers, const SwtBuffer *buffer, double number, GError **error);

/* Queues filling the data with a pattern that shows where nothing was written: NaN for reals. */
bool swt_buffer_poison(const SwtBuffers *buffers, const SwtBuffer *buffer, GError **error);
bool swt_buffer_is_poison(const SwtBuffer *buffer, const void *scalar);

/* Seals a copy of the buffer's present contents. */
bool swt_buffer_seal(const SwtBuffers *buffers, const SwtBuffer *buffer, SwtSealed *sealed, GError **error);

/* Another reference to the same contents, if any; and giving one up. */
SwtSealed swt_sealed_share(SwtSealed sealed);
void swt_sealed_clear(SwtSealed *sealed);

/* Clears `intact` if the contents have changed. Nothing sealed counts as intact. */
bool swt_sealed_check(const SwtBuffers *buffers, const SwtSealed *sealed, bool *intact, GError **error);
