#include "predict/learning/posterior.h"

#include <math.h>

#define LEAST_DOUBT 1e-3F
#define CAUTION 0.5F /* in standard deviations, taken off each answer */

/* An answer is linear in the new input's likenesses to the known ones, so a row for each of them holds it
 * all. Only the doubt is not, and is taken for an input of average likeness. */
struct SwtPosterior {
    const SwtProcess *process;
    SwtPanels likenesses; /* of the known results to the candidates */
    SwtPanels whitened;   /* their covariances */
    float variances[SWT_MOST_CANDIDATES];
    float means[SWT_MOST_CANDIDATES]; /* what all inputs share of a score, in the fold that was stored last */
};

/* Turns a panel of likenesses to `configs` into covariances, on an input with these `nearnesses` by place. */
SWT_VECTORISED static void covary(const SwtProcess *process, const uint32_t *configs, const float *nearnesses,
                                  float offset, SwtLanes *restrict panel)
{
    for (size_t row = 0; row < process->count; row++)
        SWT_EACH_LANE(lane)
            panel[row][lane] = offset + swt_process_bond(process->variances, panel[row][lane],
                                                         configs[lane] == process->configs[row],
                                                         nearnesses[process->places[row]]);
    memset(panel + process->count, 0, (process->factor.height - process->count) * sizeof *panel);
}

static void estimate_panel(const SwtProcess *process, SwtEvidence *evidence, size_t column)
{
    float offset = process->variances[SWT_VARIANCE_OFFSET];
    float prior = swt_process_bond(process->variances, 1, true, 1) + offset;
    SwtLanes panel[SWT_MOST_KNOWN], scores = {0}, explained = {0};
    swt_process_compare(process, evidence->configs + column, process->count, panel);
    covary(process, evidence->configs + column, &(float){1}, offset, panel);
    swt_add_product(scores, &(SwtMatrix){process->coefficients, 1, process->count, 0, 1}, *panel, SWT_LANES);
    swt_factor_whiten(process->factor, panel, 0);
    swt_panel_add_squares(explained, panel, process->count, 1 / prior);
    for (size_t lane = 0; lane < swt_least(SWT_LANES, evidence->candidate_count - column); lane++) {
        size_t cell = process->first_input * evidence->candidate_count + column + lane;
        if (evidence->doubts[cell] == 0)
            continue;
        evidence->speeds[cell] = swt_clamp(process->mean + process->deviation * scores[lane], 0, 1);
        evidence->doubts[cell] = swt_clamp(1 - explained[lane], LEAST_DOUBT, 1);
    }
}

void swt_posterior_estimate(SwtProcess *process, SwtEvidence *evidence)
{
    size_t count = evidence->candidate_count;
    for (size_t input = 0; input < evidence->examples->input_count; input++) {
        size_t measured = 0;
        while (measured < count && evidence->doubts[input * count + measured] == 0)
            measured++;
        if (measured < count)
            swt_process_learn(process, input, 1, SWT_MOST_KNOWN);
        for (size_t column = 0; measured < count && column < count; column += SWT_LANES)
            estimate_panel(process, evidence, column);
    }
}

SwtPosterior *swt_posterior_new(SwtProcess *process, SwtScratch *scratch)
{
    size_t inputs = process->predictor->header->input_count, width = process->predictor->width;
    swt_process_learn(process, 0, inputs, SWT_MOST_KNOWN);
    size_t height = process->factor.height;
    SwtPosterior *posterior = swt_scratch_take(scratch, 1, sizeof *posterior);
    if (!posterior || !SWT_TAKE(scratch, posterior->likenesses.cells, width / SWT_LANES * height) ||
        !SWT_TAKE(scratch, posterior->whitened.cells, width / SWT_LANES * height))
        return NULL;
    posterior->process = process;
    posterior->likenesses.height = posterior->whitened.height = height;
    float nearnesses[SWT_FEW_INPUTS] = {0};
    for (size_t one = 0; one < inputs; one++)
        for (size_t other = 0; other < inputs; other++)
            nearnesses[one] += process->input_likenesses[one][other] / (float)inputs;
    for (size_t candidate = 0; candidate < width; candidate++)
        posterior->variances[candidate] = swt_process_bond(process->variances, 1, true, 1);
    for (size_t column = 0; column < width; column += SWT_LANES) {
        const uint32_t *configs = process->evidence->configs + column;
        SwtLanes *likenesses = swt_panel(posterior->likenesses, column),
                 *panel = swt_panel(posterior->whitened, column);
        swt_process_compare(process, configs, process->count, likenesses);
        covary(process, configs, nearnesses, 0, memcpy(panel, likenesses, height * sizeof *panel));
        swt_factor_whiten(process->factor, panel, 0);
        swt_panel_add_squares(posterior->variances + column, panel, height, -1);
    }
    return posterior;
}

/* The results that a fold holds out. Taking away what they explain gives exactly what learning without them
 * would, in a small part of the time. */
typedef struct {
    size_t count, first_row; /* all above that are 0 in `whitened` */
    uint32_t rows[SWT_MOST_KNOWN];
    SwtPanels whitened; /* their unit vectors */
    SwtPanels factor;   /* of those vectors' products */
} Omission;

static bool omit(Omission *omission, const SwtProcess *process, const SwtFold *fold, SwtScratch *scratch)
{
    bool is_kept[SWT_FEW_INPUTS] = {0};
    for (size_t index = 0; index < fold->count; index++)
        is_kept[fold->inputs[index]] = true;
    for (uint32_t row = 0; row < process->count; row++)
        if (!is_kept[process->places[row]])
            omission->rows[omission->count++] = row;
    size_t width = omission->factor.height = swt_padded(omission->count);
    size_t height = omission->whitened.height = process->factor.height;
    omission->first_row = omission->rows[0] / SWT_LANES * (size_t)SWT_LANES;
    if (!SWT_TAKE(scratch, omission->whitened.cells, width / SWT_LANES * height) ||
        !SWT_TAKE(scratch, omission->factor.cells, width / SWT_LANES * width))
        return false;
    for (size_t column = 0; column < width; column += SWT_LANES) {
        SwtLanes *panel = swt_panel(omission->whitened, column),
                 *products = swt_panel(omission->factor, column);
        for (size_t index = column; index < swt_least(column + SWT_LANES, omission->count); index++)
            panel[omission->rows[index]][index - column] = 1;
        swt_factor_whiten(process->factor, panel, omission->first_row);
        for (size_t start = 0; start <= column; start += SWT_LANES)
            swt_panel_product(products + start, swt_panel(omission->whitened, start), panel,
                              omission->first_row, height);
        for (size_t index = omission->count; index < column + SWT_LANES; index++)
            products[index][index - column] = 1;
    }
    swt_factor_decompose(omission->factor);
    return true;
}

static void find_coefficients(const SwtProcess *process, const Omission *omission, float *coefficients)
{
    float surprises[SWT_MOST_KNOWN] = {0}; /* how far the omitted scores lie from what the others expect */
    for (size_t index = 0; index < omission->count; index++)
        surprises[index] = process->coefficients[omission->rows[index]];
    swt_factor_forward(omission->factor, surprises);
    swt_factor_backward(omission->factor, surprises);
    memcpy(coefficients, process->whitened_scores, sizeof process->whitened_scores);
    for (size_t column = 0; column < omission->count; column += SWT_LANES)
        for (size_t row = omission->first_row; row < process->count; row++)
            coefficients[row] -= swt_dot(swt_panel(omission->whitened, column)[row], surprises + column);
    swt_factor_backward(process->factor, coefficients);
    for (size_t index = 0; index < omission->count; index++)
        coefficients[omission->rows[index]] = 0;
}

static void restore_variances(const Omission *omission, SwtLanes *whitened, float *variances)
{
    SwtLanes products[SWT_MOST_KNOWN];
    for (size_t start = 0; start < omission->count; start += SWT_LANES)
        swt_panel_product(products + start, swt_panel(omission->whitened, start), whitened,
                          omission->first_row, omission->whitened.height);
    swt_factor_whiten(omission->factor, products, 0);
    swt_panel_add_squares(variances, products, omission->count, 1);
}

SWT_VECTORISED static void store_panel(SwtPosterior *posterior, const float *coefficients, size_t column,
                                       SwtPredictor *predictor)
{
    const SwtProcess *process = posterior->process;
    const float *variances = process->variances;
    const uint32_t *configs = process->evidence->configs + column;
    SwtLanes *likenesses = swt_panel(posterior->likenesses, column), means = {0};
    for (size_t input = 0, row = 0; input < process->input_count; input++) {
        SwtLanes alike = {0}, same = {0}, effects;
        for (; row < process->count && process->places[row] == input; row++)
            SWT_EACH_LANE(lane) {
                alike[lane] += coefficients[row] * likenesses[row][lane];
                same[lane] += configs[lane] == process->configs[row] ? coefficients[row] : 0;
            }
        SWT_EACH_LANE(lane) {
            means[lane] +=
                variances[SWT_VARIANCE_SHARED] * alike[lane] + variances[SWT_VARIANCE_OWN] * same[lane];
            effects[lane] = process->deviation * (variances[SWT_VARIANCE_VARYING] * alike[lane] +
                                                  variances[SWT_VARIANCE_OWN_VARYING] * same[lane]);
        }
        memcpy(predictor->effects + input * predictor->width + column, effects, sizeof effects);
    }
    memcpy(posterior->means + column, means, sizeof means);
}

bool swt_posterior_store(SwtPosterior *posterior, const SwtFold *fold, SwtPredictor *predictor)
{
    const SwtProcess *process = posterior->process;
    SwtScratch scratch = {0};
    Omission omission = {0};
    float coefficients[SWT_MOST_KNOWN], variances[SWT_MOST_CANDIDATES];
    if (omit(&omission, process, fold, &scratch)) {
        find_coefficients(process, &omission, coefficients);
        memcpy(variances, posterior->variances, sizeof variances);
        for (size_t column = 0; column < predictor->width; column += SWT_LANES) {
            store_panel(posterior, coefficients, column, predictor);
            restore_variances(&omission, swt_panel(posterior->whitened, column), variances + column);
        }
        for (size_t candidate = 0; candidate < predictor->header->candidate_count; candidate++) {
            float score = posterior->means[candidate] - CAUTION * sqrtf(fmaxf(variances[candidate], 0));
            predictor->shared_speeds[candidate] = process->mean + process->deviation * score;
        }
        memcpy(predictor->feature_weights, process->feature_weights,
               swt_coordinate_count(predictor->header) * sizeof(float));
    }
    swt_arena_clear(&scratch.arena);
    return !scratch.failed;
}

void swt_posterior_complete(const SwtPosterior *posterior, const SwtPredictor *predictor, float *speeds)
{
    const SwtProcess *process = posterior->process;
    const SwtEvidence *evidence = process->evidence;
    for (size_t input = 0, row = 0; input < process->input_count; input++) {
        float offset = 0, effects[SWT_MOST_CANDIDATES] = {0};
        for (; row < process->count && process->places[row] == input; row++)
            offset += process->variances[SWT_VARIANCE_OFFSET] * process->coefficients[row];
        for (size_t other = 0; other < process->input_count; other++)
            swt_add_scaled(effects, predictor->effects + other * predictor->width,
                           process->input_likenesses[input][other], predictor->width);
        for (size_t candidate = 0, cell = input * evidence->candidate_count;
             candidate < evidence->candidate_count; candidate++, cell++)
            if (evidence->doubts[cell] > 0)
                speeds[cell] =
                    swt_clamp(process->mean + process->deviation * (posterior->means[candidate] + offset) +
                                  effects[candidate],
                              0, 1);
    }
}
