#include "problem/space/diagram.h"

#include <math.h>
#include <string.h>

enum { FEWEST_SLOTS = 256, MOST_SLOTS = 1 << 20, EFFORT_BETWEEN_CLOCKS = 1 << 14, COUNTING_EFFORT = 1 << 26 };

/* What lies below a state. 96 bits of its hash stand for the state itself. */
typedef struct {
    uint64_t hash;
    uint32_t check;
    guint vertex;
    double paths;
} Branch;

typedef struct {
    SwtWalk *walk;
    SwtDiagram *diagram; /* NULL when only counting */
    size_t most_edges;
    gint64 deadline;
    GArray *pending; /* the edges of the vertices under construction */
    double paths;    /* so far, below the deepest of those */
    bool gave_up;
    Branch *known; /* open addressing; a hash of 0 marks a free slot */
    size_t slot_count, known_count;
} Builder;

static int compare_indices(const void *left, const void *right)
{
    guint first = *(const guint *)left, second = *(const guint *)right;
    return (first > second) - (first < second);
}

static SwtDiagram *new_diagram(const guint *order, size_t depth)
{
    SwtDiagram *diagram = g_new(SwtDiagram, 1);
    *diagram = (SwtDiagram){.depth = depth,
                            .order = g_memdup2(order, depth * sizeof *order),
                            .rising = g_memdup2(order, depth * sizeof *order),
                            .vertices = g_array_set_size(g_array_new(false, true, sizeof(SwtVertex)), 1),
                            .edges = g_array_new(false, false, sizeof(SwtEdge))};
    if (depth)
        qsort(diagram->rising, depth, sizeof *order, compare_indices);
    return diagram;
}

void swt_diagram_free(SwtDiagram *diagram)
{
    g_array_unref(diagram->vertices);
    g_array_unref(diagram->edges);
    g_free(diagram->order);
    g_free(diagram->rising);
    g_free(diagram);
}

/* Moves the pending edges from `first` on into a new vertex. */
static guint add_vertex(SwtDiagram *diagram, GArray *pending, guint first)
{
    SwtVertex vertex = {.first = diagram->edges->len, .count = pending->len - first};
    g_array_append_vals(diagram->edges, &g_array_index(pending, SwtEdge, first), vertex.count);
    g_array_set_size(pending, first);
    g_array_append_val(diagram->vertices, vertex);
    return diagram->vertices->len - 1;
}

static Branch *find_slot(const Builder *builder, const Branch *key)
{
    for (size_t slot = key->hash >> 1;; slot++) {
        Branch *known = &builder->known[slot & (builder->slot_count - 1)];
        if (!known->hash || (known->hash == key->hash && known->check == key->check))
            return known;
    }
}

/* Once the table is full, further states are worked out each time that they come. */
static void remember(Builder *builder, const Branch *branch)
{
    if (builder->known_count >= builder->slot_count / 2) {
        if (builder->slot_count == MOST_SLOTS)
            return;
        g_autofree Branch *old = builder->known;
        size_t old_count = builder->slot_count;
        builder->slot_count *= 4;
        builder->known = g_new0(Branch, builder->slot_count);
        for (size_t slot = 0; slot < old_count; slot++)
            if (old[slot].hash)
                *find_slot(builder, &old[slot]) = old[slot];
    }
    *find_slot(builder, branch) = *branch;
    builder->known_count++;
}

static bool add_edge(void *data, size_t level, SwtChoice choice);

static Branch build(Builder *builder, size_t level)
{
    if (level == builder->walk->depth)
        return (Branch){.paths = 1};
    XXH128_hash_t state = swt_walk_state(builder->walk, level);
    Branch branch = {.hash = state.low64 | 1, .check = (uint32_t)state.high64};
    builder->gave_up |= builder->walk->effort <= 0;
    const Branch *known = find_slot(builder, &branch);
    if (known->hash)
        return *known;

    double outer_paths = builder->paths;
    guint first = builder->pending->len;
    builder->paths = 0;
    builder->gave_up |=
        !swt_walk_scan(builder->walk, &(SwtScan){.level = level, .visit = add_edge, .data = builder});
    branch.paths = builder->paths;
    builder->paths = outer_paths;
    if (builder->diagram && branch.paths > 0)
        branch.vertex = add_vertex(builder->diagram, builder->pending, first);
    remember(builder, &branch);
    return branch;
}

static bool add_edge(void *data, size_t level, SwtChoice choice)
{
    Builder *builder = data;
    Branch below = build(builder, level + 1);
    builder->paths += below.paths;
    if (!builder->diagram) {
        /* The effort is topped up at each look at the clock, so it only bounds the time between looks. */
        if (builder->walk->effort < COUNTING_EFFORT - EFFORT_BETWEEN_CLOCKS) {
            builder->walk->effort = COUNTING_EFFORT;
            builder->gave_up |= g_get_monotonic_time() > builder->deadline;
        }
    } else if (below.paths > 0) {
        g_array_append_vals(builder->pending, &(SwtEdge){choice, below.vertex, builder->paths}, 1);
        builder->gave_up |= builder->pending->len + builder->diagram->edges->len > builder->most_edges;
    }
    return !builder->gave_up;
}

static Branch build_root(Builder builder)
{
    builder.pending = g_array_new(false, false, sizeof(SwtEdge));
    builder.slot_count = FEWEST_SLOTS;
    builder.known = g_new0(Branch, builder.slot_count);
    Branch root = builder.walk->is_refuted ? (Branch){0} : build(&builder, 0);
    g_array_unref(builder.pending);
    g_free(builder.known);
    return builder.gave_up ? (Branch){.paths = NAN} : root;
}

SwtDiagram *swt_diagram_new(SwtWalk *walk, size_t most_edges)
{
    SwtDiagram *diagram = new_diagram(walk->order, walk->depth);
    Branch root = build_root((Builder){.walk = walk, .diagram = diagram, .most_edges = most_edges});
    diagram->root = root.vertex;
    diagram->paths = root.paths;
    if (isnan(root.paths))
        g_clear_pointer(&diagram, swt_diagram_free);
    return diagram;
}

double swt_diagram_count(SwtWalk *walk, gint64 deadline)
{
    walk->effort = COUNTING_EFFORT;
    return build_root((Builder){.walk = walk, .deadline = deadline}).paths;
}

static int compare_rows(const void *left, const void *right, void *data)
{
    const SwtChoice *first = *(const SwtChoice *const *)left, *second = *(const SwtChoice *const *)right;
    for (size_t level = 0; level < ((const SwtDiagram *)data)->depth; level++)
        if (first[level] != second[level])
            return first[level] < second[level] ? -1 : 1;
    return 0;
}

/* The tree of sorted rows that agree above `level`. */
static Branch build_rows(SwtDiagram *diagram, GArray *pending, const SwtChoice *const *rows, size_t count,
                         size_t level)
{
    if (level == diagram->depth || !count)
        return (Branch){.paths = count > 0};
    Branch branch = {0};
    guint first = pending->len;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && rows[end][level] == rows[start][level])
            end++;
        Branch below = build_rows(diagram, pending, rows + start, end - start, level + 1);
        branch.paths += below.paths;
        g_array_append_vals(pending, &(SwtEdge){rows[start][level], below.vertex, branch.paths}, 1);
    }
    branch.vertex = add_vertex(diagram, pending, first);
    return branch;
}

SwtDiagram *swt_diagram_new_listed(size_t parameter_count, const SwtChoice *rows, size_t row_count)
{
    g_autofree guint *order = g_new(guint, parameter_count);
    for (size_t level = 0; level < parameter_count; level++)
        order[level] = level;
    SwtDiagram *diagram = new_diagram(order, parameter_count);
    g_autofree const SwtChoice **sorted = g_new(const SwtChoice *, row_count + 1);
    for (size_t row = 0; row < row_count; row++)
        sorted[row] = rows + row * parameter_count;
    qsort_r(sorted, row_count, sizeof *sorted, compare_rows, diagram);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(SwtEdge));
    Branch root = build_rows(diagram, pending, sorted, row_count, 0);
    diagram->root = root.vertex;
    diagram->paths = root.paths;
    return diagram;
}
