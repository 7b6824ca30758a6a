#include "measure/cluster/cluster.h"

#include "measure/cluster/agent.h"
#include "measure/cluster/arbiter.h"
#include "measure/pool.h"
#include "measure/worker/supervisor.h"

#include <unistd.h>

struct SwtCluster {
    SwtNetwork *network;
    size_t rank_count;
    SwtNotes notes;
    GArray *ranked_devices; /* NULL until the survey */
    GArray *hosts;          /* likewise */
    GAsyncQueue *agents;    /* those of this process */
    GMutex mutex;
    SwtArbiter *arbiter; /* guarded; NULL until it is needed */
};

SwtCluster *swt_cluster_new(SwtNetwork *network, SwtNotes notes)
{
    SwtCluster *cluster = g_new(SwtCluster, 1);
    *cluster = (SwtCluster){network, network ? network->rank_count : 1, .notes = notes};
    cluster->agents = g_async_queue_new();
    g_mutex_init(&cluster->mutex);
    return cluster;
}

void swt_cluster_await(SwtCluster *cluster)
{
    swt_agents_await(cluster->agents);
}

void swt_cluster_free(SwtCluster *cluster)
{
    swt_cluster_await(cluster);
    g_async_queue_unref(cluster->agents);
    g_clear_pointer(&cluster->arbiter, swt_arbiter_free);
    g_clear_pointer(&cluster->ranked_devices, g_array_unref);
    g_clear_pointer(&cluster->hosts, g_array_unref);
    g_mutex_clear(&cluster->mutex);
    g_free(cluster);
}

static bool dial(const SwtCluster *cluster, size_t rank, SwtLine *line, GError **error)
{
    return rank == 0 ? swt_agent_start(cluster->agents, line, error)
                     : cluster->network->dial(cluster->network, rank, line, error);
}

static bool read_survey(int socket, size_t rank, GArray *ranked_devices, GError **error)
{
    g_auto(SwtMessage) report = {0};
    SwtRankPlace place;
    if (!swt_message_receive(socket, &report))
        return swt_fail(error, SWT_ERROR_MACHINE, "the connection is lost");
    if (report.kind == SWT_ANSWER_ERROR)
        return swt_message_read_error(&report, error);
    if (g_strcmp0(report.parts[0].data, SWT_WORKER_VERSION) != 0 ||
        !swt_message_record(&report, 1, &place, sizeof place))
        return swt_fail(error, SWT_ERROR_MACHINE, "it runs another version of swarmtune");
    swt_ranked_devices_add(ranked_devices, rank, &place, report.parts[2].data,
                           report.parts[2].size / sizeof(SwtDeviceInfo));
    return true;
}

static void close_line(gpointer line)
{
    swt_line_close(*(SwtLine *)line);
}

static GArray *survey(const SwtCluster *cluster, bool wants_hosts, GError **error)
{
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(SwtLine));
    g_array_set_clear_func(lines, close_line);
    for (SwtLine line; lines->len < cluster->rank_count; g_array_append_val(lines, line)) {
        if (!dial(cluster, lines->len, &line, error))
            return NULL;
        swt_message_send(line.orders, SWT_AGENT_MESSAGE(SWT_ORDER_SURVEY, SWT_PART(wants_hosts)));
    }
    g_autoptr(GArray) ranked_devices = g_array_new(false, false, sizeof(SwtRankedDevice));
    for (size_t rank = 0, failures = 0; rank < cluster->rank_count; rank++) {
        g_autoptr(GError) cause = NULL;
        if (read_survey(g_array_index(lines, SwtLine, rank).orders, rank, ranked_devices, &cause))
            continue;
        if (++failures == cluster->rank_count) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        swt_note(cluster->notes, "warning: rank %zu is left out: %s", rank, cause->message);
    }
    return g_steal_pointer(&ranked_devices);
}

const GArray *swt_cluster_survey(SwtCluster *cluster, GError **error)
{
    return cluster->ranked_devices = cluster->ranked_devices ?: survey(cluster, false, error);
}

const GArray *swt_cluster_hosts(SwtCluster *cluster, GError **error)
{
    return cluster->hosts = cluster->hosts ?: survey(cluster, true, error);
}

static size_t count_ranked_devices(const GArray *ranked_devices, const SwtRankedDevice *ranked,
                                   bool (*shares)(const SwtRankPlace *, const SwtRankPlace *))
{
    size_t count = 0;
    for (guint index = 0; index < ranked_devices->len; index++)
        count += shares(&g_array_index(ranked_devices, SwtRankedDevice, index).place, &ranked->place);
    return count;
}

/* Groups end at different times, so only a group divides its cores. */
static SwtTargetTerms terms_for(const SwtRankedDevice *ranked, const GArray *group, const GArray *company,
                                const SwtTarget *target)
{
    return (SwtTargetTerms){target->workload, count_ranked_devices(group, ranked, swt_places_share_cores),
                            count_ranked_devices(company, ranked, swt_places_share_machine)};
}

static bool must_take_turns(const SwtRankedDevice *ranked, const GArray *company)
{
    bool has_processor = false;
    for (guint index = 0; index < company->len; index++) {
        const SwtRankedDevice *other = &g_array_index(company, SwtRankedDevice, index);
        has_processor |= other->device.is_processor && swt_places_share_cores(&other->place, &ranked->place);
    }
    return has_processor && count_ranked_devices(company, ranked, swt_places_share_cores) > 1;
}

/* Takes over the socket: it goes to the arbiter, or is closed, which tells the pool that it is alone. */
static bool arrange_turns(SwtCluster *cluster, const SwtRankedDevice *ranked, const GArray *company,
                          int socket, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cluster->mutex);
    bool takes_turns = must_take_turns(ranked, company);
    if (takes_turns && !cluster->arbiter)
        cluster->arbiter = swt_arbiter_new(error);
    if (takes_turns && cluster->arbiter)
        swt_arbiter_admit(cluster->arbiter, ranked, socket);
    else
        close(socket);
    return !takes_turns || cluster->arbiter;
}

static SwtEvaluator *start_pool(SwtCluster *cluster, const GArray *group, const GArray *company,
                                const SwtTarget *target, GError **error)
{
    const SwtRankedDevice *ranked = &g_array_index(group, SwtRankedDevice, 0);
    SwtTargetTerms terms = terms_for(ranked, group, company, target);
    SwtSurroundings surroundings = {-1, -1, terms.core_sharers, terms.memory_sharers,
                                    target->problem->language};
    if (!must_take_turns(ranked, company))
        return swt_target_evaluator(target, surroundings, error);
    SwtLine near, far;
    if (!swt_line_open(&near, &far, error))
        return NULL;
    close(near.orders);
    close(far.orders);
    if (!arrange_turns(cluster, ranked, company, near.turns, error)) {
        close(far.turns);
        return NULL;
    }
    surroundings.arbiter = far.turns;
    return swt_target_evaluator(target, surroundings, error);
}

SwtEvaluator *swt_cluster_evaluator(SwtCluster *cluster, const GArray *group, const GArray *company,
                                    const SwtTarget *target, GError **error)
{
    if (group->len == 1 && g_array_index(group, SwtRankedDevice, 0).rank == 0)
        return start_pool(cluster, group, company, target, error);
    SwtTeam *team = swt_team_new(target, cluster->notes);
    g_autoptr(SwtEvaluator) evaluator = swt_team_evaluator(team);
    for (guint index = 0; index < group->len; index++) {
        const SwtRankedDevice *ranked = &g_array_index(group, SwtRankedDevice, index);
        SwtLine line;
        if (!dial(cluster, ranked->rank, &line, error))
            return NULL;
        swt_team_add(team, ranked, swt_ranked_device_name(ranked, cluster->rank_count > 1), line.orders,
                     terms_for(ranked, group, company, target));
        if (!arrange_turns(cluster, ranked, company, line.turns, error))
            return NULL;
    }
    return g_steal_pointer(&evaluator);
}
