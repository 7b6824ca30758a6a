/* Reading stored models with SQLite and libc alone, for libswarmtune and for the commands. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>

enum { SWT_APPLICATION_ID = 0x53575444 }; /* "SWTD" */

/* What a model is of. */
typedef struct {
    const char *problem_key;
    const char *device;  /* its name */
    const char *options; /* of verifying and timing: a method key from its first space on */
} SwtModelKey;

typedef struct {
    SwtModelKey key;
    const char *recipe;
    const char *configs; /* JSON: rows of a key and the parameters' values */
    const char *inputs;  /* JSON: rows of a label, a driver, the winner's row or -1, and the features */
    const void *predictor;
    size_t predictor_size;
    bool is_current; /* no result was added or removed since it was trained */
} SwtModelRow;

/* Followed by conditions on `m`. */
#define SWT_SELECT_MODELS                                                                        \
    "SELECT problem_key, device, options, recipe, configs, inputs, predictor, stamp IS ("        \
    "    SELECT " SWT_MODEL_STAMP " FROM model_runs r"                                           \
    "    WHERE r.problem_key = m.problem_key AND r.device = m.device AND r.options = m.options)" \
    " FROM models m WHERE "

/* Over a key's model_runs. Numbers of runs are never used twice, so every change of the results changes it.
 */
#define SWT_MODEL_STAMP "printf('%d %d %d', count(*), max(run), total(step_count))"

/* The current row of such a statement. Its texts last until the next step. */
SwtModelRow swt_model_row(sqlite3_stmt *statement);

/* The models of a problem's or kernel's name on a device, the most fitting first. NULL when the database
 * cannot be read or is not one that this release knows. */
sqlite3_stmt *swt_models_named(sqlite3 *connection, const char *name, const char *device);

/* Reads the one at `place`, from 0, and no other: models are large. Returns SQLite's result. */
int swt_models_step(sqlite3_stmt *statement, int place);

/* Visits the keys of the configurations whose latest trial on some input failed. Returns SQLite's result. */
int swt_model_failures(sqlite3 *connection, const SwtModelKey *key,
                       void (*visit)(const char *config, void *context), void *context);
