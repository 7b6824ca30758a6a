/* The devices that a command can reach: this process's, and through a network those of other ranks. */
#pragma once

#include "measure/cluster/team.h"

typedef struct SwtNetwork SwtNetwork;

struct SwtNetwork {
    size_t rank_count;
    /* Starts an agent on a rank above 0. Any thread may call it. Writing to the line never waits for the
     * rank. */
    bool (*dial)(SwtNetwork *self, size_t rank, SwtLine *line, GError **error);
};

typedef struct SwtCluster SwtCluster;

/* `network` is NULL for this process alone. */
SwtCluster *swt_cluster_new(SwtNetwork *network, SwtNotes notes);
void swt_cluster_free(SwtCluster *cluster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtCluster, swt_cluster_free)

/* Once its evaluators are freed: waits until their workers in this process have ended. */
void swt_cluster_await(SwtCluster *cluster);

/* Every rank's devices, in order: an array of SwtRankedDevice that the cluster owns. The ranks are asked
 * once. One that fails is left out with a note, unless all do. */
const GArray *swt_cluster_survey(SwtCluster *cluster, GError **error);

/* The same with one device a rank: its machine, on which commands run. No driver is started. */
const GArray *swt_cluster_hosts(SwtCluster *cluster, GError **error);

/* The evaluator of the identical devices `group`, for a target that is not yet open. `company` has all the
 * devices that work meanwhile, the group's included. Several threads may call it. */
SwtEvaluator *swt_cluster_evaluator(SwtCluster *cluster, const GArray *group, const GArray *company,
                                    const SwtTarget *target, GError **error);
