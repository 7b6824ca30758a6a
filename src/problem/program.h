/* The text of programs. One program can hold the code of several configurations, which builds faster. */
#pragma once

#include "problem/launch.h"

/* What is built. Every rewrite of the source has been made, so a back end hands both texts on as they are. */
typedef struct {
    const char *source, *options;
    const SwtLaunch *launch; /* borrowed; of the first copy, and NULL for a workload */
} SwtProgramText;

void swt_program_text_clear(SwtProgramText *program);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtProgramText, swt_program_text_clear)

/* Whether copies of the source can stand in one program without changing each other's meaning. Such a program
 * may still fail to compile where each copy alone would not; then build them one by one. */
bool swt_program_can_combine(const SwtProblem *problem);

/* A self-contained source, with includes resolved and #line marks, for launches that have the same `options`.
 * For one launch it is the user's code with nothing renamed. */
char *swt_program_source(const SwtProblem *problem, const SwtLaunch *const *launches, size_t count);

/* That source with its options. All who build a problem take them from here, and so share their builds. */
SwtProgramText swt_program_text(const SwtProblem *problem, const SwtLaunch *const *launches, size_t count);

/* The name of a launch's kernel where its code is copy number `position` in such a source. */
char *swt_program_kernel_name(const SwtLaunch *launch, size_t position);
