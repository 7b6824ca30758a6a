/* Reading stored models with SQLite and libc alone, for libswarmtune and for the commands. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SWT_APPLICATION_ID = 0x53575444 }; /* "SWTD" */

/* What a model is of. */
typedef struct {
    const char *problem_key;
    const char *device;  /* its name */
    const char *options; /* of verifying and timing: a method key from its first space on */
    int64_t problem;     /* its id */
} SwtModelKey;

/* A condition on models or the views of their runs, and its values, of the types "ttti". */
#define SWT_HAS_MODEL_KEY "problem_key = ?1 AND device = ?2 AND options = ?3 AND problem_id = ?4"
#define SWT_MODEL_KEY_VALUES(key) (key)->problem_key, (key)->device, (key)->options, (gint64)(key)->problem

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
#define SWT_SELECT_MODELS                                                                       \
    "SELECT problem_key, device, options, recipe, configs, inputs, predictor, stamp IS ("       \
    "    SELECT " SWT_MODEL_STAMP " FROM model_runs r"                                          \
    "    WHERE r.problem_key = m.problem_key AND r.device = m.device AND r.options = m.options" \
    "    AND r.problem_id = m.problem_id), problem_id"                                          \
    " FROM models m WHERE "

/* Over a key's model_runs. Numbers of runs are never used twice, so every change of the results changes it.
 */
#define SWT_MODEL_STAMP "printf('%d %d %d %d', count(*), max(run), total(step_count), count(coverage))"

/* Whether the latest search of the problem on the device had limits or objectives that `m` knows nothing of.
 */
#define SWT_MISSES_GOAL                                                                             \
    "ifnull((SELECT has_goal AND (g.options <> m.options OR run > m.last_run) FROM model_runs g"    \
    "  WHERE g.problem_key = m.problem_key AND g.device = m.device AND g.problem_id = m.problem_id" \
    "  AND command <> 'measure' AND step_count > 0 ORDER BY imported, run DESC LIMIT 1), 0)"

/* The current row of such a statement. Its texts last until the next step. */
SwtModelRow swt_model_row(sqlite3_stmt *statement);

/* The models of a problem's or kernel's name on a device, the most fitting first. NULL when the database
 * cannot be read or is not one that this release knows. A GPU has one name in OpenCL and CUDA, so CUDA's are
 * left out unless the caller `checks_source`. */
sqlite3_stmt *swt_models_named(sqlite3 *connection, const char *name, const char *device, bool checks_source);

/* Reads the one at `place`, from 0, and no other: models are large. Returns SQLite's result. */
int swt_models_step(sqlite3_stmt *statement, int place);

/* Visits the keys of the configurations whose latest trial on some input failed. Returns SQLite's result. */
int swt_model_failures(sqlite3 *connection, const SwtModelKey *key,
                       void (*visit)(const char *config, void *context), void *context);
