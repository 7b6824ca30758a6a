/* A configuration's coverage: the inputs like those on which it gave right results. It is a condition in the
 * language of problem files, such as `ProblemSize_0 % 8 == 0 and ProblemSize_0 >= 24`, so the commands, the
 * library and exported headers all evaluate the one rule. Uses libc only. */
#pragma once

#include "predict/lookup/recipe.h"

/* The sizes like these `count`, each of `axes` extents. An extent must be a multiple of all that divides the
 * known ones, no less than the least of them, and a power of two if they all are; and it exceeds another
 * extent only if it did in a known size. Free the text with free(); NULL when memory runs out. */
char *swt_coverage_of_sizes(const double *const *sizes, size_t count, size_t axes);

/* The same for inputs with the recipe's features. Integer scalars are treated like extents, since they may be
 * lengths. `found`, unless NULL, is the coverage of sizes, and replaces what the inputs say of those. */
char *swt_coverage_of_inputs(const SwtRecipe *recipe, const double *const *inputs, size_t count,
                             const char *found);

/* Its variables are the features, of which the first `axes` are the size. NULL when the text is damaged. */
SwtExpression *swt_coverage_parse(const char *text, size_t axes, size_t feature_count);

/* A NULL coverage, which is a workload's, holds everywhere. */
bool swt_coverage_holds(const SwtExpression *coverage, const SwtValue *features);
bool swt_coverage_holds_for_size(const SwtExpression *coverage, const double *size, size_t axes);

static inline uint64_t swt_common_divisor(uint64_t left, uint64_t right)
{
    return right ? swt_common_divisor(right, left % right) : left;
}
