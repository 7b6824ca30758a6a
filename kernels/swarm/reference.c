#include "kernels/swarm/reference.h"

#include <glib.h>
#include <math.h>

typedef struct {
    const SwtSwarmReference *reference;
    const SwtSwarmTask *task;
    uint32_t generation, index;
    const double *leader;
    SwtSwarmParticle *particle;
} Turn;

void swt_philox(uint32_t words[4], uint64_t key)
{
    uint32_t a = words[0], b = words[1], c = words[2], d = words[3];
    for (uint32_t round = 0; round < 10; round++) {
        uint64_t first = a * UINT64_C(0xD2511F53), second = c * UINT64_C(0xCD9E8D57);
        a = (second >> 32) ^ b ^ (key + round * 0x9E3779B9U);
        b = second;
        c = (first >> 32) ^ d ^ ((key >> 32) + round * 0xBB67AE85U);
        d = first;
    }
    words[0] = a, words[1] = b, words[2] = c, words[3] = d;
}

double swt_swarm_value(const SwtSwarmReference *reference, const double *x)
{
    const SwtSwarmTask *task = reference->task;
    double value =
        task->function ? task->function->value(x, task->dimensions) : reference->probe(reference, x, NULL);
    return isfinite(value) ? value : INFINITY;
}

size_t swt_swarm_slope(const SwtSwarmReference *reference, const double *x, double *slope)
{
    const SwtSwarmTask *task = reference->task;
    if (task->function)
        task->function->gradient(x, task->dimensions, slope);
    else
        reference->probe(reference, x, slope);
    return task->has_gradient ? 1 : 2 * task->dimensions;
}

static double evaluate(const Turn *turn, const double *x)
{
    turn->particle->evaluations++;
    return swt_swarm_value(turn->reference, x);
}

static void copy_point(const SwtSwarmTask *task, double *target, const double *source)
{
    memcpy(target, source, task->dimensions * sizeof *target);
}

/* SSO's move. One counter serves four variables that are 16 apart. */
static void draw_position(const Turn *turn, const uint32_t thresholds[3])
{
    const SwtSwarmTask *task = turn->task;
    SwtSwarmParticle *particle = turn->particle;
    uint32_t words[16][4];
    for (size_t i = 0; i < task->dimensions; i++) {
        uint32_t *lane = words[i % 16];
        if (i % 64 < 16) {
            lane[0] = i / 64 * 16 + i % 16, lane[1] = turn->index, lane[2] = turn->generation, lane[3] = 0;
            swt_philox(lane, task->seed);
        }
        uint32_t draw = lane[i % 64 / 16] >> 1;
        if (draw >= thresholds[2])
            particle->position[i] = task->lower[i] + (draw - thresholds[2]) / (0x1p31 - thresholds[2]) *
                                                         (task->upper[i] - task->lower[i]);
        else
            particle->position[i] =
                (const double *[]){turn->leader, particle->best,
                                   particle->position}[(draw >= thresholds[0]) + (draw >= thresholds[1])][i];
    }
    particle->value = evaluate(turn, particle->position);
}

/* Four numbers between 0 and 1. */
static void draw_shares(const Turn *turn, uint32_t draw, double shares[4])
{
    uint32_t words[4] = {draw, turn->index, turn->generation, 1};
    swt_philox(words, turn->task->seed);
    for (size_t word = 0; word < 4; word++)
        shares[word] = ((words[word] >> 9) + 0.5) * 0x1p-23;
}

/* Sets `downhill` to a step of length 1 against the slope, with lengths in units of each variable's range. */
static void find_direction(const Turn *turn, double *downhill)
{
    const SwtSwarmTask *task = turn->task;
    turn->particle->evaluations += swt_swarm_slope(turn->reference, turn->particle->position, downhill);
    double squares = 0;
    for (size_t i = 0; i < task->dimensions; i++) {
        downhill[i] *= task->upper[i] - task->lower[i];
        squares += downhill[i] * downhill[i];
    }
    for (size_t i = 0; i < task->dimensions; i++)
        downhill[i] = squares > 0 && isfinite(squares)
                          ? downhill[i] * (task->lower[i] - task->upper[i]) / sqrt(squares)
                          : 0;
}

static double distance_to_leader(const Turn *turn)
{
    const SwtSwarmTask *task = turn->task;
    double squares = 0;
    for (size_t i = 0; i < task->dimensions; i++)
        if (task->upper[i] > task->lower[i])
            squares +=
                pow((turn->leader[i] - turn->particle->position[i]) / (task->upper[i] - task->lower[i]), 2);
    return sqrt(squares);
}

/* Tries the point `length` down from `start` and a share `onward` of the way to the leader, and moves the
 * particle there if it is better. */
static bool try_point(const Turn *turn, const double *start, const double *downhill, double length,
                      double onward, double *trial)
{
    const SwtSwarmTask *task = turn->task;
    for (size_t i = 0; i < task->dimensions; i++) {
        double x = start[i] + onward * (turn->leader[i] - start[i]) + length * downhill[i];
        trial[i] = CLAMP(x, task->lower[i], task->upper[i]);
    }
    double value = evaluate(turn, trial);
    if (value >= turn->particle->value)
        return false;
    turn->particle->value = value;
    copy_point(task, turn->particle->position, trial);
    return true;
}

static void descend_and_search(const Turn *turn)
{
    SwtSwarmParticle *particle = turn->particle;
    size_t dimensions = turn->task->dimensions;
    g_autofree double *start = g_new(double, 3 * dimensions);
    double *downhill = start + dimensions, *trial = downhill + dimensions, before = particle->value;
    copy_point(turn->task, start, particle->position);
    find_direction(turn, downhill);
    if (try_point(turn, start, downhill, particle->step, 0, trial)) {
        particle->step = MIN(particle->step * 1.2, 1);
    } else {
        particle->step /= 2;
        double shares[4], distance = distance_to_leader(turn),
                          reach = distance > 0 ? distance : SWT_SWARM_FIRST_STEP;
        draw_shares(turn, 0, shares);
        for (int point = 0; point < SWT_SWARM_SEARCH_POINTS; point++)
            try_point(turn, start, downhill, ldexp(shares[0] * reach, -2 * point),
                      ldexp(1 - shares[0], -2 * point), trial);
    }
    particle->stalls = particle->value < before ? 0 : particle->stalls + 1;
}

static void mutate(const Turn *turn)
{
    const SwtSwarmTask *task = turn->task;
    double *position = turn->particle->position, shares[4] = {[3] = 1};
    copy_point(task, position, turn->particle->best);
    for (uint32_t draw = 1; shares[3] >= 0.5; draw++) {
        draw_shares(turn, draw, shares);
        size_t i = shares[0] * task->dimensions;
        double range = task->upper[i] - task->lower[i];
        double noise = sqrt(-2 * log(shares[1])) * cos(2 * G_PI * shares[2]);
        double x = (int)(shares[3] * 4) % 2 ? task->lower[i] + shares[1] * range
                                            : position[i] + SWT_SWARM_NOISE * noise * range;
        position[i] = CLAMP(x, task->lower[i], task->upper[i]);
    }
    turn->particle->value = evaluate(turn, position);
}

void swt_swarm_advance(const SwtSwarmReference *reference, uint32_t generation, uint32_t index,
                       const double *leader, SwtSwarmParticle *particle)
{
    const SwtSwarmTask *task = reference->task;
    Turn turn = {reference, task, generation, index, leader, particle};
    bool restarts = generation == 0;
    if (restarts) {
        draw_position(&turn, (const uint32_t[3]){0});
    } else if (task->method == SWT_SWARM_GSOA) {
        descend_and_search(&turn);
        restarts = particle->stalls >= SWT_SWARM_STALL_LIMIT;
        if (restarts)
            mutate(&turn);
    } else {
        draw_position(&turn, task->thresholds);
    }
    if (restarts) {
        particle->step = SWT_SWARM_FIRST_STEP;
        particle->stalls = 0;
    }
    if (generation == 0 || particle->value < particle->best_value) {
        particle->best_value = particle->value;
        copy_point(task, particle->best, particle->position);
    }
}

static void lead(const SwtSwarmTask *task, SwtSwarmResult *result, const SwtSwarmParticle *particle)
{
    result->value = particle->best_value;
    copy_point(task, result->position, particle->best);
}

bool swt_swarm_minimise(const SwtSwarmReference *reference, SwtSwarmResult *result)
{
    const SwtSwarmTask *task = reference->task;
    g_autofree double *rows = g_try_new(double, 2 * task->particles * task->dimensions);
    if (!rows)
        return false;
    g_autofree SwtSwarmParticle *particles = g_new(SwtSwarmParticle, task->particles);
    for (size_t index = 0; index < task->particles; index++)
        particles[index] = (SwtSwarmParticle){.position = rows + 2 * index * task->dimensions,
                                              .best = rows + (2 * index + 1) * task->dimensions};
    for (size_t generation = 0; generation <= task->generations; generation++) {
        const SwtSwarmParticle *leader = particles;
        result->evaluations = 0;
        for (SwtSwarmParticle *particle = particles; particle < particles + task->particles; particle++) {
            swt_swarm_advance(reference, generation, particle - particles, result->position, particle);
            leader = particle->best_value < leader->best_value ? particle : leader;
            if (task->method == SWT_SWARM_SSO && generation > 0 && particle->best_value < result->value)
                lead(task, result, particle);
            result->evaluations += particle->evaluations;
        }
        lead(task, result, leader);
    }
    return true;
}
