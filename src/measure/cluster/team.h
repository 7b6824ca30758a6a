/* The evaluator of several identical devices, each behind an agent, here or on another rank.
 *
 * Agents ask for work, so each gets as much as it can do, and what one holds for too long is given to another
 * as well. All verify against the same baselines. Each also runs one common configuration, the calibration,
 * which shows how fast it is and that it works. A device that fails is left out while others remain. */
#pragma once

#include "measure/cluster/protocol.h"
#include "measure/cluster/ranked_device.h"
#include "measure/target.h"

typedef struct SwtTeam SwtTeam;

/* For a target that is not yet open. */
SwtTeam *swt_team_new(const SwtTarget *target, SwtNotes notes);
SwtEvaluator *swt_team_evaluator(SwtTeam *team);

/* Before the team is used: takes over `name` and the socket for an agent's orders, and sends it the target.
 */
void swt_team_add(SwtTeam *team, const SwtRankedDevice *ranked, char *name, int socket,
                  SwtTargetTerms target_terms);
