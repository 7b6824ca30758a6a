/* A workload's declarations, evaluated for one input and device: its space, its defaults and its programs. */
#pragma once

#include "base/device.h"
#include "problem/space/space.h"
#include "swarmtune/workload_declaration.h"

#define SWT_FEATURE_NAME_SIZE 64

typedef struct {
    char name[SWT_FEATURE_NAME_SIZE];
    double value;
} SwtInputFeature;

/* A workload's identity travels with its features, as a name of this mark and a digest. It is no constant. */
#define SWT_IDENTITY_MARK '='

typedef struct SwtPlan SwtPlan;

/* `features` is an array of SwtInputFeature. Each of `flags`, a NULL-terminated list or NULL, becomes a
 * parameter PROGRAM_FLAG for each program. */
SwtPlan *swt_plan_new(const SwtWorkload *workload, const GArray *features, const SwtDeviceInfo *device,
                      const SwtDeviceFlag *const *flags, GError **error);
void swt_plan_free(SwtPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtPlan, swt_plan_free)

SwtSpace *swt_plan_space(const SwtPlan *plan);
const SwtChoice *swt_plan_default(const SwtPlan *plan);

/* The value of a parameter or a constant; NULL for an unknown name. */
const SwtValue *swt_plan_value(const SwtPlan *plan, const SwtChoice *config, const char *name);

/* NULL past the last. */
const char *swt_plan_constant_name(const SwtPlan *plan, size_t index);
const SwtWorkload *swt_plan_workload(const SwtPlan *plan);

size_t swt_plan_program_count(const SwtPlan *plan);
bool swt_plan_uses_program(const SwtPlan *plan, const SwtChoice *config, size_t program);

/* A program's text, with its macros in front, and its build options. */
char *swt_plan_source(const SwtPlan *plan, const SwtChoice *config, size_t program);
char *swt_plan_options(const SwtPlan *plan, const SwtChoice *config, size_t program);
