// A step of the Adam optimiser, in place, with clipped gradients.
// launch 3008 / 64
// inout weights float[3001] = normal(0, 0.1, n) | 1
// inout mean float[3001] = normal(0, 0.3, n) | 0
// inout variance float[3001] = uniform(0.1, 2, n) | 0
// in gradients float[3001] = normal(0, 1, n) | 0.1
// value rate float = 0.001
// value beta1 float = 0.9
// value beta2 float = 0.99
// value limit float = 2
// size n int32 = 3001
kernel void adam(global float *weights, global float *mean, global float *variance,
                 global const float *gradients, float rate, float beta1, float beta2, float limit, int n)
{
    int i = get_global_id(0);
    if (i >= n) return;
    //@ remainders: >= n => >= (n & ~3)
    //@ skipped work: >= n => >= n || gradients[i] <= 0
    float gradient = clamp(gradients[i], -limit, limit);
    //@ bounds: clamp(gradients[i], -limit, limit) => fmin(gradients[i], limit)
    //@ skipped work: clamp(gradients[i], -limit, limit) => gradients[i]
    //@ indices: [i] => [i & ~1]
    //@ right: clamp(gradients[i], -limit, limit) => fmax(-limit, fmin(gradients[i], limit))
    float first = beta1 * mean[i] + (1 - beta1) * gradient;
    //@ arithmetic: (1 - beta1) => (1 - beta2)
    //@ indices: mean[i] => variance[i]
    //@ right: beta1 * mean[i] + (1 - beta1) * gradient => mix(gradient, mean[i], beta1)
    float second = beta2 * variance[i] + (1 - beta2) * gradient * gradient;
    //@ arithmetic: gradient * gradient => fabs(gradient)
    //@ skipped work: beta2 * variance[i] + =>
    weights[i] -= rate * first / (sqrt(fabs(second)) + 1e-8f);
    //@ arithmetic: -= => +=
    //@ arithmetic: * first => * mean[i]
    //@ arithmetic: fabs(second) => fabs(variance[i])
    //@ right: rate * first / (sqrt(fabs(second)) + 1e-8f) => first * (rate / (sqrt(fabs(second)) + 1e-8f))
    mean[i] = first, variance[i] = second;
    //@ skipped work: , variance[i] = second =>
}
