/* What the coordinator and a worker say to each other, over a socket of their own because kernels and
 * compilers print. Plain records travel as their bytes, so both must be of one version. */
#pragma once

#include "base/error.h"
#include "base/parameter.h"
#include "base/trial.h"
#include "problem/flags.h"

#define SWT_MESSAGE_FORMAT 4 /* raise it when a message, or a record in one, changes */
#define SWT_WORKER_SOCKET 3

typedef enum {
    /* Requests, in the order of a worker's life. One that has served a target can begin again with another.
     * Each gets one answer; the comments give the parts. */
    SWT_REQUEST_DEVICES, /* none; answered by SWT_ANSWER_DONE with an array of SwtDeviceInfo */
    SWT_REQUEST_EXAMINE, /* a packed workload; answered by SWT_ANSWER_DONE with an array of SwtInputFeature */
    SWT_REQUEST_OPEN,    /* SwtWorkerSettings, the packed target, any features; answered by SWT_ANSWER_DONE */
    SWT_REQUEST_INSPECT, /* SwtFeatures, a source, its options, a kernel or none; SWT_ANSWER_DONE with more */
    SWT_REQUEST_PREPARE, /* a text for a standby, else none: fill the buffers; answered by SWT_ANSWER_DONE */
    SWT_REQUEST_CONTROL, /* none: see measure/worker/control.h; answered by SWT_ANSWER_DONE */
    SWT_REQUEST_BUILD,   /* the configurations of one program; answered by SWT_ANSWER_TRIAL */
    SWT_REQUEST_ATTEMPT, /* SwtAttemptRequest, the candidate's code, the baseline's code; SWT_ANSWER_TRIAL */

    SWT_ANSWER_DONE,
    SWT_ANSWER_TRIAL, /* SwtAftermath, then the trial */
    SWT_ANSWER_ERROR, /* SwtErrorCode, the message: the run cannot go on */

    /* While a request is being served. */
    SWT_NOTICE_ACTIVITY, /* SwtActivity: starts a new deadline */
    SWT_NOTICE_QUIET,    /* none: stop the other workers until the next notice that is not about running */
    SWT_GRANT_QUIET,     /* none; from the coordinator */
    SWT_NOTICE_OUTPUTS,  /* see measure/worker/outputs.h; answered by SWT_ANSWER_DONE with any objection */

    SWT_NOTICE_LEAVE, /* none; from the coordinator, between targets: free the buffers */

    SWT_FIRST_OTHER_KIND, /* other conversations number their messages from here */
    SWT_LAST_KIND = 63,
} SwtMessageKind;

typedef struct {
    SwtDeviceInfo device;
    double tolerance; /* replaces the default of scaled comparisons, unless NAN */
    SwtFlagLevel flags;
    bool is_workload;
    bool cold_cache;
    bool measures_error;
    bool measures_energy;
    guint64 shown_outputs; /* of each configuration that is searched; see swt_argument_bit */
    size_t samples;        /* of each such; 0: as many as its time deserves */
} SwtWorkerSettings;

/* The last bit stands for all further arguments. */
static inline guint64 swt_argument_bit(size_t argument)
{
    return UINT64_C(1) << MIN(argument, 63);
}

/* How a configuration is launched. */
typedef enum {
    SWT_EFFORT_SEARCH,        /* as often as its time deserves, checked after the first launch and the last */
    SWT_EFFORT_REPEAT,        /* a round of re-measurement: a few launches, checked once */
    SWT_EFFORT_SHOW,          /* once, without a baseline, to show the outputs */
    SWT_EFFORT_CHECK,         /* once, for the verdict alone */
    SWT_EFFORT_STRETCH_REALS, /* the same, then on reals of other sizes and signs */
    SWT_EFFORT_STRETCH_ALL,   /* and on such integers */
    SWT_EFFORT_CONTEND,       /* many times, each checked */
    SWT_EFFORT_IN_STEP, /* the same behind measure/worker/gate.h; only `wrong_result` says anything of the
                           kernel */
} SwtEffort;

/* In place of a position: the configuration is built alone, with the gate. */
#define SWT_GATED_POSITION SIZE_MAX

/* A kernel's code is a row of configurations: the one to launch, then those of the program that holds its
 * code, in which it is copy number `position`. The reference kernel's code is an empty row. */
typedef struct {
    size_t position, baseline_position;
    unsigned baseline_class; /* configurations of a class share a baseline */
    bool is_baseline;        /* the class has none yet: this candidate's output becomes it, if usable */
    bool may_probe;          /* the baseline may be run on perturbed inputs */
    SwtEffort effort;
    double best_ms; /* launches stop early when far slower than this */
} SwtAttemptRequest;

typedef enum {
    SWT_ACTIVITY_BUILDING,
    SWT_ACTIVITY_FINISHING_BUILD, /* a first launch on a processor, which compiles before it runs */
    SWT_ACTIVITY_WARMING_UP,      /* a workload's first run, in which the two alternate */
    SWT_ACTIVITY_RUNNING,
    SWT_ACTIVITY_VERIFYING,
} SwtActivityKind;

static inline bool swt_activity_keeps_quiet(SwtActivityKind kind)
{
    return kind == SWT_ACTIVITY_RUNNING || kind == SWT_ACTIVITY_VERIFYING;
}

typedef enum { SWT_ON_CANDIDATE, SWT_ON_BASELINE, SWT_ON_PROBE } SwtActivityTarget;

typedef struct {
    SwtActivityKind kind;
    SwtActivityTarget target;
} SwtActivity;

typedef struct {
    SwtActivityTarget target; /* what a failure happened to */
    bool is_damaged;          /* the worker's memory or context can no longer be trusted */
    bool is_doubtful;         /* an earlier configuration may have caused the failure */
    bool is_misdeclared;      /* the problem's kernel name or arguments do not fit the source */
} SwtAftermath;

#define SWT_MESSAGE_PARTS 5

typedef struct {
    const void *data;
    size_t size;
} SwtPart;

#define SWT_PART(record) ((SwtPart){&(record), sizeof(record)})

/* A text with its terminator; empty for NULL. */
SwtPart swt_text_part(const char *text);

static inline SwtPart swt_bytes_part(GBytes *bytes)
{
    return (SwtPart){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

/* Received parts are aligned for any record and followed by a zero byte. Unused ones are empty. */
typedef struct {
    SwtMessageKind kind;
    SwtPart parts[SWT_MESSAGE_PARTS];
} SwtMessage;

/* Both block, and return false when the other side is gone or makes no sense. */
bool swt_message_send(int socket, const SwtMessage *message);
bool swt_message_receive(int socket, SwtMessage *message);

/* Releases a received message. */
void swt_message_clear(SwtMessage *message);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtMessage, swt_message_clear)

/* Copies a part into a record; false when their sizes differ. */
bool swt_message_record(const SwtMessage *message, size_t part, void *record, size_t size);

/* Appends a part that holds an array of records. */
void swt_part_append(SwtPart part, GArray *records);

/* An SWT_ANSWER_ERROR. Any error but this program's own arrives as the machine's. Reading one returns false.
 */
void swt_message_send_error(int socket, const GError *error);
bool swt_message_read_error(const SwtMessage *message, GError **error);

/* A trial travels in the parts after the first, which holds `head`. */
bool swt_message_send_trial(int socket, SwtMessageKind kind, SwtPart head, const SwtTrial *trial);
bool swt_message_trial(const SwtMessage *message, SwtTrial *trial);
