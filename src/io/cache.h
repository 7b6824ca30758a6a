/* The user's cache, $XDG_CACHE_HOME/swarmtune. All that it holds can be made again. */
#pragma once

/* The path of `name` in one of its sections. It creates nothing. */
char *swt_cache_path(const char *section, const char *name);

/* Creates a folder, and removes from it the files that were last written or touched over a month ago. */
void swt_cache_tidy(const char *folder);
