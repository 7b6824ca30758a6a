/* Running the tests' application. */
#pragma once

#include "tests/support/command.h"

/* As test_init. The drivers' cache then lies in the build tree, and swarmtune's in each test's folder. */
void layer_test_init(int *count, char ***words);

bool layer_has_analyser(void);

/* The application's path, quoted for a shell. */
const char *layer_application(void);

/* What the application prints without the layer. The text lasts until the test ends. */
const char *layer_plain_output(const char *arguments);

/* Captures the application into "work", asserts that it prints what it does alone, and returns the index. */
const cJSON *layer_capture(const char *options, const char *arguments);

/* These last until the test ends. */
const cJSON *layer_json(const char *path);
const cJSON *layer_kernel(const cJSON *index, const char *name);
const char *layer_problem_path(const cJSON *index, const char *name);

/* The KernelSpecification of the kernel's first problem. */
const cJSON *layer_problem(const cJSON *index, const char *name);
