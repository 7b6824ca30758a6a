/* The configurations that may be tried: parameters, and the conditions that they must meet together.
 * A space caches what it learns, so one thread uses it at a time.
 *
 * Parameters that conditions tie together are solved once, into a decision diagram, which answers everything
 * exactly. Where that would take more than 2^23 evaluations they are "tangled", and are searched instead.
 * Limits on searching count evaluations, never time: one that finds nothing stops after 2^27 of them, a
 * second or two, and then counts as having shown that there is nothing. */
#pragma once

#include "base/error.h"
#include "base/parameter.h"

typedef struct SwtSpace SwtSpace;

/* A name that conditions can read beside the parameters, such as ProblemSize. */
typedef struct {
    const char *name;
    SwtValue value;
} SwtConstant;

/* A space without conditions. Copies the parameters, each of which has a value, and the constants. Cheap. */
SwtSpace *swt_space_new(const SwtParameter *parameters, size_t parameter_count, const SwtConstant *constants,
                        size_t constant_count);

/* A space whose valid configurations are exactly the `row_count` distinct ones in `rows`, which are copied.
 */
SwtSpace *swt_space_new_listed(const SwtParameter *parameters, size_t parameter_count, const SwtChoice *rows,
                               size_t row_count);

void swt_space_free(SwtSpace *space);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtSpace, swt_space_free)

/* Adds a condition, before any query. `place` starts every message about it. Fails on bad syntax, an unknown
 * name, or an error such as overflow or a wrong type for values that earlier conditions allow; the space can
 * then only be freed. It tries up to 256 combinations for such errors, and swt_space_check reports those
 * that come up later. A configuration for which it divides by zero is not valid. */
bool swt_space_add_condition(SwtSpace *space, const char *expression, const char *place, GError **error);

/* Declares, once, that a parameter has an effect only where the expression `when` holds. Elsewhere it is
 * inactive, and a condition holds it at the choice `idle`. Is called, and fails, like
 * swt_space_add_condition. */
bool swt_space_add_activity(SwtSpace *space, size_t parameter, const char *when, SwtChoice idle,
                            const char *place, GError **error);

/* The same for what was found and not declared. It adds no condition, so every configuration stays valid, and
 * the parameter counts as inactive only at its idle choice. An expression past the limits is ignored. */
void swt_space_infer_activity(SwtSpace *space, size_t parameter, const char *when, SwtChoice idle);

bool swt_space_is_active(const SwtSpace *space, const SwtChoice *config, size_t parameter);

/* Gives the inactive parameters their idle choices, which changes nothing that runs. */
void swt_space_settle(const SwtSpace *space, SwtChoice *config);

/* Does so for inferred activities too, as far as a valid `config` stays valid. */
void swt_space_simplify(SwtSpace *space, SwtChoice *config);

size_t swt_space_parameter_count(const SwtSpace *space);
const SwtParameter *swt_space_parameters(const SwtSpace *space);

bool swt_space_valid(SwtSpace *space, const SwtChoice *config);

/* The text of the first condition that `config` breaks, or NULL when it is valid. */
const char *swt_space_broken_condition(SwtSpace *space, const SwtChoice *config);

/* Counts are exact below 2^53. */
double swt_space_combinations(const SwtSpace *space);

typedef struct {
    double valid;
    bool exact; /* false: an estimate, because counting would take more than about `seconds` */
} SwtSpaceCount;

SwtSpaceCount swt_space_count(SwtSpace *space, double seconds);

/* Steps through the valid configurations in the order of their choices, the last parameter fastest.
 * Both return false when there is none left. */
bool swt_space_first(SwtSpace *space, SwtChoice *config);
bool swt_space_next(SwtSpace *space, SwtChoice *config);

/* Draws a valid configuration, uniformly unless parameters are tangled and under 1 in 256 of their settings
 * is valid. Such a draw searches briefly and, failing that, repeats a setting found before. The draws depend
 * on `random` and on earlier draws, never on a clock. Returns false when the space has none. */
bool swt_space_sample(SwtSpace *space, GRand *random, SwtChoice *config);

/* Settles `config`, and makes it valid by changing few parameters, by few places in their lists. Returns
 * false when the space has none. */
bool swt_space_repair(SwtSpace *space, GRand *random, SwtChoice *config);

/* Whether there is anything to tune. Fails with SWT_ERROR_INPUT when a condition has raised an error other
 * than division by zero in any query so far, and with SWT_ERROR_NO_ANSWER, naming the conditions at fault,
 * when no valid configuration is found. Call it before a search, and again after it. */
bool swt_space_check(SwtSpace *space, GError **error);
