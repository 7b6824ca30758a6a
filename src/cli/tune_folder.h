/* `tune` on a folder of captured problems. */
#pragma once

#include "cli/folder.h"
#include "tune/tune.h"

typedef struct {
    SwtTuneOptions search; /* its budget and seconds are for the whole folder */
    double kernel_budget;  /* where there is neither; NAN when not given */
    SwtSessionTask tune;   /* takes SwtTuneOptions */
} SwtFolderTuning;

bool swt_folder_tune(const SwtFolder *folder, const SwtFolderTuning *tuning, GError **error);
