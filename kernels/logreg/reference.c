#include "kernels/logreg/training.h"

void swt_logreg_reference(const SwtLogregTraining *training, double *weights, SwtLogregProgress *history)
{
    const SwtLogregTable *table = &training->table;
    size_t features = table->features;
    g_autofree double *gradient = g_new0(double, features + 1);
    memset(weights, 0, (features + 1) * sizeof *weights);
    for (size_t iteration = 0; iteration < training->iterations; iteration++) {
        double rate =
            training->rate * (training->rate_fades ? 1 - (double)iteration / training->iterations : 1);
        for (size_t begin = 0; begin < training->rows; begin += training->batch_rows) {
            size_t count = MIN(training->batch_rows, training->rows - begin);
            for (const uint32_t *row = training->order + begin; row < training->order + begin + count;
                 row++) {
                const double *values = table->values + *row * features;
                double error = swt_logreg_probability(swt_logreg_log_odds(weights, values, features)) -
                               table->labels[*row];
                for (size_t feature = 0; feature < features; feature++)
                    gradient[feature] += error * values[feature];
                gradient[features] += error;
            }
            for (size_t column = 0; column <= features; column++) {
                weights[column] -= rate / count * gradient[column];
                gradient[column] = 0;
            }
        }
        SwtLogregScore score = swt_logreg_score(weights, table, training->order, training->rows);
        history[iteration] = (SwtLogregProgress){score.log_loss, .mse = score.mse};
    }
}
