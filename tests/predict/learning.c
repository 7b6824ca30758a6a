/* The predictor on made-up inputs whose best configuration is known. */
#include "predict/learning/predictor.h"
#include "tests/support/command.h"

#include <math.h>

enum { SIDE = 6, CONFIGS = SIDE * SIDE, FEATURES = 4, MOST_INPUTS = 520, TRIES = 200 };

typedef struct {
    double features[MOST_INPUTS][FEATURES], settings[CONFIGS][2];
    uint32_t groups[MOST_INPUTS];
    SwtObservation observations[MOST_INPUTS * CONFIGS];
    SwtExamples examples;
} World;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtPredictor, swt_predictor_free)

/* The first two features decide; the third is noise, and the last is often unknown. */
static void draw_features(GRand *random, double *features)
{
    for (size_t feature = 0; feature < FEATURES; feature++)
        features[feature] = exp2(g_rand_double_range(random, 0, SIDE - 1));
    features[FEATURES - 1] = g_rand_boolean(random) ? NAN : 0;
}

static double time_of(const double *features, size_t config)
{
    size_t row = config / SIDE, column = config % SIDE;
    return 1 + 0.2 * pow(row - log2(features[0]), 2) + 0.2 * pow(column - log2(features[1]), 2);
}

static double speed_of(const double *features, size_t config)
{
    double best = INFINITY;
    for (size_t other = 0; other < CONFIGS; other++)
        best = MIN(best, time_of(features, other));
    return best / time_of(features, config);
}

static World *make_world(GRand *random, size_t inputs, double share)
{
    static const bool is_category[2] = {false, false};
    World *world = g_new0(World, 1);
    size_t count = 0;
    for (uint32_t input = 0; input < inputs; input++) {
        draw_features(random, world->features[input]);
        world->groups[input] = input;
        for (uint32_t config = 0; config < CONFIGS; config++)
            if (config == 0 || g_rand_double(random) < share)
                world->observations[count++] =
                    (SwtObservation){input, config, (input + 1) * time_of(world->features[input], config)};
    }
    for (unsigned config = 0; config < CONFIGS; config++) {
        world->settings[config][0] = 1U << config / SIDE;
        world->settings[config][1] = 1U << config % SIDE;
    }
    world->examples = (SwtExamples){inputs,
                                    FEATURES,
                                    CONFIGS,
                                    2,
                                    count,
                                    world->features[0],
                                    world->groups,
                                    world->settings[0],
                                    is_category,
                                    world->observations,
                                    .default_config = SIZE_MAX};
    return world;
}

static void assert_quality(size_t inputs, double share, double least)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(inputs);
    g_autofree World *world = make_world(random, inputs, share);
    g_autoptr(SwtPredictor) predictor = swt_predictor_train(&world->examples);
    double speed = 0, confidence = 0, features[FEATURES];
    for (int round = 0; round < TRIES; round++) {
        SwtRanking ranking;
        draw_features(random, features);
        g_assert_true(swt_predictor_rank(predictor, features, &ranking));
        speed += speed_of(features, swt_predictor_config(predictor, ranking.guesses[0].candidate)) / TRIES;
        confidence += ranking.guesses[0].confidence / TRIES;
    }
    g_assert_cmpfloat(speed, >, least);
    g_assert_cmpfloat_with_epsilon(confidence, speed, 0.12);
    g_assert_cmpfloat(swt_predictor_quality(predictor)->blend, >,
                      swt_predictor_quality(predictor)->experts[SWT_EXPERT_FIXED]);
}

static void test_quality(void)
{
    assert_quality(240, 1, 0.97);
    assert_quality(240, 0.25, 0.92);
    assert_quality(20, 1, 0.7);
}

/* The best setting follows whether two features agree, which no weighted sum of them tells. */
static void test_softmax_learns_interactions(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree World *world = make_world(random, MOST_INPUTS, 1);
    for (SwtObservation *each = world->observations;
         each < world->observations + world->examples.observation_count; each++) {
        const double *features = world->features[each->input];
        each->time = each->config == (uint32_t)((features[0] > 6) == (features[1] > 6)) ? 1 : 10;
    }
    g_autoptr(SwtPredictor) predictor = swt_predictor_train(&world->examples);
    g_assert_cmpfloat(swt_predictor_quality(predictor)->experts[SWT_EXPERT_SOFTMAX], >, 0.85);
}

/* Twins with random times can be told from each other only by cheating. */
static void test_groups_stay_together(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t inputs = 12; inputs < MOST_INPUTS; inputs *= 3) {
        g_autofree World *world = make_world(random, inputs, 1);
        for (size_t input = 0; input < inputs; input += 2) {
            memcpy(world->features[input + 1], world->features[input], sizeof world->features[0]);
            world->groups[input + 1] = input;
            for (size_t cell = input * CONFIGS; cell < (input + 1) * CONFIGS; cell++)
                world->observations[cell].time = world->observations[cell + CONFIGS].time =
                    g_rand_double_range(random, 1, 10);
        }
        g_autoptr(SwtPredictor) predictor = swt_predictor_train(&world->examples);
        const SwtQuality *quality = swt_predictor_quality(predictor);
        g_assert_cmpfloat(quality->blend, <, 0.5);
        g_assert_false(quality->experts[SWT_EXPERT_PROCESS] >= 0.5);
    }
}

/* Each input tried its own few configurations, and timed them badly. */
static void test_few_noisy_inputs(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    double losses[2] = {0};
    for (int round = 0; round < 20; round++) {
        g_autofree World *world = make_world(random, 6, 0.3);
        static const double usual[FEATURES] = {6, 11};
        for (size_t index = 0; index < world->examples.observation_count; index++)
            world->observations[index].time =
                time_of(usual, world->observations[index].config) * g_rand_double_range(random, 1, 1.6);
        g_autoptr(SwtPredictor) predictor = swt_predictor_train(&world->examples);
        double features[FEATURES];
        draw_features(random, features);
        for (size_t kind = 0; kind < 2; kind++) {
            SwtRanking ranking;
            g_assert_true(swt_predictor_rank(predictor, features, &ranking));
            losses[kind] +=
                1 - speed_of(usual, swt_predictor_config(predictor, ranking.guesses[0].candidate));
            swt_predictor_choose_experts(predictor, 1U << SWT_EXPERT_NEAREST);
        }
    }
    g_assert_cmpfloat(losses[0], <, losses[1] / 2);
}

/* The second configuration wins on the first four sizes. The last size is like those in one way only. */
static void assert_size_counts(const double sizes[9][2])
{
    SwtObservation observations[16];
    for (uint32_t index = 0; index < G_N_ELEMENTS(observations); index++)
        observations[index] = (SwtObservation){index / 2, index % 2, (index < 8) == index % 2 ? 1 : 2};
    for (size_t size_count = 0; size_count <= 2; size_count += 2) {
        g_autoptr(SwtPredictor) predictor = swt_predictor_train(&(SwtExamples){
            8, 2, 2, 1, 16, sizes[0], (uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7}, (double[]){1, 2}, (bool[]){false},
            observations, .default_config = SIZE_MAX, .size_count = size_count});
        SwtRanking ranking;
        g_assert_true(swt_predictor_rank(predictor, sizes[8], &ranking));
        g_assert_cmpuint(ranking.guesses[0].candidate, ==, size_count > 0);
    }
}

static void test_volume_and_alignment(void)
{
    assert_size_counts((double[][2]){{11, 10001},
                                     {13, 9001},
                                     {21, 5001},
                                     {31, 3001},
                                     {101, 101},
                                     {1001, 11},
                                     {301, 31},
                                     {3001, 3},
                                     {3001, 31}});
    assert_size_counts((double[][2]){
        {256, 9}, {512, 9}, {1024, 9}, {8192, 9}, {301, 9}, {1501, 9}, {2001, 9}, {3001, 9}, {2048, 9}});
}

static void test_odd_examples(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    static const double extremes[] = {0, -1, 1e-300, 1e300, -1e300, NAN};
    for (int round = 0; round < 40; round++) {
        g_autofree World *world = make_world(random, 1 + round % 25, g_rand_double(random));
        bool is_barred[CONFIGS] = {[7] = true};
        world->examples.is_barred = is_barred;
        world->examples.feature_count = round % (FEATURES + 1);
        world->examples.size_count = MIN(world->examples.feature_count, (size_t)round % (SWT_MOST_AXES + 1));
        world->features[0][round % FEATURES] = extremes[round % G_N_ELEMENTS(extremes)];
        for (size_t index = 0; index < world->examples.observation_count; index++)
            if (world->observations[index].config == 8)
                world->observations[index].time = INFINITY;
        g_autoptr(SwtPredictor) predictor = swt_predictor_train(&world->examples);
        SwtRanking ranking;
        g_assert_true(swt_predictor_rank(predictor, extremes + round % 3, &ranking) && ranking.count > 0);
        for (const SwtGuess *guess = ranking.guesses; guess < ranking.guesses + ranking.count; guess++) {
            size_t config = swt_predictor_config(predictor, guess->candidate);
            g_assert_true(config != 7 && config != 8 && guess->confidence >= 0 && guess->confidence <= 1);
            g_assert_cmpfloat(guess->score, <=, ranking.guesses[0].score);
        }
    }
}

static void test_storing(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autofree World *world = make_world(random, 30, 0.5);
    world->examples.size_count = 2;
    g_autoptr(SwtPredictor) first = swt_predictor_train(&world->examples),
                            second = swt_predictor_train(&world->examples);
    size_t size = 0;
    const void *bytes = swt_predictor_bytes(first, &size);
    g_assert_cmpmem(bytes, size, swt_predictor_bytes(second, &size), size);
    g_assert_null(swt_predictor_load(bytes, size - 1, 30, FEATURES));
    g_assert_null(swt_predictor_load(bytes, size, 31, FEATURES));
    SwtRanking expected, ranking;
    g_assert_true(swt_predictor_rank(first, world->features[0], &expected));
    for (int damages = 0; damages < 300; damages++) {
        g_autofree guint8 *copy = g_memdup2(bytes, size);
        for (int damage = 0; damage < MIN(damages, 3); damage++)
            copy[g_rand_int_range(random, 0, damages % 2 ? 300 : (int)size)] = g_rand_int(random);
        g_autoptr(SwtPredictor) loaded = swt_predictor_load(copy, size, 30, FEATURES);
        g_assert_true(loaded ? swt_predictor_rank(loaded, world->features[0], &ranking) : damages > 0);
        if (damages == 0)
            g_assert_cmpmem(ranking.guesses, ranking.count * sizeof(SwtGuess), expected.guesses,
                            expected.count * sizeof(SwtGuess));
    }
}

int main(int count, char **words)
{
    test_init(&count, &words);
    g_test_add_func("/learning/quality", test_quality);
    g_test_add_func("/learning/softmax-learns-interactions", test_softmax_learns_interactions);
    g_test_add_func("/learning/groups-stay-together", test_groups_stay_together);
    g_test_add_func("/learning/few-noisy-inputs", test_few_noisy_inputs);
    g_test_add_func("/learning/volume-and-alignment", test_volume_and_alignment);
    g_test_add_func("/learning/odd-examples", test_odd_examples);
    g_test_add_func("/learning/storing", test_storing);
    return g_test_run();
}
