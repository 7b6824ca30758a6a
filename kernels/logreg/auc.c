#include "kernels/logreg/auc.h"

#include "base/parallel.h"

#include <math.h>

typedef struct {
    const double *weights;
    const SwtLogregTable *table;
    const uint32_t *rows;
    size_t count;
    uint64_t *keys;   /* for each output, then for each row */
    uint64_t *sorted; /* those of one output: the rows of its class, then the others */
    size_t positives;
} Ranking;

static size_t row_at(const Ranking *ranking, size_t index)
{
    return ranking->rows ? ranking->rows[index] : index;
}

/* An integer of the same order. */
static uint64_t key_of(double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return number < 0 ? ~bits : bits | UINT64_C(1) << 63;
}

static void find_keys(SwtSlice slice, void *data)
{
    const Ranking *ranking = data;
    const SwtLogregTable *table = ranking->table;
    size_t outputs = swt_logreg_outputs(table->classes);
    for (size_t index = slice.begin; index < slice.end; index++) {
        const double *values = table->values + row_at(ranking, index) * table->features;
        double scores[SWT_LOGREG_MAX_CLASSES];
        if (outputs == 1) /* probabilities round to 1 where these still differ */
            scores[0] = swt_logreg_log_odds(ranking->weights, values, table->features);
        else
            swt_logreg_predict(ranking->weights, table, values, 0, scores);
        for (size_t output = 0; output < outputs; output++)
            ranking->keys[output * ranking->count + index] = key_of(scores[output]);
    }
}

/* A radix sort, since one by comparisons takes longer than the training. */
static void sort_side(SwtSlice side, void *data)
{
    enum { BITS = 11, DIGITS = 1 << BITS };
    const Ranking *ranking = data;
    size_t count = side.index ? ranking->count - ranking->positives : ranking->positives;
    g_autofree uint64_t *spare = g_new(uint64_t, count);
    uint64_t *from = ranking->sorted + side.index * ranking->positives, *to = spare;
    for (unsigned shift = 0; shift < 64; shift += BITS) { /* an even number of passes */
        uint32_t starts[DIGITS + 1] = {0};
        for (size_t index = 0; index < count; index++)
            starts[(from[index] >> shift) % DIGITS + 1]++;
        for (size_t digit = 0; digit < DIGITS; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t index = 0; index < count; index++)
            to[starts[(from[index] >> shift) % DIGITS]++] = from[index];
        uint64_t *emptied = from;
        from = to;
        to = emptied;
    }
}

static double area_of(Ranking *ranking, const uint64_t *keys, size_t label)
{
    size_t count = ranking->count, positives = 0, first_other = count;
    uint64_t *sorted = ranking->sorted, halves = 0;
    for (size_t index = 0; index < count; index++)
        sorted[ranking->table->labels[row_at(ranking, index)] == label ? positives++ : --first_other] =
            keys[index];
    if (positives == 0 || positives == count)
        return NAN;
    ranking->positives = positives;
    swt_parallel(2, 1, sort_side, ranking);
    for (size_t index = 0, below = positives, up_to = positives; index < positives; index++) {
        while (below < count && sorted[below] < sorted[index])
            below++;
        while (up_to < count && sorted[up_to] <= sorted[index])
            up_to++;
        halves += below + up_to - 2 * positives;
    }
    return halves / (2.0 * positives * (count - positives));
}

double swt_logreg_auc(const double *weights, const SwtLogregTable *table, const uint32_t *rows, size_t count)
{
    size_t outputs = swt_logreg_outputs(table->classes), areas = 0;
    g_autofree uint64_t *keys = g_new(uint64_t, (outputs + 1) * count);
    Ranking ranking = {weights, table, rows, count, keys, .sorted = keys + outputs * count};
    swt_parallel(count, swt_logreg_slice_rows(table), find_keys, &ranking);
    double sum = 0;
    for (size_t output = 0; output < outputs; output++) {
        double area = area_of(&ranking, keys + output * count, outputs == 1 ? 1 : output);
        sum += isnan(area) ? 0 : area;
        areas += !isnan(area);
    }
    return areas ? sum / areas : NAN;
}
