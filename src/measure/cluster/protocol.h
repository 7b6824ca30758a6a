/* What the coordinator and an agent say to each other. An agent stands for one device. All ranks run the same
 * program, so plain records travel as their bytes. The comments give a message's parts. */
#pragma once

#include "measure/evaluator.h"

/* A connection to an agent: two sockets. The second joins its pool to the arbiter. */
typedef struct {
    int orders, turns;
} SwtLine;

typedef enum {
    SWT_ORDER_SURVEY = SWT_FIRST_OTHER_KIND, /* a bool: for the host, not devices; the only order */
    SWT_REPORT_SURVEY, /* the program's version, SwtRankPlace, an array of SwtDeviceInfo */

    SWT_ORDER_TARGET,       /* SwtTargetTerms, the packed target, the paths of the files that must travel */
    SWT_REPORT_WANTS_PIECE, /* SwtPieceRequest */
    SWT_ORDER_PIECE,        /* its bytes; fewer than SWT_PIECE_BYTES end the file */
    SWT_REPORT_LOADED,      /* a workload's features */
    SWT_ORDER_OPEN,         /* SwtEvaluatorSettings, its `divides_classes`, any resized problem */

    SWT_REPORT_DEMAND, /* SwtDemand; the first says that the agent is open */
    SWT_ORDER_TASKS,   /* SwtTerms, an array of SwtTask, their configurations */
    SWT_REPORT_TRIAL,  /* the task's ticket, then the trial */

    /* An open agent also passes a worker's request on, and its SWT_ANSWER_DONE back. SWT_ANSWER_ERROR is an
     * agent's last word. */
} SwtAgentKind;

typedef struct {
    bool is_workload;
    size_t core_sharers, memory_sharers;
} SwtTargetTerms;

enum { SWT_PIECE_BYTES = 4 << 20 };

typedef struct {
    size_t file;
    guint64 offset;
} SwtPieceRequest;

typedef struct {
    size_t allowed; /* how many configurations the agent wants to have been sent in all */
    SwtCapacity capacity;
} SwtDemand;

typedef struct {
    SwtPace pace;
    bool starts_afresh; /* before it takes these tasks */
} SwtTerms;

typedef struct {
    enum { SWT_TASK_TRY, SWT_TASK_ADOPT } kind;
    SwtEffort effort;
    size_t ticket;
    double time_ms; /* of a baseline to adopt */
} SwtTask;

#define SWT_AGENT_MESSAGE(kind, ...) (&(SwtMessage){(SwtMessageKind)(kind), {__VA_ARGS__}})
