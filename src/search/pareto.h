/* Dominance among outcomes. */
#pragma once

#include "search/search.h"

/* Marks the outcomes that succeeded within the limits and that no other such outcome dominates.
 * Returns how many there are. */
size_t swt_pareto_front(const SwtOutcome *outcomes, size_t count, size_t objective_count, bool *on_front);

/* Whether `left` is at least as good as `right`. Any success is better than a failure, a smaller violation is
 * better than a larger one, and within the limits every objective must be at least as good. */
bool swt_outcome_matches(const SwtOutcome *left, const SwtOutcome *right, size_t objective_count);

/* Whether `left` matches `right`, but not the other way round. */
bool swt_outcome_beats(const SwtOutcome *left, const SwtOutcome *right, size_t objective_count);

/* An archive is an array of borrowed outcomes of which none matches another. Adds `outcome` unless it failed
 * or a member matches it, drops the members that it beats and, above `capacity`, the most crowded one. */
void swt_archive_add(GPtrArray *archive, const SwtOutcome *outcome, size_t objective_count, size_t capacity);

/* NSGA-II's crowding distance of a member: the room between its neighbours, INFINITY at an end of the front.
 */
double swt_archive_room(const GPtrArray *archive, size_t member, size_t objective_count);
