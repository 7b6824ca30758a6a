#include "capture/sample.h"

#include <glib/gstdio.h>

static bool take_sample(const SwtLedger *ledger, uint32_t number, SwtSampledLaunch *launch, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/" SWT_SAMPLES_FOLDER "/%u", ledger->folder, number);
    size_t length = 0;
    if (!g_file_get_contents(path, (char **)&launch->head, &length, error))
        return false;
    g_unlink(path);
    const SwtSample *head = launch->head;
    size_t used = sizeof *head;
    if (used < length)
        used += head->region_count * sizeof(SwtRegion) + head->argument_count * sizeof(SwtSampledArgument);
    if (used < length) {
        launch->regions = (const SwtRegion *)(head + 1);
        launch->arguments = (const SwtSampledArgument *)(launch->regions + head->region_count);
        launch->values = (const guint8 *)head + used;
        for (unsigned index = 0; index < head->argument_count; index++)
            used += launch->arguments[index].kind == SWT_SAMPLED_VALUE ? launch->arguments[index].bytes : 0;
    }
    if (used >= length)
        return swt_fail(error, SWT_ERROR_MACHINE, "%s was cut short while the application ran", path);
    launch->options = (const char *)head + used;
    return true;
}

static void clear_launch(gpointer launch)
{
    g_free(((SwtSampledLaunch *)launch)->head);
}

static int compare_times(gconstpointer left, gconstpointer right)
{
    double a = ((const SwtSampledLaunch *)left)->time_ms, b = ((const SwtSampledLaunch *)right)->time_ms;
    return (a < b) - (a > b);
}

static void credit_nearest(GArray *launches, const SwtLaunchClass *class)
{
    SwtSampledLaunch *first = (SwtSampledLaunch *)launches->data, *nearest = first;
    for (SwtSampledLaunch *launch = first; launch < first + launches->len; launch++)
        if (swt_range_distance(&launch->head->range, &class->range) <
            swt_range_distance(&nearest->head->range, &class->range))
            nearest = launch;
    nearest->time_ms += swt_class_time_ms(class);
}

GArray *swt_samples_take(const SwtLedger *ledger, const SwtLedgerKernel *kernel, GError **error)
{
    g_autoptr(GArray) launches = g_array_new(false, false, sizeof(SwtSampledLaunch));
    g_array_set_clear_func(launches, clear_launch);
    const SwtLaunchClass *end = kernel->classes + kernel->class_count;
    for (const SwtLaunchClass *class = kernel->classes; class < end; class ++) {
        if (!class->sample)
            continue;
        g_array_append_vals(launches, &(SwtSampledLaunch){.time_ms = swt_class_time_ms(class)}, 1);
        if (!take_sample(ledger, class->sample, &g_array_index(launches, SwtSampledLaunch, launches->len - 1),
                         error))
            return NULL;
    }
    for (const SwtLaunchClass *class = kernel->classes; class < end && launches->len > 0; class ++)
        if (!class->sample)
            credit_nearest(launches, class);
    g_array_sort(launches, compare_times);
    return g_steal_pointer(&launches);
}
