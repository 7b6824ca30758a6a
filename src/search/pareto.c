#include "search/pareto.h"

#include <math.h>

bool swt_outcome_matches(const SwtOutcome *left, const SwtOutcome *right, size_t objective_count)
{
    if (left->failed || right->failed)
        return right->failed;
    if (left->violation > 0 || right->violation > 0)
        return left->violation <= right->violation;
    for (size_t i = 0; i < objective_count; i++)
        if (left->objectives[i] > right->objectives[i])
            return false;
    return true;
}

bool swt_outcome_beats(const SwtOutcome *left, const SwtOutcome *right, size_t objective_count)
{
    return swt_outcome_matches(left, right, objective_count) &&
           !swt_outcome_matches(right, left, objective_count);
}

double swt_archive_room(const GPtrArray *archive, size_t member, size_t objective_count)
{
    double room = 0;
    for (size_t i = 0; i < objective_count; i++) {
        double own = ((const SwtOutcome *)archive->pdata[member])->objectives[i];
        double lowest = own, highest = own, below = -INFINITY, above = INFINITY;
        for (size_t other = 0; other < archive->len; other++) {
            double value = ((const SwtOutcome *)archive->pdata[other])->objectives[i];
            lowest = MIN(lowest, value);
            highest = MAX(highest, value);
            if (value < own || (value == own && other < member))
                below = MAX(below, value);
            else if (other != member)
                above = MIN(above, value);
        }
        if (highest > lowest)
            room += (above - below) / (highest - lowest);
    }
    return room;
}

static void drop_most_crowded(GPtrArray *archive, size_t objective_count)
{
    size_t crowded = 0;
    double least_room = INFINITY;
    for (size_t member = 0; member < archive->len; member++) {
        double room = swt_archive_room(archive, member, objective_count);
        if (room < least_room) {
            least_room = room;
            crowded = member;
        }
    }
    g_ptr_array_remove_index_fast(archive, crowded);
}

void swt_archive_add(GPtrArray *archive, const SwtOutcome *outcome, size_t objective_count, size_t capacity)
{
    if (outcome->failed)
        return;
    for (guint i = 0; i < archive->len; i++)
        if (swt_outcome_matches(archive->pdata[i], outcome, objective_count))
            return;
    for (guint i = archive->len; i-- > 0;)
        if (swt_outcome_matches(outcome, archive->pdata[i], objective_count))
            g_ptr_array_remove_index_fast(archive, i);
    g_ptr_array_add(archive, (SwtOutcome *)outcome);
    if (archive->len > capacity)
        drop_most_crowded(archive, objective_count);
}

size_t swt_pareto_front(const SwtOutcome *outcomes, size_t count, size_t objective_count, bool *on_front)
{
    g_autoptr(GPtrArray) archive = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        swt_archive_add(archive, &outcomes[i], objective_count, SIZE_MAX);
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        on_front[i] = !outcomes[i].failed && !(outcomes[i].violation > 0);
        for (guint member = 0; on_front[i] && member < archive->len; member++)
            on_front[i] = !swt_outcome_beats(archive->pdata[member], &outcomes[i], objective_count);
        size += on_front[i];
    }
    return size;
}
