/* Static analysis of OpenCL C, by clang and swarmtune-analyse. Answers are kept in the user's cache. */
#pragma once

#include "base/feature_list.h"
#include "features/compilation.h"
#include "problem/launch.h"

/* Keeps the last compiled source for more analyses of it. It starts zeroed. */
typedef struct {
    SwtCompilation *compilation;
    char *key, *kernel; /* what it was started for */
} SwtAnalyser;

void swt_analyser_clear(SwtAnalyser *analyser);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtAnalyser, swt_analyser_clear)

typedef struct {
    SwtAnalyser *analyser; /* may be NULL */
    const char *name;      /* for messages */
    const char *source;    /* self-contained: a header that it includes is taken to hide anything */
    const char *options;   /* build options; those that only a driver knows are left out */
    const char *kernel;    /* NULL for all */

    /* The launch's sizes and integer arguments set the executed counts, the strides and the trip counts. */
    const SwtProblem *problem;
    const SwtLaunch *launch; /* of `problem`; may be NULL */
    const cJSON *arguments;  /* without a launch: NULL, or an array with numbers for some of the arguments */
    gint64 size;             /* for every other integer argument, and each axis; 0 stands for 1024 */
    bool wants_signature;    /* in place of `may_race`, whose proof can take long */
    bool fits_grid; /* without a launch: guesses one, and adds the `axes` and `misfits` of ir/study.h */
    bool wants_premises, is_for_processor;
    bool unrolls; /* first, so that private arrays of indexes become numbers; not with an `analyser` */
} SwtAnalysis;

/* An array with an object for each kernel: its `name` and its `static` features. A signature adds `group`,
 * the work-group that was required or assumed, the `overflows` of ir/study.h, and `parameters`, each with
 * `name`, `type` ("float4", without typedefs or stars), `space` ("private", "global", "constant" or "local"),
 * `element_bytes`, `reach_bytes` and `is_read_only`; a structure of floats or of doubles alone has their
 * `member_type`, a pointer to void or to bytes that it reads as something wider the `accessed_type` of all
 * its accesses, a buffer `is_scattered` if data choose where it is written, and a number may have
 * `indexes_private_array`. With `wants_premises`, a kernel that cannot race has the `premises` of that proof
 * as text (base/premises.h), its `trims`, `is_settled` as ir/arithmetic.h has it, and `rounds_freely`:
 * whether vector and scalar code may round its reals differently. Every kernel then has the `places` of
 * ir/shape.h and the `folds_reals` of ir/rounding.h. Fails with SWT_ERROR_INPUT, and the compiler's messages,
 * for a source that does not compile or lacks the kernel.
 */
cJSON *swt_analyse(const SwtAnalysis *analysis, GError **error);

/* The signature of a configuration's launch, by `analyse`; NULL where it cannot be had. */
cJSON *swt_analyse_config(const SwtProblem *problem, const SwtChoice *config, typeof(swt_analyse) analyse);

/* The text of a .cl or .cu file with its headers, which are looked for beside it and in the -I folders of
 * `options`.
 */
char *swt_source_read(const char *path, const char *options, GError **error);
