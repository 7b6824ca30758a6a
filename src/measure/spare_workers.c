#include "measure/spare_workers.h"

#include <signal.h>

static _Thread_local SwtReserve *current;

static SwtSpare *spare_at(const SwtReserve *reserve, guint index)
{
    return &g_array_index(reserve->spares, SwtSpare, index);
}

bool swt_reserve_open(SwtReserve *reserve, GError **error)
{
    if (!swt_scratch_create(&reserve->scratch, error))
        return false;
    reserve->spares = g_array_new(false, false, sizeof(SwtSpare));
    current = reserve;
    return true;
}

void swt_reserve_close(SwtReserve *reserve)
{
    if (!reserve->spares)
        return;
    for (guint index = 0; index < reserve->spares->len; index++)
        swt_process_signal(&spare_at(reserve, index)->process, SIGKILL);
    for (guint index = 0; index < reserve->spares->len; index++)
        g_free(swt_process_end(&spare_at(reserve, index)->process, &(bool){false}));
    g_clear_pointer(&reserve->spares, g_array_unref);
    swt_scratch_remove(&reserve->scratch);
    current = NULL;
}

SwtReserve *swt_reserve_current(void)
{
    return current;
}

/* The one that has run kernels stands first. */
bool swt_reserve_keep(SwtReserve *reserve, const SwtSpare *spare)
{
    if (spare->attempts > 0 && reserve->spares->len > 0 && spare_at(reserve, 0)->attempts > 0)
        return false;
    g_array_insert_vals(reserve->spares, spare->attempts > 0 ? 0 : reserve->spares->len, spare, 1);
    return true;
}

bool swt_reserve_take(SwtReserve *reserve, bool is_first, SwtSpare *spare)
{
    for (guint index = 0; index < reserve->spares->len; index++) {
        *spare = *spare_at(reserve, index);
        if (is_first ? !spare->owes_answer : spare->attempts == 0) {
            g_array_remove_index(reserve->spares, index);
            return true;
        }
    }
    return false;
}
