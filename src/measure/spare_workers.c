#include "measure/spare_workers.h"

#include "measure/worker/message.h"

#include <signal.h>
#include <unistd.h>

static GMutex mutex; /* for these four */
static GPid owner;
static size_t holders;
static SwtScratchFolder folder;
static GArray *kept;

static SwtSpare *spare_at(guint index)
{
    return &g_array_index(kept, SwtSpare, index);
}

static bool hold(SwtSpares *spares, bool may_begin, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    holders = owner == getpid() ? holders : 0;
    owner = getpid();
    if (holders == 0 && !(may_begin && swt_scratch_create(&folder, error)))
        return false;
    if (holders++ == 0)
        kept = g_array_new(false, false, sizeof(SwtSpare));
    *spares = (SwtSpares){folder, owner};
    return true;
}

bool swt_spares_open(SwtSpares *spares, GError **error)
{
    return hold(spares, true, error);
}

bool swt_spares_join(SwtSpares *spares)
{
    return hold(spares, false, NULL);
}

void swt_spares_close(SwtSpares *spares)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    if (!g_steal_pointer(&spares->scratch.path) || spares->process != getpid() || --holders > 0)
        return;
    for (guint index = 0; index < kept->len; index++)
        swt_process_signal(&spare_at(index)->process, SIGKILL);
    for (guint index = 0; index < kept->len; index++)
        g_free(swt_process_end(&spare_at(index)->process, &(bool){false}));
    g_clear_pointer(&kept, g_array_unref);
    swt_scratch_remove(&folder);
}

/* The one that has run kernels stands first. */
bool swt_spares_keep(const SwtSpare *spare)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    if (spare->attempts > 0 && kept->len > 0 && spare_at(0)->attempts > 0)
        return false;
    swt_message_send(spare->process.socket, &(SwtMessage){.kind = SWT_NOTICE_LEAVE});
    g_array_insert_vals(kept, spare->attempts > 0 ? 0 : kept->len, spare, 1);
    return true;
}

bool swt_spares_take(bool is_first, SwtSpare *spare)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    for (guint index = 0; index < kept->len; index++) {
        *spare = *spare_at(index);
        if (is_first ? !spare->owes_answer : spare->attempts == 0) {
            g_array_remove_index(kept, index);
            return true;
        }
    }
    return false;
}
