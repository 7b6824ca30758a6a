/* Which of the database's problems a subject belongs to.
 *
 * A problem is known by its name, its file, its language and its back end, so it outlasts any edit. A file
 * that was never tuned reads the results of a problem with the same kernel and value lists. Tuning gives it
 * its own, unless that problem has the same name and its file is gone: then it was moved. */
#pragma once

#include "db/database.h"
#include "problem/problem.h"

/* The id of the problem whose results stand for the subject's, or 0. Of `subject`, only the name, the problem
 * key and the identity are read. A failure is reported by the next call that has an `error`. */
gint64 swt_database_find_problem(SwtDatabase *database, const SwtSubject *subject);

/* The id of the problem that a run of the subject belongs to, added if need be. Call it in a transaction.
 * Paths from elsewhere say nothing, so an imported run joins a like problem of its name, if that has an id of
 * at most `last_shared`. For a run from here, that is -1. */
gint64 swt_database_add_problem(SwtDatabase *database, const SwtSubject *subject, gint64 last_shared);

/* What a problem's file holds now, for one input. */
typedef struct {
    char *problem_key, *input_key, *reference_key;
    char *parameters; /* as in SwtIdentity */
} SwtFileKeys;

/* Fills `keys` with texts that the caller frees; leaves them NULL if the file cannot be read. */
typedef void (*SwtFileReader)(const char *path, const char *input_label, SwtFileKeys *keys);

/* Reads the files that were tuned in several versions. From then on, the version that is there now is the
 * current one, and not the one that was tuned last. Call it once, on a database that is open for reading. */
bool swt_database_read_files(SwtDatabase *database, SwtFileReader read, GError **error);

/* What tells the problem of a T1 file from others. The texts are the caller's to clear. */
SwtIdentity swt_identity_of(const SwtProblem *problem);
void swt_identity_clear(SwtIdentity *identity);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtIdentity, swt_identity_clear)

/* The id of the problem whose results stand for this file's, or 0. */
gint64 swt_problem_id(SwtDatabase *database, const SwtProblem *problem);
