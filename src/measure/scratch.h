/* A run's private folder, for its programs, the drivers' caches and the workers' output. Drivers' caches grow
 * with every configuration and can miss a changed header, so each run starts with none and leaves none. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path;
    int lock; /* held while the run lives */
} SwtScratchFolder;

/* Creates a folder under swarmtune in the XDG cache directory, and removes those that killed runs left there.
 */
bool swt_scratch_create(SwtScratchFolder *scratch, GError **error);
void swt_scratch_remove(SwtScratchFolder *scratch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtScratchFolder, swt_scratch_remove)

/* Fails when the disk is so full that it may be why a build failed. */
bool swt_scratch_check_room(const SwtScratchFolder *scratch, GError **error);
