#include "tune/priors.h"

#include "problem/space/config.h"
#include "search/table.h"

#include <math.h>

enum { MAX_RELATED_TABLES = 6 };

static void add_prior(GArray *priors, const SwtSpace *space, char *const *keys, const double *times,
                      size_t count)
{
    size_t width = swt_space_parameter_count(space);
    SwtPrior prior = {g_new(SwtChoice, count * width), g_new(double, count), 0};
    for (size_t row = 0; row < count; row++)
        if (swt_config_from_key(space, keys[row], false, prior.configs + prior.count * width))
            prior.times[prior.count++] = times[row];
    g_array_append_val(priors, prior);
    if (prior.count == 0)
        g_array_remove_index(priors, priors->len - 1);
}

static void add_other_searches(GArray *priors, const SwtSession *session)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autofree double *times = g_new0(double, session->stored->len);
    for (guint index = 0; index < session->stored->len; index++) {
        const SwtStoredTrial *stored = &g_array_index(session->stored, SwtStoredTrial, index);
        if (stored->in_search)
            continue;
        times[keys->len] =
            stored->trial.status == SWT_STATUS_OK ? stored->trial.metrics[SWT_METRIC_TIME] : INFINITY;
        g_ptr_array_add(keys, stored->config);
    }
    add_prior(priors, session->problem->space, (char **)keys->pdata, times, keys->len);
}

void swt_priors_add_own(GArray *priors, const SwtSession *session)
{
    size_t width = swt_space_parameter_count(session->problem->space), count = session->entries->len;
    SwtPrior prior = {g_new(SwtChoice, count * width), g_new(double, count), 0};
    for (guint index = 0; index < count; index++) {
        const SwtEntry *entry = session->entries->pdata[index];
        if (!swt_entry_is_feasible(entry))
            continue;
        memcpy(prior.configs + prior.count * width, entry->config, width * sizeof(SwtChoice));
        prior.times[prior.count++] = entry->trial.metrics[SWT_METRIC_TIME];
    }
    g_array_append_val(priors, prior);
}

GArray *swt_priors_gather(const SwtSession *session, const char *const *tables, GError **error)
{
    const SwtSpace *space = session->problem->space;
    g_autoptr(GArray) priors = swt_priors_new();
    for (; tables && *tables; tables++)
        if (!swt_priors_add_table(priors, *tables, space, error))
            return NULL;
    add_other_searches(priors, session);
    g_autoptr(GPtrArray) related =
        swt_database_related(session->database, &session->subject, MAX_RELATED_TABLES, error);
    for (guint index = 0; related && index < related->len; index++) {
        const SwtStoredTable *table = related->pdata[index];
        add_prior(priors, space, (char **)table->configs->pdata, (double *)table->times_ms->data,
                  table->configs->len);
    }
    return related ? g_steal_pointer(&priors) : NULL;
}
