/* Full-batch descent as a straightforward serial loop, for logreg.py. The bias is the last weight. */
#include <math.h>
#include <stdlib.h>

void descend(const float *x, const float *y, int rows, int features, int iterations, float rate,
             float *weights);

void descend(const float *x, const float *y, int rows, int features, int iterations, float rate,
             float *weights)
{
    for (int iteration = 0; iteration < iterations; iteration++) {
        float *gradient = calloc(features + 1, sizeof *gradient);
        for (int row = 0; row < rows; row++) {
            const float *values = x + (size_t)row * features;
            float score = weights[features];
            for (int feature = 0; feature < features; feature++)
                score += weights[feature] * values[feature];
            float error = 1 / (1 + expf(-score)) - y[row];
            for (int feature = 0; feature < features; feature++)
                gradient[feature] += error * values[feature];
            gradient[features] += error;
        }
        for (int feature = 0; feature <= features; feature++)
            weights[feature] -= rate / rows * gradient[feature];
        free(gradient);
    }
}
