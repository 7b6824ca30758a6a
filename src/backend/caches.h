/* The drivers' own caches of compiled kernels. They grow without bound and drivers abort on a damaged one, so
 * swarmtune's processes never use those in the user's home. */
#pragma once

/* The environment variables that move them, up to a NULL. */
extern const char *const swt_cache_variables[];

/* Points this process's drivers into `folder`, which is its own, and moves there what swt_caches_keep last
 * kept, unless that has changed since. What a process had when it crashed is thus never used again. Call it
 * before any thread starts. */
void swt_caches_take(const char *folder);

/* Moves them back to the user's cache, unless they have grown large or another process was first. */
void swt_caches_keep(const char *folder);
