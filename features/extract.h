/* The features of a problem or workload, on its input and device. */
#pragma once

#include "base/feature_list.h"
#include "db/database.h"
#include "measure/target.h"
#include "problem/program.h"

/* An evaluator that is open for the target, and where the target's features are stored. */
typedef struct {
    const SwtTarget *target;
    SwtEvaluator *evaluator;
    SwtDatabase *database;
    const SwtSubject *subject;
    bool (*work)(void *data, GError **error); /* lets the evaluator work for a moment */
    void *data;
} SwtProber;

/* What a configuration builds: a problem's one program, or those of a workload that it uses. An array of
 * SwtProgramText that frees them and their launches. Fails where a problem's launch cannot be planned. */
GArray *swt_extract_programs(const SwtTarget *target, const SwtChoice *config, GError **error);

/* The configuration that features describe: the default one, or a valid one near it. Free it with g_free. */
SwtChoice *swt_extract_config(const SwtProblem *problem, GError **error);

/* Analyses the programs. Returns their kernels, as swt_analyse does. */
cJSON *swt_extract_kernels(const SwtTarget *target, const GArray *programs, GError **error);

/* Sets the static features to the total of such kernels. */
void swt_extract_static(const cJSON *kernels, SwtFeatures *features);

/* Builds a program, and adds what the driver reports of `kernel`, or of all for NULL. One that does not build
 * adds nothing. */
bool swt_extract_inspect(SwtEvaluator *evaluator, const char *source, const char *options, const char *kernel,
                         SwtFeatures *features, GError **error);

/* Asks the driver, then verifies and times `config` and its nearest smaller and larger work-groups; the
 * static features, where known, give the rate of arithmetic. It must be the evaluator's first work, and
 * stores no trial. Fails with SWT_ERROR_NO_ANSWER when `config` does not work. */
bool swt_extract_dynamic(const SwtProber *prober, const SwtChoice *config, const GArray *programs,
                         SwtFeatures *features, GError **error);

/* Verifies and times `config` alone, and stores no trial. Fails as swt_extract_dynamic does. */
bool swt_extract_time(const SwtProber *prober, const SwtChoice *config, double *time_ms, GError **error);

/* For a T1 problem, as the evaluator's first work: all features of its default configuration that need no
 * launch. Those that the database lacks are extracted and stored. The static ones are analysed afresh, so
 * that no verdict of an older analyser lasts; where that fails, the stored ones stand or they stay unknown.
 */
bool swt_extract_remember(const SwtProber *prober, SwtFeatures *features, GError **error);

/* The same for the static ones alone, which need no build. */
bool swt_extract_remember_static(const SwtProber *prober, SwtFeatures *features, GError **error);
