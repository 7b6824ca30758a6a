#include "measure/spare_workers.h"

#include <signal.h>

static _Thread_local SwtSpares *current;

static SwtSpare *spare_at(const SwtSpares *spares, guint index)
{
    return &g_array_index(spares->kept, SwtSpare, index);
}

bool swt_spares_open(SwtSpares *spares, GError **error)
{
    if (!swt_scratch_create(&spares->scratch, error))
        return false;
    spares->kept = g_array_new(false, false, sizeof(SwtSpare));
    current = spares;
    return true;
}

void swt_spares_close(SwtSpares *spares)
{
    if (!spares->kept)
        return;
    for (guint index = 0; index < spares->kept->len; index++)
        swt_process_signal(&spare_at(spares, index)->process, SIGKILL);
    for (guint index = 0; index < spares->kept->len; index++)
        g_free(swt_process_end(&spare_at(spares, index)->process, &(bool){false}));
    g_clear_pointer(&spares->kept, g_array_unref);
    swt_scratch_remove(&spares->scratch);
    current = NULL;
}

SwtSpares *swt_spares_current(void)
{
    return current;
}

/* The one that has run kernels stands first. */
bool swt_spares_keep(SwtSpares *spares, const SwtSpare *spare)
{
    if (spare->attempts > 0 && spares->kept->len > 0 && spare_at(spares, 0)->attempts > 0)
        return false;
    g_array_insert_vals(spares->kept, spare->attempts > 0 ? 0 : spares->kept->len, spare, 1);
    return true;
}

bool swt_spares_take(SwtSpares *spares, bool is_first, SwtSpare *spare)
{
    for (guint index = 0; index < spares->kept->len; index++) {
        *spare = *spare_at(spares, index);
        if (is_first ? !spare->owes_answer : spare->attempts == 0) {
            g_array_remove_index(spares->kept, index);
            return true;
        }
    }
    return false;
}
