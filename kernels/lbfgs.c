#include "kernels/lbfgs.h"

SwtLbfgs swt_lbfgs_new(size_t size, size_t capacity)
{
    return (SwtLbfgs){size, capacity, .steps = g_malloc_n(capacity, size * sizeof(double)),
                      .changes = g_malloc_n(capacity, size * sizeof(double))};
}

void swt_lbfgs_clear(SwtLbfgs *memory)
{
    g_free(memory->steps);
    g_free(memory->changes);
}

double swt_vector_dot(size_t size, const double *left, const double *right)
{
    double sum = 0;
    for (size_t index = 0; index < size; index++)
        sum += left[index] * right[index];
    return sum;
}

void swt_vector_add(size_t size, double *sum, const double *left, double factor, const double *right)
{
    for (size_t index = 0; index < size; index++)
        sum[index] = left[index] + factor * right[index];
}

void swt_lbfgs_remember(SwtLbfgs *memory, const double *step, const double *change)
{
    size_t size = memory->size, pair = memory->age++ % memory->capacity;
    memcpy(memory->steps + pair * size, step, size * sizeof *step);
    memcpy(memory->changes + pair * size, change, size * sizeof *change);
    memory->products[pair] = swt_vector_dot(size, step, change);
}

void swt_lbfgs_direction(const SwtLbfgs *memory, const double *gradient,
                         void (*solve)(const void *data, double *vector), const void *data, double *direction)
{
    size_t size = memory->size, oldest = memory->age - MIN(memory->age, memory->capacity);
    double factors[SWT_LBFGS_MOST_PAIRS] = {0};
    for (size_t index = 0; index < size; index++)
        direction[index] = -gradient[index];
    for (size_t age = memory->age; age-- > oldest;) {
        size_t pair = age % memory->capacity;
        factors[pair] = swt_vector_dot(size, memory->steps + pair * size, direction) / memory->products[pair];
        swt_vector_add(size, direction, direction, -factors[pair], memory->changes + pair * size);
    }
    solve(data, direction);
    for (size_t age = oldest; age < memory->age; age++) {
        size_t pair = age % memory->capacity;
        double part = swt_vector_dot(size, memory->changes + pair * size, direction) / memory->products[pair];
        swt_vector_add(size, direction, direction, factors[pair] - part, memory->steps + pair * size);
    }
}
