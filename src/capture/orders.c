#include "capture/orders.h"

static void copy_group(size_t target[3], const size_t source[3], unsigned dimensions)
{
    for (unsigned axis = 0; axis < 3; axis++)
        target[axis] = axis < dimensions ? source[axis] : source[0] != 0;
}

static void order_launch(const SwtPlannedLaunch *planned, SwtOrderedLaunch *launch,
                         SwtOrderedSetting *settings)
{
    launch->range.dimensions = planned->dimensions;
    copy_group(launch->range.global, planned->global, planned->dimensions);
    copy_group(launch->range.local, planned->local, planned->dimensions);
    launch->is_aliased = planned->has_aliases;
    launch->time_ms = planned->time_ms;
    for (guint index = 0; index < planned->settings->len; index++) {
        const SwtPlannedSetting *given = &g_array_index(planned->settings, SwtPlannedSetting, index);
        SwtOrderedSetting *setting = &settings[launch->first_setting + launch->setting_count];
        copy_group(setting->local, given->local, planned->dimensions);
        setting->keeps_shape = memcmp(setting->local, launch->range.local, sizeof setting->local) == 0;
        size_t shown[3];
        setting->shown_group = swt_options_own_group(given->options, shown) ? swt_group_number(shown) : 0;
        setting->sets_macros = strstr(given->options, SWT_DEFINE_PREFIX);
        setting->is_rearranged = swt_options_rearrange(given->options);
        setting->trims = given->trims;
        setting->speedup = given->speedup;
        bool is_whole = (setting->local[0] == 0) == (setting->local[1] * setting->local[2] == 0);
        if (g_strlcpy(setting->flags, given->options, sizeof setting->flags) < sizeof setting->flags &&
            is_whole)
            launch->setting_count++;
    }
}

GBytes *swt_orders_pack(const GPtrArray *plan, unsigned unjudged)
{
    unsigned launch_count = 0, setting_count = 0, proofs_length = 0;
    for (guint index = 0; index < plan->len; index++) {
        const SwtPlannedKernel *planned = plan->pdata[index];
        const GArray *launches = planned->launches;
        proofs_length += planned->proofs ? planned->proofs->len : 0;
        launch_count += launches->len;
        for (guint place = 0; place < launches->len; place++)
            setting_count += g_array_index(launches, SwtPlannedLaunch, place).settings->len;
    }
    size_t bytes = sizeof(SwtOrders) + plan->len * sizeof(SwtOrderedKernel) +
                   launch_count * sizeof(SwtOrderedLaunch) + setting_count * sizeof(SwtOrderedSetting) +
                   proofs_length * sizeof(int64_t);
    SwtOrders *orders = g_malloc0(bytes);
    orders->unjudged = unjudged;
    orders->kernel_count = plan->len;
    orders->launch_count = launch_count;
    orders->setting_count = setting_count;
    setting_count = proofs_length = 0;
    SwtOrderedLaunch *launch = swt_ordered_launches(orders);
    for (guint index = 0; index < plan->len; index++) {
        const SwtPlannedKernel *planned = plan->pdata[index];
        SwtOrderedKernel *kernel = &orders->kernels[index];
        g_strlcpy(kernel->program, planned->program, sizeof kernel->program);
        g_strlcpy(kernel->name, planned->kernel, sizeof kernel->name);
        g_strlcpy(kernel->device, planned->device, sizeof kernel->device);
        g_strlcpy(kernel->driver, planned->driver, sizeof kernel->driver);
        kernel->is_vouched = planned->is_vouched;
        kernel->is_dropped = planned->is_dropped;
        kernel->first_proof = proofs_length;
        for (; planned->proofs && kernel->proofs_length < planned->proofs->len; kernel->proofs_length++)
            swt_ordered_proofs(orders)[proofs_length++] =
                g_array_index(planned->proofs, int64_t, kernel->proofs_length);
        kernel->first_launch = launch - swt_ordered_launches(orders);
        kernel->launch_count = planned->launches->len;
        for (guint place = 0; place < planned->launches->len; place++, launch++) {
            launch->first_setting = setting_count;
            order_launch(&g_array_index(planned->launches, SwtPlannedLaunch, place), launch,
                         swt_ordered_settings(orders));
            setting_count += launch->setting_count;
        }
    }
    return g_bytes_new_take(orders, bytes);
}

SwtOrders *swt_orders_share(SwtApplication *run, GBytes *packed, GError **error)
{
    size_t bytes = 0;
    const SwtShared *given = g_bytes_get_data(packed, &bytes);
    if (!swt_application_share(run, SWT_LAYER_APPLY, bytes, error))
        return NULL;
    memcpy(run->shared + 1, given + 1, bytes - sizeof *given);
    return (SwtOrders *)run->shared;
}
