#include "problem/space/diagram.h"

#include <math.h>
#include <string.h>

enum { REPAIR_STEPS = 600, NO_CHOICE = G_MAXINT32 };

static SwtVertex *vertex_at(const SwtDiagram *diagram, guint index)
{
    return &g_array_index(diagram->vertices, SwtVertex, index);
}

typedef struct {
    const SwtEdge *begin, *end;
} Edges;

static Edges edges_of(const SwtDiagram *diagram, guint index)
{
    const SwtVertex *vertex = vertex_at(diagram, index);
    const SwtEdge *begin = &g_array_index(diagram->edges, SwtEdge, vertex->first);
    return (Edges){begin, begin + vertex->count};
}

/* The first edge whose choice is `choice` or higher; the end when there is none. */
static const SwtEdge *edge_from(Edges edges, SwtChoice choice)
{
    size_t count = edges.end - edges.begin;
    if (choice < count && edges.begin[choice].choice == choice)
        return edges.begin + choice;
    const SwtEdge *edge = edges.begin;
    for (; count > 1; count -= count / 2)
        edge += edge[count / 2].choice <= choice ? count / 2 : 0;
    return edge + (edge->choice < choice);
}

/* The edge of exactly this choice, or none. */
static Edges only(Edges edges, SwtChoice choice)
{
    const SwtEdge *edge = edge_from(edges, choice);
    return (Edges){edge, edge + (edge < edges.end && edge->choice == choice)};
}

bool swt_diagram_contains(const SwtDiagram *diagram, const SwtChoice *config)
{
    guint vertex = diagram->root;
    for (size_t level = 0; vertex; level++) {
        Edges match = only(edges_of(diagram, vertex), config[diagram->order[level]]);
        if (match.begin == match.end)
            return false;
        vertex = match.begin->child;
    }
    return diagram->paths > 0;
}

void swt_diagram_sample(const SwtDiagram *diagram, GRand *random, SwtChoice *config)
{
    guint vertex = diagram->root;
    for (size_t level = 0; level < diagram->depth; level++) {
        Edges edges = edges_of(diagram, vertex);
        const SwtEdge *edge = edges.begin;
        size_t count = edges.end - edges.begin;
        double path = count > 1 ? g_rand_double(random) * edges.end[-1].paths : 0;
        for (; count > 1; count -= count / 2)
            edge += edge[count / 2 - 1].paths <= path ? count / 2 : 0;
        config[diagram->order[level]] = edge->choice;
        vertex = edge->child;
    }
}

/* Branch and bound. A change costs 1, and all the distances together add less than 1. */
typedef struct {
    const SwtDiagram *diagram;
    const SwtChoice *wanted;
    double *step_costs; /* by level */
    SwtChoice *path, *best;
    double bound;
    bool found;
    int steps;
} Repair;

static void improve(Repair *repair, guint vertex, size_t level, double cost)
{
    const SwtDiagram *diagram = repair->diagram;
    if (level == diagram->depth) {
        memcpy(repair->best, repair->path, level * sizeof *repair->path);
        repair->bound = cost;
        repair->found = true;
        return;
    }
    SwtChoice wanted = repair->wanted[diagram->order[level]];
    Edges edges = edges_of(diagram, vertex);
    const SwtEdge *above = edge_from(edges, wanted), *below = above;
    while ((above < edges.end || below > edges.begin) && repair->steps-- > 0) {
        bool goes_up = below == edges.begin ||
                       (above < edges.end && above->choice - wanted <= wanted - below[-1].choice);
        const SwtEdge *edge = goes_up ? above++ : --below;
        SwtChoice distance = goes_up ? edge->choice - wanted : wanted - edge->choice;
        double total = distance ? cost + 1 + distance * repair->step_costs[level] : cost;
        if (total >= repair->bound)
            return;
        repair->path[level] = edge->choice;
        improve(repair, edge->child, level + 1, total);
    }
}

void swt_diagram_repair(const SwtDiagram *diagram, const SwtParameter *parameters, GRand *random,
                        SwtChoice *config)
{
    size_t depth = diagram->depth;
    Repair repair = {.diagram = diagram,
                     .wanted = config,
                     .step_costs = g_newa(double, depth),
                     .path = g_newa(SwtChoice, depth),
                     .best = g_newa(SwtChoice, depth)};
    /* Chance settles near ties, so that no parameter is always the one to give way. */
    for (size_t level = 0; level < depth; level++)
        repair.step_costs[level] = (0.5 + g_rand_int(random) * 0x1p-33) /
                                   (double)(depth * parameters[diagram->order[level]].value_count);
    /* One change, then two, then any number: the first descent of that last round cannot fail. */
    for (int changes = 1; !repair.found; changes++) {
        repair.bound = changes <= 2 ? changes + 1.0 : INFINITY;
        repair.steps = REPAIR_STEPS + (int)depth;
        improve(&repair, diagram->root, 0, 0);
    }
    for (size_t level = 0; level < depth; level++)
        config[diagram->order[level]] = repair.best[level];
}

typedef struct {
    SwtDiagram *diagram;
    const SwtChoice *config;
    size_t parameter; /* those before it are fixed */
    SwtChoice from;
    size_t last_level; /* below which nothing is fixed or sought */
} Seek;

/* The lowest choice of the sought parameter on a path down from here that agrees with the fixed ones.
 * Below that parameter's level it is 0 for any such path. */
static SwtChoice least_choice(const Seek *seek, guint index, size_t level)
{
    if (level > seek->last_level)
        return 0;
    SwtVertex *vertex = vertex_at(seek->diagram, index);
    if (vertex->visit == seek->diagram->visits)
        return vertex->least;
    size_t parameter = seek->diagram->order[level];
    bool is_sought = parameter == seek->parameter;
    Edges edges = edges_of(seek->diagram, index);
    if (parameter < seek->parameter)
        edges = only(edges, seek->config[parameter]);
    else if (is_sought)
        edges.begin = edge_from(edges, seek->from);
    SwtChoice least = NO_CHOICE;
    for (const SwtEdge *edge = edges.begin; edge < edges.end && least > (is_sought ? edge->choice : 0);
         edge++) {
        SwtChoice below = least_choice(seek, edge->child, level + 1);
        least = MIN(least, is_sought && below != NO_CHOICE ? edge->choice : below);
    }
    vertex->visit = seek->diagram->visits;
    return vertex->least = least;
}

static bool lower(SwtDiagram *diagram, SwtChoice *config, size_t parameter, SwtChoice from)
{
    if (++diagram->visits == 0) {
        for (guint index = 0; index < diagram->vertices->len; index++)
            vertex_at(diagram, index)->visit = 0;
        diagram->visits = 1;
    }
    Seek seek = {diagram, config, parameter, from, diagram->depth - 1};
    while (diagram->order[seek.last_level] > parameter)
        seek.last_level--;
    SwtChoice least = least_choice(&seek, diagram->root, 0);
    if (least != NO_CHOICE)
        config[parameter] = least;
    return least != NO_CHOICE;
}

bool swt_diagram_complete(SwtDiagram *diagram, SwtChoice *config, size_t parameter, SwtChoice from)
{
    if (!diagram->root || diagram->rising[diagram->depth - 1] < parameter)
        return swt_diagram_contains(diagram, config);
    for (size_t index = 0; index < diagram->depth; index++) {
        size_t own = diagram->rising[index];
        if (own >= parameter && !lower(diagram, config, own, own == parameter ? from : 0))
            return false;
    }
    return true;
}
