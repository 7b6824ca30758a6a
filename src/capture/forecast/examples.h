/* Tuned launches, in the form that a predictor learns from. */
#pragma once

#include "capture/forecast/shape.h"
#include "capture/stored_launches.h"
#include "predict/learning/predictor.h"

/* The candidates of the shapes' predictor are the patterns, and then the driver's choice. */
enum { SWT_DRIVERS_CHOICE = SWT_PATTERN_COUNT };

typedef struct {
    size_t first_trait, trait_count;
    GPtrArray *programs; /* their names, by group */
    GArray *traits, *groups, *observations;
} SwtLaunchExamples;

SwtLaunchExamples swt_launch_examples_new(size_t first_trait, size_t trait_count);
void swt_launch_examples_clear(SwtLaunchExamples *known);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtLaunchExamples, swt_launch_examples_clear)

/* The application that a launch belongs to: its capture's folder, or the name of a training kernel. */
char *swt_launch_program(const SwtStoredLaunch *launch);

/* These add the launch if enough of its shapes, or any of its flags, were tried. `options` holds the flags by
 * candidate, starting with "", and gains those that are new. */
void swt_launch_examples_add_shapes(SwtLaunchExamples *known, const SwtStoredLaunch *launch);
void swt_launch_examples_add_flags(SwtLaunchExamples *known, const SwtStoredLaunch *launch,
                                   GPtrArray *options);

/* NULL without examples. */
SwtPredictor *swt_launch_examples_learn_shapes(const SwtLaunchExamples *known);
SwtPredictor *swt_launch_examples_learn_flags(const SwtLaunchExamples *known, size_t option_count);
