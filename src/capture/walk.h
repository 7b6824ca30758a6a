/* Work on each problem of a captured folder. */
#pragma once

#include "base/text_table.h"
#include "capture/index.h"
#include "capture/narrow.h"
#include "measure/spare_workers.h"
#include "tune/run.h"

#define SWT_LEAST_PERCENT 0.1 /* the default of --min-share */

typedef struct {
    const SwtIndexEntry *entry;
    SwtFreedom freedom; /* set when the task is called */
} SwtFolderItem;

/* Works in a narrowed session, and reports into `json`. */
typedef bool (*SwtFolderTask)(SwtSession *session, const SwtFolderItem *item, cJSON *json, void *data,
                              GError **error);

typedef struct {
    const SwtRunSetup *setup; /* its target is the folder */
    SwtShapeLevel shapes;
    double least_share;  /* kernels below it are left alone */
    cJSON *json;         /* for the results */
    SwtTextTable *table; /* gets a heading, and a row for each launch */
    GStrv kernels;       /* the only ones to work on, whatever their share; NULL for all */
    GArray *entries;     /* SwtIndexEntry */
    SwtSpares spares;
} SwtFolder;

/* Reads the index, and refuses the options that do not apply to one. */
bool swt_folder_open(SwtFolder *folder, GError **error);
void swt_folder_clear(SwtFolder *folder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtFolder, swt_folder_clear)

/* Runs the task on one problem. `json` also gets its `file`, `kernel`, `share`, `shape_is_free` and
 * `shape_reason`. A problem without an answer is no failure: `json` then gets the `error`. */
bool swt_folder_visit(const SwtFolder *folder, const SwtIndexEntry *entry, SwtFolderTask task, void *data,
                      cJSON *json, GError **error);

/* Why a problem is not to be visited, or NULL. */
typedef const char *(*SwtFolderFilter)(const SwtIndexEntry *entry, void *data);

/* Visits the problems in order, as the JSON's `runs`, but for those that it lists as `skipped`: the ones
 * of kernels below the least share, and those that `filter`, if it is given, has a reason for. */
bool swt_folder_walk(const SwtFolder *folder, SwtFolderFilter filter, SwtFolderTask task, void *data,
                     GError **error);
