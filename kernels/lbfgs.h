/* The memory of L-BFGS, which turns a gradient into a direction. Each user searches along it in its own way.
 */
#pragma once

#include <glib.h>

enum { SWT_LBFGS_MOST_PAIRS = 40 };

typedef struct {
    size_t size, capacity;   /* of a vector, and in pairs */
    size_t age;              /* the pairs so far; set it to 0 to forget them */
    double *steps, *changes; /* of the position and of the gradient */
    double products[SWT_LBFGS_MOST_PAIRS];
} SwtLbfgs;

SwtLbfgs swt_lbfgs_new(size_t size, size_t capacity);
void swt_lbfgs_clear(SwtLbfgs *memory);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtLbfgs, swt_lbfgs_clear)

double swt_vector_dot(size_t size, const double *left, const double *right);

/* sum = left + factor * right */
void swt_vector_add(size_t size, double *sum, const double *left, double factor, const double *right);

/* The product of a step and its change of the gradient must be above 0. */
void swt_lbfgs_remember(SwtLbfgs *memory, const double *step, const double *change);

/* `solve` multiplies a vector by a first guess at the inverse of the second derivatives. */
void swt_lbfgs_direction(const SwtLbfgs *memory, const double *gradient,
                         void (*solve)(const void *data, double *vector), const void *data,
                         double *direction);
