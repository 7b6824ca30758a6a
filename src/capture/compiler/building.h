/* Compiling and linking a captured build again. Nothing is written where it was built. */
#pragma once

#include "capture/compiler/record.h"

/* Runs `words[0]` on a unit's source, with its options and then the other words. Returns what that prints. */
char *swt_recording_call(const cJSON *record, const cJSON *unit, const char *const *words, GError **error);

/* Compiles a unit to `object`, with words as swt_recording_flags gives them. */
bool swt_recording_compile(const cJSON *record, const cJSON *unit, char *const *flags, const char *object,
                           GError **error);

/* Links the program and its libraries in `folder`. `objects` replaces some words of the links, and gets the
 * libraries. Returns the paths of these parts by their numbers in preload.h. */
GStrv swt_recording_link(const cJSON *record, cJSON *objects, const cJSON *config, const char *folder,
                         GError **error);

/* Compiles the units under `config`, links them in `folder`, and lists the functions there. With a `cache`,
 * which is a folder, no unit is compiled twice in the same way. */
bool swt_recording_build(const cJSON *record, const cJSON *config, const char *cache, const char *folder,
                         GError **error);
