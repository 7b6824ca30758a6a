/* For tests of features and of init. */
#pragma once

#include "tests/support/command.h"

/* Skips the test, and returns false, where swarmtune was built without LLVM. */
bool need_analyser(void);

/* Writes k.cl, and returns the answer of `features k.cl`. */
const cJSON *analyse(const char *source, const char *options);

/* A static feature of one of an answer's kernels. */
double kernel_feature(const cJSON *answer, unsigned kernel, const char *name);

/* Runs a copy of swarmtune that has no analyser beside it, and asserts its exit status. Returns its standard
 * error and sets `json`. */
char *run_without_analyser(int expected_status, const char *arguments, cJSON **json);
