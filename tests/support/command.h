/* Runs the swarmtune program as a user does, in a scratch folder that holds its database. */
#pragma once

#include "base/json.h"

/* Calls g_test_init. Every test then starts in an empty working directory, with $SWARMTUNE_DB inside it. */
void test_init(int *count, char ***words);

/* Adds a test that runs in its own scratch folder. */
void test_add(const char *path, void (*test)(void));

/* Writes a file into the scratch folder, creating its folders. */
void test_write(const char *path, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The absolute path of a file of the source tree. The text lasts until the test ends. */
const char *test_source_path(const char *path);

/* The words that start the program with these shell-quoted arguments. */
GStrv test_command_line(const char *arguments);

typedef struct {
    int status;
    char *output;
    char *messages; /* standard error */
    cJSON *json;    /* standard output, when the arguments hold --json */
} TestResult;

/* Runs the program with shell-quoted arguments and asserts its exit status. The result lasts until the test
 * ends. */
const TestResult *test_run(int expected_status, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for any program, which is looked for on the path. It takes over the words. */
const TestResult *test_run_words(int expected_status, GStrv words);

/* The item at a dotted path such as "trials.2.status"; asserts that it exists and has the type. */
const cJSON *test_item(const cJSON *json, const char *path);
double test_number(const cJSON *json, const char *path);
const char *test_text(const cJSON *json, const char *path);

void test_assert_contains(const char *text, const char *part);
