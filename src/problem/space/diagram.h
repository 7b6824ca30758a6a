/* A decision diagram: every path from the root down is one valid setting of some parameters, and every node
 * lies on a path. Functions read and write only those parameters of a configuration. */
#pragma once

#include "problem/space/walk.h"

typedef struct {
    SwtChoice choice;
    guint child;
    double paths; /* through this edge and the node's earlier ones */
} SwtEdge;

typedef struct {
    guint first, count; /* its edges, by rising choice */
    guint visit;        /* the last search that passed here */
    guint least;        /* what that search found */
} SwtVertex;

typedef struct {
    size_t depth;
    guint *order;             /* the parameter at each level */
    guint *rising;            /* the same parameters, by their position in the space */
    GArray *vertices, *edges; /* vertex 0 ends all paths */
    guint root;
    double paths;
    guint visits;
} SwtDiagram;

/* Building, in diagram_build.c. */

/* Follows the walk, merging equal states. NULL when its effort is spent first, or `most_edges` are too few.
 */
SwtDiagram *swt_diagram_new(SwtWalk *walk, size_t most_edges);
SwtDiagram *swt_diagram_new_listed(size_t parameter_count, const SwtChoice *rows, size_t row_count);
void swt_diagram_free(SwtDiagram *diagram);

/* Counts the paths in bounded memory, keeping none. NAN when the monotonic clock passes `deadline` first. */
double swt_diagram_count(SwtWalk *walk, gint64 deadline);

/* Queries, in diagram.c. Sampling and repair need a diagram that has a path. */

bool swt_diagram_contains(const SwtDiagram *diagram, const SwtChoice *config);
void swt_diagram_sample(const SwtDiagram *diagram, GRand *random, SwtChoice *config);
void swt_diagram_repair(const SwtDiagram *diagram, const SwtParameter *parameters, GRand *random,
                        SwtChoice *config);

/* Keeps the parameters before `parameter`, and gives the others the lowest valid choices, in their order in
 * the space; `parameter` itself gets at least `from`. Changes nothing, and returns false, when there are
 * none. */
bool swt_diagram_complete(SwtDiagram *diagram, SwtChoice *config, size_t parameter, SwtChoice from);
