#include "base/parallel.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

/* More would only wait for the memory. */
enum { MAX_THREADS = 16 };

typedef struct {
    size_t count, grain;
    void (*work)(SwtSlice slice, void *data);
    void (*format)(SwtSlice slice, GString *text, void *data);
    void *data;
    atomic_size_t taken; /* slices */

    FILE *stream;
    GMutex lock;
    GCond turn;
    size_t written; /* slices */
    int failure;    /* errno */
} Loop;

unsigned swt_thread_count(void)
{
    cpu_set_t allowed; /* which GLib 2.74 does not heed */
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? MIN(CPU_COUNT(&allowed), MAX_THREADS)
                                                               : MAX_THREADS;
}

static bool take_slice(Loop *loop, SwtSlice *slice)
{
    size_t index = loop->taken++;
    *slice = (SwtSlice){index, index * loop->grain, MIN((index + 1) * loop->grain, loop->count)};
    return slice->begin < loop->count;
}

/* A thread that cannot start leaves its slices to the others. */
static void run_threads(Loop *loop, GThreadFunc body)
{
    GThread *threads[MAX_THREADS];
    size_t slices = swt_slice_count(loop->count, loop->grain), started = 0,
           wanted = slices > 1 ? MIN(slices, swt_thread_count()) - 1 : 0;
    while (started < wanted && loop->taken < slices &&
           (threads[started] = g_thread_try_new("loop", body, loop, NULL)))
        started++;
    body(loop);
    while (started > 0)
        g_thread_join(threads[--started]);
}

static void *work_on_slices(void *data)
{
    Loop *loop = data;
    for (SwtSlice slice; take_slice(loop, &slice);)
        loop->work(slice, loop->data);
    return NULL;
}

void swt_parallel(size_t count, size_t grain, void (*work)(SwtSlice slice, void *data), void *data)
{
    run_threads(&(Loop){count, grain, .work = work, .data = data}, work_on_slices);
}

static bool write_in_turn(Loop *loop, size_t index, const GString *text)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&loop->lock);
    while (loop->written < index)
        g_cond_wait(&loop->turn, &loop->lock);
    if (text->len && !loop->failure && fwrite(text->str, 1, text->len, loop->stream) < text->len)
        loop->failure = errno;
    loop->written++;
    g_cond_broadcast(&loop->turn);
    return !loop->failure;
}

static void *write_slices(void *data)
{
    Loop *loop = data;
    g_autoptr(GString) text = g_string_new(NULL);
    for (SwtSlice slice; take_slice(loop, &slice);) {
        loop->format(slice, g_string_truncate(text, 0), loop->data);
        if (!write_in_turn(loop, slice.index, text))
            break;
    }
    return NULL;
}

void swt_parallel_write(FILE *stream, size_t count, size_t grain,
                        void (*format)(SwtSlice slice, GString *text, void *data), void *data)
{
    Loop loop = {count, grain, .format = format, .data = data, .stream = stream};
    g_mutex_init(&loop.lock);
    g_cond_init(&loop.turn);
    run_threads(&loop, write_slices);
    g_mutex_clear(&loop.lock);
    g_cond_clear(&loop.turn);
    errno = loop.failure ?: errno;
}
