#include "search/particles.h"

#include "search/pareto.h"

#include <math.h>

enum { ARCHIVE_CAPACITY = 32, MAX_MUTATIONS = 20 };

#define INERTIA 0.5
#define PULL 1.5

G_STATIC_ASSERT(offsetof(SwtHistoryEntry, outcome) == 0); /* so an archive of outcomes is one of entries */

static int compare_choices(gconstpointer left, gconstpointer right, gpointer data)
{
    const SwtValue *values = data;
    double first = swt_value_number(values[*(const SwtChoice *)left]);
    double second = swt_value_number(values[*(const SwtChoice *)right]);
    return (first > second) - (first < second);
}

static SwtValueOrder make_axis(const SwtParameter *parameter)
{
    size_t count = parameter->value_count;
    SwtValueOrder axis = {
        .ordered = true, .choices = g_new(SwtChoice, count), .steps = g_new(SwtChoice, count)};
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

SwtPopulation *swt_population_new(SwtHistory *history, size_t size)
{
    SwtPopulation *population = g_new(SwtPopulation, 1);
    *population = (SwtPopulation){
        .history = history,
        .axes = g_new(SwtValueOrder, history->width),
        .particles = g_new0(SwtParticle, size),
        .size = size,
        .positions = g_new(SwtChoice, size * history->width + 1),
        .archive = g_ptr_array_new(),
    };
    for (size_t i = 0; i < history->width; i++)
        population->axes[i] = make_axis(&history->parameters[i]);
    for (size_t i = 0; i < size; i++)
        population->particles[i].velocity = g_new0(double, history->width);
    return population;
}

void swt_population_free(void *state)
{
    SwtPopulation *population = state;
    for (size_t i = 0; i < population->history->width; i++) {
        g_free(population->axes[i].choices);
        g_free(population->axes[i].steps);
    }
    for (size_t i = 0; i < population->size; i++)
        g_free(population->particles[i].velocity);
    g_free(population->axes);
    g_free(population->particles);
    g_free(population->positions);
    g_ptr_array_unref(population->archive);
    g_free(population);
}

void swt_population_learn(void *state, const SwtHistoryEntry *entry)
{
    SwtPopulation *population = state;
    size_t objective_count = population->history->objective_count;
    size_t owner = entry->owner % population->size;
    SwtParticle *particle = &population->particles[owner];
    if (!particle->position)
        swt_population_place(population, owner, entry->config);
    /* Where neither is better, a coin decides. */
    if (!particle->best || swt_outcome_beats(&entry->outcome, &particle->best->outcome, objective_count) ||
        (!swt_outcome_beats(&particle->best->outcome, &entry->outcome, objective_count) &&
         g_rand_boolean(population->history->random)))
        particle->best = entry;
    swt_archive_add(population->archive, &entry->outcome, objective_count, ARCHIVE_CAPACITY);
}

const SwtChoice *swt_population_leader(SwtPopulation *population)
{
    size_t objective_count = population->history->objective_count;
    size_t first = swt_history_pick(population->history, population->archive->len);
    size_t second = swt_history_pick(population->history, population->archive->len);
    if (first != second && swt_archive_room(population->archive, second, objective_count) >
                               swt_archive_room(population->archive, first, objective_count))
        first = second;
    return ((const SwtHistoryEntry *)population->archive->pdata[first])->config;
}

static double uniform(SwtPopulation *population)
{
    return g_rand_int(population->history->random) * 0x1p-32;
}

void swt_population_accelerate(SwtPopulation *population, const SwtParticle *particle, SwtChoice *config)
{
    const SwtChoice *leader = swt_population_leader(population);
    const SwtChoice *guides[] = {particle->position, particle->best->config, leader};
    for (size_t i = 0; i < population->history->width; i++) {
        const SwtValueOrder *axis = &population->axes[i];
        if (!axis->ordered) {
            config[i] = guides[swt_history_pick(population->history, G_N_ELEMENTS(guides))][i];
            continue;
        }
        double here = axis->steps[particle->position[i]];
        double velocity = INERTIA * particle->velocity[i];
        velocity += PULL * uniform(population) * (axis->steps[particle->best->config[i]] - here);
        velocity += PULL * uniform(population) * (axis->steps[leader[i]] - here);
        double there =
            here + velocity + uniform(population); /* rounds at random, so short steps are not lost */
        double last = population->history->parameters[i].value_count - 1;
        config[i] = axis->choices[(size_t)CLAMP(there, 0, last)];
    }
}

void swt_population_mutate(SwtPopulation *population, bool flags, SwtChoice *config)
{
    SwtHistory *history = population->history;
    for (size_t attempt = 0; attempt < 4 * history->width; attempt++) {
        size_t i = swt_history_pick(history, history->width);
        size_t count = history->parameters[i].value_count;
        if (count < 2 || (!flags && history->parameters[i].role == SWT_PARAMETER_DEVICE_FLAG) ||
            !swt_space_is_active(history->space, config, i))
            continue;
        const SwtValueOrder *axis = &population->axes[i];
        size_t step = axis->steps[config[i]];
        if (axis->ordered && swt_history_pick(history, 3) == 0)
            step = step == 0 || (step + 1 < count && swt_history_pick(history, 2)) ? step + 1 : step - 1;
        else
            step = (step + 1 + swt_history_pick(history, count - 1)) % count;
        config[i] = axis->choices[step];
        return;
    }
}

bool swt_population_can_move(const SwtPopulation *population, const SwtParticle *particle)
{
    return particle->best && population->archive->len > 0;
}

void swt_population_place(SwtPopulation *population, size_t index, const SwtChoice *config)
{
    SwtParticle *particle = &population->particles[index];
    size_t width = population->history->width;
    for (size_t i = 0; particle->position && i < width; i++)
        particle->velocity[i] =
            (double)population->axes[i].steps[config[i]] - population->axes[i].steps[particle->position[i]];
    swt_history_copy(population->history, population->positions + index * width, config);
    particle->position = population->positions + index * width;
}

static bool move(SwtPopulation *population, SwtMoveRule *rule, const SwtParticle *particle, SwtChoice *config)
{
    SwtHistory *history = population->history;
    if (!swt_population_can_move(population, particle))
        return false;
    rule(population, particle, config);
    for (int attempt = 0; attempt < MAX_MUTATIONS; attempt++) {
        if (swt_space_repair(history->space, history->random, config) && swt_history_is_new(history, config))
            return true;
        swt_population_mutate(population, true, config);
    }
    return false;
}

bool swt_population_take_turn(SwtPopulation *population, SwtMoveRule *rule, SwtChoice *config, size_t *owner)
{
    *owner = population->turn++ % population->size;
    if (!move(population, rule, &population->particles[*owner], config) &&
        !swt_history_draw_new(population->history, config))
        return false;
    swt_population_place(population, *owner, config);
    return true;
}
