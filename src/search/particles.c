#include "search/particles.h"

#include "search/pareto.h"

#include <math.h>

enum { ARCHIVE_CAPACITY = 32, MAX_MUTATIONS = 20 };

#define INERTIA 0.5
#define PULL 1.5

G_STATIC_ASSERT(offsetof(SwtEntry, outcome) == 0); /* so an archive of outcomes is one of entries */

static int compare_choices(gconstpointer left, gconstpointer right, gpointer data)
{
    const SwtValue *values = data;
    double first = swt_value_number(values[*(const SwtChoice *)left]);
    double second = swt_value_number(values[*(const SwtChoice *)right]);
    return (first > second) - (first < second);
}

static SwtAxis make_axis(const SwtParameter *parameter)
{
    size_t count = parameter->value_count;
    SwtAxis axis = {.ordered = true, .choices = g_new(SwtChoice, count), .steps = g_new(SwtChoice, count)};
    for (size_t i = 0; i < count; i++) {
        axis.choices[i] = i;
        axis.ordered &= !isnan(swt_value_number(parameter->values[i]));
    }
    if (axis.ordered)
        g_qsort_with_data(axis.choices, count, sizeof(SwtChoice), compare_choices, (void *)parameter->values);
    for (size_t i = 0; i < count; i++)
        axis.steps[axis.choices[i]] = i;
    return axis;
}

SwtFlock *swt_flock_new(SwtHistory *history, size_t size)
{
    SwtFlock *flock = g_new(SwtFlock, 1);
    *flock = (SwtFlock){
        .history = history,
        .axes = g_new(SwtAxis, history->width),
        .particles = g_new0(SwtParticle, size),
        .size = size,
        .positions = g_new(SwtChoice, size * history->width + 1),
        .archive = g_ptr_array_new(),
    };
    for (size_t i = 0; i < history->width; i++)
        flock->axes[i] = make_axis(&history->parameters[i]);
    for (size_t i = 0; i < size; i++)
        flock->particles[i].velocity = g_new0(double, history->width);
    return flock;
}

void swt_flock_free(void *state)
{
    SwtFlock *flock = state;
    for (size_t i = 0; i < flock->history->width; i++) {
        g_free(flock->axes[i].choices);
        g_free(flock->axes[i].steps);
    }
    for (size_t i = 0; i < flock->size; i++)
        g_free(flock->particles[i].velocity);
    g_free(flock->axes);
    g_free(flock->particles);
    g_free(flock->positions);
    g_ptr_array_unref(flock->archive);
    g_free(flock);
}

void swt_flock_learn(void *state, const SwtEntry *entry)
{
    SwtFlock *flock = state;
    size_t objective_count = flock->history->objective_count;
    size_t owner = entry->owner % flock->size;
    SwtParticle *particle = &flock->particles[owner];
    if (!particle->position)
        swt_flock_place(flock, owner, entry->config);
    /* Where neither is better, a coin decides. */
    if (!particle->best || swt_outcome_beats(&entry->outcome, &particle->best->outcome, objective_count) ||
        (!swt_outcome_beats(&particle->best->outcome, &entry->outcome, objective_count) &&
         g_rand_boolean(flock->history->random)))
        particle->best = entry;
    swt_archive_add(flock->archive, &entry->outcome, objective_count, ARCHIVE_CAPACITY);
}

const SwtChoice *swt_flock_leader(SwtFlock *flock)
{
    size_t objective_count = flock->history->objective_count;
    size_t first = swt_history_pick(flock->history, flock->archive->len);
    size_t second = swt_history_pick(flock->history, flock->archive->len);
    if (first != second && swt_archive_room(flock->archive, second, objective_count) >
                               swt_archive_room(flock->archive, first, objective_count))
        first = second;
    return ((const SwtEntry *)flock->archive->pdata[first])->config;
}

static double uniform(SwtFlock *flock)
{
    return g_rand_int(flock->history->random) * 0x1p-32;
}

void swt_flock_fly(SwtFlock *flock, const SwtParticle *particle, SwtChoice *config)
{
    const SwtChoice *leader = swt_flock_leader(flock);
    const SwtChoice *guides[] = {particle->position, particle->best->config, leader};
    for (size_t i = 0; i < flock->history->width; i++) {
        const SwtAxis *axis = &flock->axes[i];
        if (!axis->ordered) {
            config[i] = guides[swt_history_pick(flock->history, G_N_ELEMENTS(guides))][i];
            continue;
        }
        double here = axis->steps[particle->position[i]];
        double velocity = INERTIA * particle->velocity[i];
        velocity += PULL * uniform(flock) * (axis->steps[particle->best->config[i]] - here);
        velocity += PULL * uniform(flock) * (axis->steps[leader[i]] - here);
        double there = here + velocity + uniform(flock); /* rounds at random, so short steps are not lost */
        double last = flock->history->parameters[i].value_count - 1;
        config[i] = axis->choices[(size_t)CLAMP(there, 0, last)];
    }
}

void swt_flock_mutate(SwtFlock *flock, bool flags, SwtChoice *config)
{
    SwtHistory *history = flock->history;
    for (size_t attempt = 0; attempt < 4 * history->width; attempt++) {
        size_t i = swt_history_pick(history, history->width);
        size_t count = history->parameters[i].value_count;
        if (count < 2 || (!flags && history->parameters[i].role == SWT_PARAMETER_DEVICE_FLAG))
            continue;
        const SwtAxis *axis = &flock->axes[i];
        size_t step = axis->steps[config[i]];
        if (axis->ordered && swt_history_pick(history, 3) == 0)
            step = step == 0 || (step + 1 < count && swt_history_pick(history, 2)) ? step + 1 : step - 1;
        else
            step = (step + 1 + swt_history_pick(history, count - 1)) % count;
        config[i] = axis->choices[step];
        return;
    }
}

bool swt_flock_airborne(const SwtFlock *flock, const SwtParticle *particle)
{
    return particle->best && flock->archive->len > 0;
}

void swt_flock_place(SwtFlock *flock, size_t index, const SwtChoice *config)
{
    SwtParticle *particle = &flock->particles[index];
    size_t width = flock->history->width;
    for (size_t i = 0; particle->position && i < width; i++)
        particle->velocity[i] =
            (double)flock->axes[i].steps[config[i]] - flock->axes[i].steps[particle->position[i]];
    swt_history_copy(flock->history, flock->positions + index * width, config);
    particle->position = flock->positions + index * width;
}

static bool move(SwtFlock *flock, SwtMoveRule *rule, const SwtParticle *particle, SwtChoice *config)
{
    SwtHistory *history = flock->history;
    if (!swt_flock_airborne(flock, particle))
        return false;
    rule(flock, particle, config);
    for (int attempt = 0; attempt < MAX_MUTATIONS; attempt++) {
        if (swt_space_repair(history->space, history->random, config) && !swt_history_has(history, config))
            return true;
        swt_flock_mutate(flock, true, config);
    }
    return false;
}

bool swt_flock_take_turn(SwtFlock *flock, SwtMoveRule *rule, SwtChoice *config, size_t *owner)
{
    *owner = flock->turn++ % flock->size;
    if (!move(flock, rule, &flock->particles[*owner], config) &&
        !swt_history_draw_new(flock->history, config))
        return false;
    swt_flock_place(flock, *owner, config);
    return true;
}
