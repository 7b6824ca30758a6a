#include "kernels/swarm/functions.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

static double square(double x)
{
    return x * x;
}

static double sphere(const double *x, size_t dimensions)
{
    double sum = 0;
    for (size_t i = 0; i < dimensions; i++)
        sum += square(x[i]);
    return sum;
}

static void sphere_gradient(const double *x, size_t dimensions, double *slope)
{
    for (size_t i = 0; i < dimensions; i++)
        slope[i] = 2 * x[i];
}

static double ellipsoid(const double *x, size_t dimensions)
{
    double sum = 0;
    for (size_t i = 0; i < dimensions; i++)
        sum += (i + 1) * square(x[i]);
    return sum;
}

static void ellipsoid_gradient(const double *x, size_t dimensions, double *slope)
{
    for (size_t i = 0; i < dimensions; i++)
        slope[i] = 2 * (i + 1) * x[i];
}

/* The sum of 1 - cos(2 pi x), in a form that keeps its digits near whole numbers. */
static double ripples(const double *x, size_t dimensions)
{
    double sum = 0;
    for (size_t i = 0; i < dimensions; i++)
        sum += 2 * square(sin(G_PI * x[i]));
    return sum;
}

static double rastrigin(const double *x, size_t dimensions)
{
    return sphere(x, dimensions) + 10 * ripples(x, dimensions);
}

static void rastrigin_gradient(const double *x, size_t dimensions, double *slope)
{
    for (size_t i = 0; i < dimensions; i++)
        slope[i] = 2 * x[i] + 20 * G_PI * sin(2 * G_PI * x[i]);
}

static double ackley(const double *x, size_t dimensions)
{
    return -20 * expm1(-0.2 * sqrt(sphere(x, dimensions) / dimensions)) -
           G_E * expm1(-ripples(x, dimensions) / dimensions);
}

static void ackley_gradient(const double *x, size_t dimensions, double *slope)
{
    double radius = sqrt(sphere(x, dimensions) / dimensions);
    double radial = radius > 0 ? 4 * exp(-0.2 * radius) / radius : 0;
    double wavy = 2 * G_PI * exp(1 - ripples(x, dimensions) / dimensions);
    for (size_t i = 0; i < dimensions; i++)
        slope[i] = (radial * x[i] + wavy * sin(2 * G_PI * x[i])) / dimensions;
}

static double cosine_product(const double *x, size_t dimensions)
{
    double product = 1;
    for (size_t i = 0; i < dimensions; i++)
        product *= cos(x[i] / sqrt(i + 1));
    return product;
}

static double griewank(const double *x, size_t dimensions)
{
    return 1 - cosine_product(x, dimensions) + sphere(x, dimensions) / 4000;
}

static void griewank_gradient(const double *x, size_t dimensions, double *slope)
{
    double product = cosine_product(x, dimensions);
    for (size_t i = 0; i < dimensions; i++)
        slope[i] = x[i] / 2000 + product * tan(x[i] / sqrt(i + 1)) / sqrt(i + 1);
}

static double schwefel_2_26(const double *x, size_t dimensions)
{
    double sum = 0;
    for (size_t i = 0; i < dimensions; i++)
        sum += 418.9828872724338 - x[i] * sin(sqrt(fabs(x[i])));
    return sum;
}

static void schwefel_2_26_gradient(const double *x, size_t dimensions, double *slope)
{
    for (size_t i = 0; i < dimensions; i++) {
        double root = sqrt(fabs(x[i]));
        slope[i] = -sin(root) - root / 2 * cos(root);
    }
}

static double schwefel_1_2(const double *x, size_t dimensions)
{
    double prefix = 0, sum = 0;
    for (size_t i = 0; i < dimensions; i++)
        sum += square(prefix += x[i]);
    return sum;
}

static void schwefel_1_2_gradient(const double *x, size_t dimensions, double *slope)
{
    double prefix = 0, suffix = 0;
    for (size_t i = 0; i < dimensions; i++)
        slope[i] = prefix += x[i];
    for (size_t i = dimensions; i-- > 0;)
        slope[i] = suffix += 2 * slope[i];
}

static double rosenbrock(const double *x, size_t dimensions)
{
    double sum = 0;
    for (size_t i = 0; i + 1 < dimensions; i++)
        sum += 100 * square(x[i + 1] - square(x[i])) + square(1 - x[i]);
    return sum;
}

static void rosenbrock_gradient(const double *x, size_t dimensions, double *slope)
{
    slope[0] = 0;
    for (size_t i = 0; i + 1 < dimensions; i++) {
        double valley = x[i + 1] - square(x[i]);
        slope[i] += -400 * x[i] * valley - 2 * (1 - x[i]);
        slope[i + 1] = 200 * valley;
    }
}

static double powell(const double *x, size_t dimensions)
{
    double sum = 0;
    for (const double *end = x + dimensions / 4 * 4; x < end; x += 4)
        sum += square(x[0] + 10 * x[1]) + 5 * square(x[2] - x[3]) + square(square(x[1] - 2 * x[2])) +
               10 * square(square(x[0] - x[3]));
    return sum;
}

static void powell_gradient(const double *x, size_t dimensions, double *slope)
{
    memset(slope, 0, dimensions * sizeof *slope);
    for (const double *end = x + dimensions / 4 * 4; x < end; x += 4, slope += 4) {
        double inner = pow(x[1] - 2 * x[2], 3), outer = pow(x[0] - x[3], 3);
        slope[0] = 2 * (x[0] + 10 * x[1]) + 40 * outer;
        slope[1] = 20 * (x[0] + 10 * x[1]) + 4 * inner;
        slope[2] = 10 * (x[2] - x[3]) - 8 * inner;
        slope[3] = -10 * (x[2] - x[3]) - 40 * outer;
    }
}

const SwtSwarmFunction swt_swarm_functions[] = {
    {"sphere", -5.12, 5.12, 1, sphere, sphere_gradient},
    {"hyper-ellipsoid|ellipsoid", -5.12, 5.12, 1, ellipsoid, ellipsoid_gradient},
    {"rastrigin", -5.12, 5.12, 1, rastrigin, rastrigin_gradient},
    {"ackley", -32.768, 32.768, 1, ackley, ackley_gradient},
    {"griewank", -600, 600, 1, griewank, griewank_gradient},
    {"schwefel-2.26", -500, 500, 1, schwefel_2_26, schwefel_2_26_gradient},
    {"schwefel-1.2", -65.536, 65.536, 1, schwefel_1_2, schwefel_1_2_gradient},
    {"rosenbrock", -2.048, 2.048, 2, rosenbrock, rosenbrock_gradient},
    {"powell", -4, 5, 4, powell, powell_gradient},
};

static const char *skip_punctuation(const char *text)
{
    return text + strspn(text, "-_. ");
}

static bool same_name(const char *left, const char *right)
{
    for (;; left++, right++) {
        left = skip_punctuation(left), right = skip_punctuation(right);
        if (!*left || g_ascii_tolower(*left) != g_ascii_tolower(*right))
            return !*left && !*right;
    }
}

const SwtSwarmFunction *swt_swarm_function_named(const char *name)
{
    for (size_t number = 0; number < SWT_SWARM_FUNCTION_COUNT; number++) {
        g_auto(GStrv) names = g_strsplit(swt_swarm_functions[number].names, "|", -1);
        for (char **known = names; *known; known++)
            if (same_name(*known, name))
                return &swt_swarm_functions[number];
    }
    return NULL;
}
