/* Fills the test's database as a tuning run does. */
#pragma once

#include "db/database.h"
#include "tests/support/command.h"

#include <math.h>

#define FAILS NAN

extern const SwtDeviceInfo fixture_device;
extern const SwtSubject fixture_subject;
extern const SwtRunStart fixture_start; /* parameter V, whose default is 1 */

SwtDatabase *fixture_open(void);
gint64 fixture_run(SwtDatabase *database, const SwtSubject *subject);

/* Stores a trial of {"V":value}; a time of FAILS makes it a failed build. */
void fixture_trial(SwtDatabase *database, gint64 run, int value, SwtStage stage, double time_ms);

/* Stores a whole run that searched V = 1, 2, ... with these times. */
gint64 fixture_search(const SwtSubject *subject, const double *times_ms, size_t count);
#define FIXTURE_SEARCH(subject, ...) \
    fixture_search(subject, (double[]){__VA_ARGS__}, G_N_ELEMENTS(((double[]){__VA_ARGS__})))

/* Runs SQL on a file with plain SQLite, and asserts its last value. */
void fixture_assert_sql(const char *path, const char *sql, const char *expected);

/* Asserts that the file's pages, references and counts are in order. */
void fixture_assert_sound(const char *path);

GBytes *fixture_contents(const char *path);
void fixture_assert_unchanged(const char *path, GBytes *before);
