#include "measure/cluster/agent.h"

#include "backend/command/host.h"
#include "measure/cluster/file_transfer.h"
#include "measure/cluster/ranked_device.h"
#include "measure/pool.h"
#include "measure/scratch.h"
#include "measure/target.h"
#include "measure/worker/supervisor.h"
#include "problem/space/config.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    SwtLine line;
    SwtScratchFolder files;
    GHashTable *copies; /* of the target's files; or NULL */
    SwtTarget *target;
    SwtEvaluator *pool;
    bool *divides_classes; /* NULL until the pool is open */
    SwtPace pace;
    size_t received, allowed; /* configurations */
    bool is_dismissed;
} Agent;

static void report(const Agent *agent, const SwtMessage *message)
{
    swt_message_send(agent->line.orders, message);
}

static bool survey(Agent *agent, const SwtMessage *order, GError **error)
{
    bool wants_host = false;
    swt_message_record(order, 0, &wants_host, sizeof wants_host);
    g_autoptr(SwtPool) pool = wants_host ? NULL : swt_pool_new(error);
    if (!pool && !wants_host)
        return false;
    SwtDeviceInfo host = swt_host_device();
    SwtRankPlace place = swt_place_here();
    const GArray *devices = pool ? swt_pool_devices(pool) : &(GArray){(char *)&host, 1};
    report(agent, SWT_AGENT_MESSAGE(SWT_REPORT_SURVEY, swt_text_part(SWT_WORKER_VERSION), SWT_PART(place),
                                    {devices->data, devices->len * sizeof(SwtDeviceInfo)}));
    agent->is_dismissed = true;
    return true;
}

static bool receive_target(Agent *agent, const SwtMessage *order, bool is_workload, GError **error)
{
    if (order->parts[2].size > 0) {
        if (swt_scratch_create(&agent->files, error))
            agent->copies = swt_transfer_fetch(agent->line.orders, order->parts[2], agent->files.path, error);
        if (!agent->copies)
            return false;
    }
    g_autoptr(GBytes) packed = g_bytes_new(order->parts[1].data, order->parts[1].size);
    agent->target = swt_target_unpack(packed, is_workload, agent->copies, error);
    return agent->target;
}

static bool load(Agent *agent, const SwtMessage *order, GError **error)
{
    SwtTargetTerms terms = {0};
    swt_message_record(order, 0, &terms, sizeof terms);
    if (!receive_target(agent, order, terms.is_workload, error))
        return false;
    SwtSurroundings surroundings = {agent->line.turns, agent->line.orders, terms.core_sharers,
                                    terms.memory_sharers, agent->target->problem->language};
    agent->line.turns = -1;
    agent->pool = swt_target_evaluator(agent->target, surroundings, error);
    if (!agent->pool)
        return false;
    SwtPart features = {0};
    if (terms.is_workload) {
        g_autoptr(GBytes) packed = swt_target_pack(agent->target);
        const GArray *found = agent->pool->examine(agent->pool, packed, error);
        if (!found)
            return false;
        features = (SwtPart){found->data, found->len * sizeof(SwtInputFeature)};
    }
    report(agent, SWT_AGENT_MESSAGE(SWT_REPORT_LOADED, features));
    return true;
}

static bool open_pool(Agent *agent, const SwtMessage *order, GError **error)
{
    SwtEvaluatorSettings settings = {0};
    swt_message_record(order, 0, &settings, sizeof settings);
    g_autoptr(GBytes) resized = g_bytes_new(order->parts[2].data, order->parts[2].size);
    g_autoptr(SwtTarget) former = order->parts[2].size > 0 ? g_steal_pointer(&agent->target) : NULL;
    agent->target = agent->target ?: swt_target_unpack(resized, false, agent->copies, error);
    g_clear_pointer(&agent->divides_classes, g_free);
    if (!agent->target ||
        !swt_target_open(agent->target, agent->pool, &settings.worker.device, settings.worker.flags, error))
        return false;
    settings.divides_classes = agent->divides_classes = g_new0(bool, order->parts[1].size + 1);
    if (order->parts[1].size > 0)
        memcpy(agent->divides_classes, order->parts[1].data, order->parts[1].size);
    g_autoptr(GBytes) packed = swt_target_pack(agent->target);
    agent->pool->open(agent->pool, agent->target->problem, packed, &settings);
    return true;
}

static bool consult(const Agent *agent, const SwtMessage *request, GError **error)
{
    g_autoptr(GArray) answer = g_array_new(false, false, 1);
    if (!agent->pool->consult(agent->pool, request, answer, error))
        return false;
    report(agent, &(SwtMessage){SWT_ANSWER_DONE, {{answer->data, answer->len}}});
    return true;
}

static void take_tasks(Agent *agent, const SwtMessage *order)
{
    SwtEvaluator *pool = agent->pool;
    SwtTerms terms = {0};
    swt_message_record(order, 0, &terms, sizeof terms);
    if (terms.starts_afresh)
        pool->start_afresh(pool);
    agent->pace = terms.pace;
    const SwtTask *tasks = order->parts[1].data;
    size_t width = swt_config_width(agent->target->problem->space);
    for (size_t index = 0; index < order->parts[1].size / sizeof *tasks; index++) {
        const SwtChoice *config = (const SwtChoice *)order->parts[2].data + index * width;
        if (tasks[index].kind == SWT_TASK_ADOPT) {
            pool->adopt_baseline(pool, config, tasks[index].time_ms);
            continue;
        }
        pool->submit(pool, tasks[index].ticket, config, tasks[index].effort);
        agent->received++;
    }
}

static bool obey(Agent *agent, GError **error)
{
    g_auto(SwtMessage) order = {0};
    agent->is_dismissed = !swt_message_receive(agent->line.orders, &order);
    if (agent->is_dismissed)
        return true;
    SwtAgentKind kind = (SwtAgentKind)order.kind;
    if (!agent->pool)
        return kind == SWT_ORDER_TARGET ? load(agent, &order, error) : survey(agent, &order, error);
    switch (kind) {
    case SWT_ORDER_OPEN:
        return open_pool(agent, &order, error);
    case SWT_ORDER_TASKS:
        take_tasks(agent, &order);
        return true;
    default:
        return consult(agent, &order, error);
    }
}

/* Sends the finished trials, and asks for as much as idle workers could start on. */
static void report_progress(Agent *agent)
{
    SwtEvaluator *pool = agent->pool;
    for (SwtEvaluation done; pool->take(pool, &done); swt_trial_clear(&done.trial))
        swt_message_send_trial(agent->line.orders, (SwtMessageKind)SWT_REPORT_TRIAL, SWT_PART(done.id),
                               &done.trial);
    size_t wanted = pool->demand(pool, agent->pace);
    SwtDemand demand = {agent->received + MAX(wanted, pool->outstanding(pool) == 0), pool->capacity(pool)};
    if (demand.allowed <= MAX(agent->allowed, agent->received))
        return;
    agent->allowed = demand.allowed;
    report(agent, SWT_AGENT_MESSAGE(SWT_REPORT_DEMAND, SWT_PART(demand)));
}

static bool serve(Agent *agent, GError **error)
{
    struct pollfd orders = {agent->line.orders, POLLIN, 0};
    while (!agent->is_dismissed) {
        bool has_order = !agent->pool || poll(&orders, 1, 0) > 0;
        if (!(has_order ? obey(agent, error) : agent->pool->work(agent->pool, G_MAXINT64, error)))
            return false;
        if (agent->pool && agent->divides_classes)
            report_progress(agent);
    }
    return true;
}

static gpointer live(gpointer data)
{
    g_autofree Agent *agent = data;
    g_autoptr(GError) error = NULL;
    if (!serve(agent, &error))
        swt_message_send_error(agent->line.orders, error);
    g_clear_pointer(&agent->pool, swt_evaluator_free);
    g_clear_pointer(&agent->target, swt_target_free);
    g_free(agent->divides_classes);
    g_clear_pointer(&agent->copies, g_hash_table_unref);
    swt_scratch_remove(&agent->files);
    swt_line_close(agent->line);
    return NULL;
}

bool swt_line_open(SwtLine *near, SwtLine *far, GError **error)
{
    int orders[2] = {-1, -1}, turns[2] = {-1, -1};
    bool is_open = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, orders) == 0 &&
                   socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, turns) == 0;
    *near = (SwtLine){orders[0], turns[0]};
    *far = (SwtLine){orders[1], turns[1]};
    if (is_open)
        return true;
    g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE, "cannot connect to a device: %s", g_strerror(errno));
    swt_line_close(*near);
    swt_line_close(*far);
    return false;
}

void swt_line_close(SwtLine line)
{
    if (line.orders >= 0)
        close(line.orders);
    if (line.turns >= 0)
        close(line.turns);
}

bool swt_agent_start(GAsyncQueue *agents, SwtLine *line, GError **error)
{
    g_autofree Agent *agent = g_new0(Agent, 1);
    if (!swt_line_open(line, &agent->line, error))
        return false;
    agent->pace = (SwtPace){.window = 1, .batch = 1, .best_ms = INFINITY};
    g_async_queue_push(agents, g_thread_new("agent", live, g_steal_pointer(&agent)));
    return true;
}

void swt_agents_await(GAsyncQueue *agents)
{
    for (GThread *agent = NULL; (agent = g_async_queue_try_pop(agents));)
        g_thread_join(agent);
}
