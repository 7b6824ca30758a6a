#include "measure/worker/supervisor.h"
#include "measure/worker/worker.h"

#include <locale.h>

int main(int count, char **words)
{
    setlocale(LC_CTYPE, ""); /* numbers stay in the C locale */
    /* GLib's first parse takes a lock, and beside other threads mistakes the wait's errno for a bad number.
     */
    (void)g_ascii_strtoull("0", NULL, 10);
    swt_worker_serve(swt_supervise(count, words));
}
