#include "problem/space/walk.h"

#include <string.h>

enum {
    LONGEST_RUN = 16, /* of values that are tried one by one, rather than halved and bounded again */
    /* In evaluations. */
    FAILURE_EFFORT = 8,
    BOUNDS_EFFORT = 3, /* for each level of the rule's tree */
    STATE_EFFORT = 4,
    /* Bounds are checked while they have credit, which each refutation earns, and only now and then without.
     */
    CREDIT_EARNED = 16,
    MOST_CREDIT = 256,
    IDLE_SCANS = 64,
};

/* Works out `node` into the variable `slot`; or, with a `rule`, checks that it holds. */
typedef struct {
    const SwtNode *node;
    SwtRule *rule;
    guint slot;
} Task;

struct SwtWalkStage {
    GArray *tasks;
    GArray *live;       /* guint: the variables that are set by now and that later stages read */
    GPtrArray *watched; /* the nodes of the unfinished rules whose bounds this stage narrows */
    int credit;
    SwtArena arena;
};

typedef struct {
    guint set, last_read; /* stages */
} Lifetime;

typedef struct {
    SwtWalk *walk;
    GArray *lifetimes; /* by variable */
} Planner;

static Lifetime *lifetime(const Planner *planner, guint slot)
{
    return &g_array_index(planner->lifetimes, Lifetime, slot);
}

static void *keep(SwtWalk *walk, const void *memory, size_t size)
{
    void *copy = g_memdup2(memory, size);
    g_ptr_array_add(walk->memory, copy);
    return copy;
}

/* The stage at which the last variable below `node` is set. */
static guint stage_of(const Planner *planner, const SwtNode *node)
{
    guint stage = node->kind == SWT_NODE_VARIABLE ? lifetime(planner, node->slot)->set : 0;
    for (size_t child = 0; child < node->child_count; child++) {
        guint later = stage_of(planner, node->children[child]);
        stage = MAX(stage, later);
    }
    return stage;
}

static void mark_read(Planner *planner, const SwtNode *node, guint stage)
{
    if (node->kind == SWT_NODE_VARIABLE)
        lifetime(planner, node->slot)->last_read = MAX(lifetime(planner, node->slot)->last_read, stage);
    for (size_t child = 0; child < node->child_count; child++)
        mark_read(planner, node->children[child], stage);
}

static void add_task(Planner *planner, guint stage, Task task)
{
    mark_read(planner, task.node, stage);
    g_array_append_val(planner->walk->stages[stage].tasks, task);
}

/* A copy of `node` to run at `stage`. Parts that are ready earlier become variables, set by earlier tasks. A
 * part that raises leaves a failure in its variable, which counts only if it is read. */
static SwtNode *plan(Planner *planner, const SwtNode *node, guint stage)
{
    SwtNode *copy = keep(planner->walk, node, sizeof *node);
    if (!node->child_count)
        return copy;
    guint own_stage = stage_of(planner, node);
    if (node->kind != SWT_NODE_COMPREHENSION) {
        copy->children = keep(planner->walk, node->children, node->child_count * sizeof *node->children);
        for (size_t child = 0; child < node->child_count; child++)
            copy->children[child] = plan(planner, node->children[child], own_stage);
    }
    if (own_stage == stage)
        return copy;
    SwtNode variable = {.kind = SWT_NODE_VARIABLE, .slot = planner->lifetimes->len};
    g_array_append_vals(planner->lifetimes, &(Lifetime){.set = own_stage}, 1);
    add_task(planner, own_stage, (Task){.node = copy, .slot = variable.slot});
    return keep(planner->walk, &variable, sizeof variable);
}

static void watch(SwtWalkStage *stage, const SwtRule *rule)
{
    if (!stage->watched->len || stage->watched->pdata[stage->watched->len - 1] != rule->node)
        g_ptr_array_add(stage->watched, (gpointer)rule->node);
}

static void plan_rule(Planner *planner, SwtRule *rule)
{
    SwtWalkStage *stages = planner->walk->stages;
    guint last = stage_of(planner, rule->node);
    add_task(planner, last, (Task){.node = plan(planner, rule->node, last), .rule = rule});
    for (guint index = 0; index < rule->parameters->len && !rule->must_raise; index++) {
        guint stage = lifetime(planner, g_array_index(rule->parameters, guint, index))->set;
        watch(&stages[1], rule);
        watch(&stages[stage], rule);
        if (stage < last)
            watch(&stages[stage + 1], rule);
    }
}

static inline bool run_stage(SwtWalk *walk, SwtWalkStage *stage)
{
    SwtExpressionError cause;
    SwtFrame frame;
    if (stage->arena.blocks)
        swt_arena_clear(&stage->arena);
    const Task *task = (const Task *)stage->tasks->data;
    for (guint left = stage->tasks->len; left; left--, task++) {
        swt_frame_start(&frame, walk->variables, &stage->arena, &cause);
        SwtOperand result = swt_run(task->node, &frame);
        walk->effort -= 1 + (int64_t)frame.steps;
        if (!task->rule) {
            walk->variables[task->slot] = swt_operand_value(result);
        } else if (swt_failed(result)) {
            walk->effort -= FAILURE_EFFORT;
            if (!swt_rule_raises(task->rule, walk->variables, &cause) || !task->rule->must_raise)
                return false;
        } else if (!swt_is_true(result) || task->rule->must_raise) {
            return false;
        }
    }
    return true;
}

SwtWalk *swt_walk_new(SwtRules *rules, const GPtrArray *chosen, const GArray *order)
{
    SwtWalk *walk = g_new(SwtWalk, 1);
    *walk = (SwtWalk){.rules = rules, .depth = order->len, .memory = g_ptr_array_new_with_free_func(g_free)};
    walk->order = keep(walk, order->data, order->len * sizeof(guint));
    walk->bounds = keep(walk, rules->bounds, rules->name_count * sizeof *rules->bounds);
    walk->stages = g_new(SwtWalkStage, walk->depth + 1);
    g_autoptr(GArray) lifetimes =
        g_array_set_size(g_array_new(false, true, sizeof(Lifetime)), rules->name_count);
    Planner planner = {walk, lifetimes};
    for (size_t stage = 0; stage <= walk->depth; stage++) {
        walk->stages[stage] = (SwtWalkStage){.tasks = g_array_new(false, false, sizeof(Task)),
                                             .live = g_array_new(false, false, sizeof(guint)),
                                             .watched = g_ptr_array_new(),
                                             .credit = CREDIT_EARNED};
        if (stage)
            lifetime(&planner, walk->order[stage - 1])->set = stage;
    }
    for (guint rule = 0; rule < chosen->len; rule++)
        plan_rule(&planner, chosen->pdata[rule]);
    walk->variables = g_new0(SwtValue, lifetimes->len + 1);
    for (guint slot = 0; slot < lifetimes->len; slot++) {
        const Lifetime *life = lifetime(&planner, slot);
        for (guint stage = life->set; stage && stage < life->last_read; stage++)
            g_array_append_val(walk->stages[stage].live, slot);
        if (slot < rules->name_count)
            walk->variables[slot] = rules->variables[slot];
    }
    walk->is_refuted = !run_stage(walk, &walk->stages[0]);
    return walk;
}

void swt_walk_free(SwtWalk *walk)
{
    for (size_t stage = 0; stage <= walk->depth; stage++) {
        g_array_unref(walk->stages[stage].tasks);
        g_array_unref(walk->stages[stage].live);
        g_ptr_array_unref(walk->stages[stage].watched);
        swt_arena_clear(&walk->stages[stage].arena);
    }
    g_ptr_array_unref(walk->memory);
    g_free(walk->stages);
    g_free(walk->variables);
    g_free(walk);
}

bool swt_walk_assign(SwtWalk *walk, size_t level, SwtChoice choice)
{
    walk->effort--;
    walk->variables[walk->order[level]] = swt_walk_parameter(walk, level)->values[choice];
    return run_stage(walk, &walk->stages[level + 1]);
}

/* Lists can share their items, and so be far longer than their memory. Visiting them costs effort; once that
 * is spent the hash no longer matters, since the walk stops. */
static uint64_t contents(SwtWalk *walk, const SwtValue *value)
{
    if (value->kind == SWT_VALUE_TEXT)
        return XXH3_64bits(value->text, strlen(value->text));
    if (value->kind != SWT_VALUE_LIST)
        return value->integer;
    uint64_t hash = 0;
    for (size_t item = 0; item < value->list.count && walk->effort-- > 0; item++) {
        const uint64_t words[] = {hash, value->list.items[item].kind,
                                  contents(walk, &value->list.items[item])};
        hash = XXH3_64bits(words, sizeof words);
    }
    return hash;
}

XXH128_hash_t swt_walk_state(SwtWalk *walk, size_t level)
{
    const GArray *live = walk->stages[level].live;
    walk->effort -= STATE_EFFORT + (int64_t)live->len;
    XXH128_hash_t hash = {level + 1, level};
    for (guint index = 0; index < live->len; index++) {
        const SwtValue *value = &walk->variables[g_array_index(live, guint, index)];
        const uint64_t words[] = {hash.low64, hash.high64, value->kind, contents(walk, value)};
        hash = XXH3_128bits(words, sizeof words);
    }
    return hash;
}

/* Whether bounds show that no choice from `low` to `high` can lead to a valid configuration. */
static bool refuted(SwtWalk *walk, size_t level, SwtChoice low, SwtChoice high)
{
    SwtWalkStage *stage = &walk->stages[level + 1];
    if (--stage->credit < 0 && stage->credit > -IDLE_SCANS)
        return false;
    stage->credit = MAX(stage->credit, 0);
    for (size_t other = 0; other < walk->depth; other++) {
        guint slot = walk->order[other];
        walk->bounds[slot] =
            other < level ? swt_bounds_of(swt_operand(&walk->variables[slot])) : walk->rules->bounds[slot];
    }
    SwtBounds *own = &walk->bounds[walk->order[level]];
    if (walk->rules->is_monotonic[walk->order[level]]) {
        const SwtValue *values = swt_walk_parameter(walk, level)->values;
        SwtBounds ends = swt_bounds_union(swt_bounds_of(swt_operand(&values[low])),
                                          swt_bounds_of(swt_operand(&values[high])));
        *own = low == high ? ends : (SwtBounds){own->kind, ends.low, ends.high, own->multiple};
    }
    for (guint rule = 0; rule < stage->watched->len; rule++) {
        const SwtNode *node = stage->watched->pdata[rule];
        walk->effort -= BOUNDS_EFFORT * (1 + (int64_t)node->depth);
        if (swt_bounds_refute(node, walk->bounds)) {
            stage->credit = MIN(stage->credit + CREDIT_EARNED, MOST_CREDIT);
            return true;
        }
    }
    return false;
}

/* Goes outward from the nearest choice; or from a random one, up and then down. */
static bool scan_run(SwtWalk *walk, const SwtScan *scan, SwtChoice low, SwtChoice high)
{
    SwtChoice near = scan->random ? (SwtChoice)g_rand_int_range(scan->random, (gint32)low, (gint32)high + 1)
                                  : CLAMP(scan->near, low, high);
    for (SwtChoice above = near, below = near; above <= high || below > low;) {
        bool goes_up = below == low || (above <= high && (scan->random || above - near <= near - below));
        SwtChoice choice = goes_up ? above++ : --below;
        if (walk->effort <= 0 ||
            (swt_walk_assign(walk, scan->level, choice) && !scan->visit(scan->data, scan->level, choice)))
            return false;
    }
    return true;
}

static bool scan_range(SwtWalk *walk, const SwtScan *scan, SwtChoice low, SwtChoice high)
{
    if (refuted(walk, scan->level, low, high))
        return true;
    if (high - low < LONGEST_RUN)
        return scan_run(walk, scan, low, high);
    SwtChoice middle = low + (high - low) / 2;
    if (scan->random ? g_rand_boolean(scan->random) : scan->near <= middle)
        return scan_range(walk, scan, low, middle) && scan_range(walk, scan, middle + 1, high);
    return scan_range(walk, scan, middle + 1, high) && scan_range(walk, scan, low, middle);
}

bool swt_walk_scan(SwtWalk *walk, const SwtScan *scan)
{
    size_t count = swt_walk_parameter(walk, scan->level)->value_count;
    return scan->from >= count || scan_range(walk, scan, scan->from, count - 1);
}
