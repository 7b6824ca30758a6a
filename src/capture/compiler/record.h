/* A captured build, which a folder keeps as JSON:
 *
 *   root, folder  where the build was run, and where it is kept; folder/data is the root as the build left it
 *   program       its path in a run's folder
 *   links         {folder, words} for each shared library, and last for the program. Their inputs are copies
 *                 that the folder keeps, or the `output` of an earlier link.
 *   units         the hot compilations, the hottest first: {source, path, folder, compiler, family, options,
 *                 share, group, object}. `archive` holds the object, `other` is the other family's compiler,
 *                 `plugin` the flag by which GCC links what that makes for LTO, and `profile` the stem of
 *                 GCC's profile.
 *   functions     the hot ones, the hottest first: {name, share, group, features}
 *   files         a hash by path
 *   compilers     a version by path
 *   parameters    the names of the choices
 *   config        in a tuned record: the choices that were made
 *
 * Units are tuned in groups, numbered from 1: the hottest each alone, and the rest together. Every group has
 * the same choices, named fileN_CHOICE. A choice's text joins the options, for one family only if its name
 * starts with gcc_ or clang_. The choices compiler, lto and pgo stand for more than their text. */
#pragma once

#include "capture/compiler/words.h"
#include "problem/flags.h"

#define SWT_RECORD_NAME "captured-build.json"
#define SWT_RECORD_FORMAT 2
#define SWT_COMPILER_PROGRAM "swarmtune-compiler"
#define SWT_GROUP_PREFIX "file%d_"
#define SWT_CLANG_PROFILE "profiles/clang.profdata"

enum { SWT_MOST_GROUPS = 6 };

/* Whether it is the folder of a captured build. */
bool swt_recording_is_in(const char *folder);

/* The folder's problem, or its tuned record, for the flags of a level. */
char *swt_recording_problem_path(const char *folder, SwtFlagLevel level);
char *swt_recording_tuned_path(const char *folder, SwtFlagLevel level);

cJSON *swt_recording_read(const char *path, GError **error);
bool swt_recording_write(const cJSON *json, const char *path, GError **error);

/* A member's text, or its number; empty or 0 where there is none. */
const char *swt_recording_text(const cJSON *json, const char *key);
double swt_recording_number(const cJSON *json, const char *key);

int swt_recording_group_count(const cJSON *record);

/* The part of `path` within `folder`, or NULL. */
const char *swt_path_within(const char *path, const char *folder);

/* Where the copy of the root has a path that starts at `folder`; NULL for one outside the root. */
char *swt_recording_copy_of(const cJSON *record, const char *folder, const char *path);

/* `path` itself, unless only that copy has it, as it has what the build generated. */
char *swt_recording_locate(const cJSON *record, const char *folder, const char *path);

char *swt_compiler_version(const char *compiler);

/* Fails, naming it, where a source, a header or a compiler has changed. */
bool swt_recording_check(const cJSON *record, GError **error);

/* Whether `config` makes this choice for any group. */
bool swt_recording_chooses(const cJSON *config, const char *choice);

/* The compiler for a unit under `config`, then the flags that follow the unit's own options. With
 * pgo=generate, they make a program that records the profiles. */
GStrv swt_recording_flags(const cJSON *record, const cJSON *unit, const cJSON *config);

/* What a link needs under `config`, as one word; or NULL. */
const char *swt_recording_link_flag(const cJSON *record, const cJSON *config);

/* An environment in which compilers are intercepted and programs can be sampled; see preload.h. */
GStrv swt_preload_environment(bool intercepts, GError **error);
