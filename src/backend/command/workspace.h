/* The folders in which commands work: swept, filled, sealed, and then used by one command. */
#pragma once

#include "problem/commands.h"

/* Removes all but those of `files` that are as they were at the sealing. */
void swt_workspace_sweep(const char *folder, const SwtCommandFile *files);

/* Places those of the files that are missing: all, or only the sources. They get one date, long past. */
bool swt_workspace_place(const char *folder, const SwtCommandFile *files, bool only_sources, GError **error);

bool swt_workspace_seal(const char *folder, GError **error);

/* The names of the files that were written since the sealing, whatever dates they were given. */
GStrv swt_workspace_written(const char *folder);
