/* What tuned launches teach, in the form that a predictor learns from. */
#pragma once

#include "capture/evidence.h"
#include "capture/forecast/shape.h"
#include "predict/learning/predictor.h"

/* The candidates of the shapes' predictor are the patterns, and then the driver's choice. */
enum { SWT_DRIVERS_CHOICE = SWT_PATTERN_COUNT };

typedef struct {
    size_t first_trait, trait_count;
    GPtrArray *programs; /* their names, by group */
    GArray *traits, *groups, *observations;
} SwtLessons;

SwtLessons swt_lessons_new(size_t first_trait, size_t trait_count);
void swt_lessons_clear(SwtLessons *lessons);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtLessons, swt_lessons_clear)

/* The application that a launch belongs to: its capture's folder, or the name of a training kernel. */
char *swt_launch_program(const SwtEvidence *launch);

/* These add the launch if enough of its shapes, or any of its flags, were tried. `options` holds the flags by
 * candidate, starting with "", and gains those that are new. */
void swt_lessons_add_shapes(SwtLessons *lessons, const SwtEvidence *launch);
void swt_lessons_add_flags(SwtLessons *lessons, const SwtEvidence *launch, GPtrArray *options);

/* NULL without lessons. */
SwtPredictor *swt_lessons_learn_shapes(const SwtLessons *lessons);
SwtPredictor *swt_lessons_learn_flags(const SwtLessons *lessons, size_t option_count);
