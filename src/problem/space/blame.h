/* Tells the user which conditions are at fault. */
#pragma once

#include "problem/space/group.h"

/* Fails when a suspect rule raises for a configuration that the rules before it allow. Clears the others. */
bool swt_blame_raising(SwtRules *rules, GError **error);

/* Fails, naming the conditions of a group in which nothing is found, less those it is shown not to need. */
bool swt_blame_emptiness(SwtRules *rules, const SwtGroup *group, GError **error);
