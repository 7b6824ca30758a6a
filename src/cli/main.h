#pragma once

/* The whole program, which returns its exit status. `cluster` is NULL for this machine alone. */
struct SwtCluster;
int swt_main(int count, char **words, struct SwtCluster *cluster);
