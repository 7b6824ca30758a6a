/* A captured build, which a folder keeps as JSON:
 *
 *   root, folder   where the build was run, and where it is kept
 *   program        its path in a run's folder
 *   link           {folder, words}: all inputs are copies that the folder keeps
 *   units          the hot compilations, the hottest first: {source, path, folder, compiler, family, options,
 *                  share, object}; `target` is the build's own object, if it has one, `archive` the copy that
 * holds that, `other` the other family's compiler, and `profile` the stem of its profiles files a
 * hash by path; `compilers` has a version by path parameters     the names of the choices config         in a
 * tuned record: the choices that were made
 *
 * A choice's text joins the options, of all units or of those that its name's prefix means: gcc_, clang_ or
 * fileN_. The choices compiler, lto, pgo and fileN_mode stand for more than their text. */
#pragma once

#include "capture/compiler/words.h"
#include "problem/flags.h"

#define SWT_RECORD_NAME "captured-build.json"
#define SWT_RECORD_FORMAT 1
#define SWT_COMPILER_PROGRAM "swarmtune-compiler"

/* Whether it is the folder of a captured build. */
bool swt_recording_is_in(const char *folder);

/* The folder's problem, or its tuned record, for the flags of a level. */
char *swt_recording_problem_path(const char *folder, SwtFlagLevel level);
char *swt_recording_tuned_path(const char *folder, SwtFlagLevel level);

cJSON *swt_recording_read(const char *path, GError **error);
bool swt_recording_write(const cJSON *json, const char *path, GError **error);

/* A member's text; empty where there is none. */
const char *swt_recording_text(const cJSON *json, const char *key);

char *swt_compiler_version(const char *compiler);

/* Fails, naming it, where a source, a header or a compiler has changed. A build may yet make missing files.
 */
bool swt_recording_check(const cJSON *record, bool allows_missing, GError **error);

/* The compiler for a unit under `config`, then the flags that follow the unit's own options. */
GStrv swt_recording_flags(const cJSON *record, const cJSON *unit, const cJSON *config);

/* Compiles a unit to `object` with such words. Nothing is written elsewhere. */
bool swt_recording_compile(const cJSON *unit, char *const *flags, const char *object, GError **error);

/* Links `program` from the kept objects; `objects` replaces some, by the paths of those. */
bool swt_recording_link(const cJSON *record, const cJSON *objects, const char *const *flags,
                        const char *program, GError **error);

/* Compiles the units under `config` and links the program, in `folder`. The choice pgo=generate makes one
 * that records the profiles. */
bool swt_recording_build(const cJSON *record, const cJSON *config, const char *folder, GError **error);

/* An environment in which compilers are intercepted and programs can be sampled; see preload.h. */
GStrv swt_preload_environment(bool intercepts, GError **error);
