/* What the tuning loop needs of whatever tries its configurations: the pool of one device, or a team of
 * identical devices on any number of machines. */
#pragma once

#include "measure/worker/message.h"
#include "problem/problem.h"

/* Sees what a configuration has written: a GBytes for each argument, which is empty unless that is writable.
 * Returns why it is wrong, to be freed, or NULL. Only for one device of this process. */
typedef struct {
    char *(*inspect)(const SwtChoice *config, GPtrArray *outputs, void *data);
    void *data;
    guint64 arguments; /* the wanted ones' swt_argument_bit; 0 for no inspection */
} SwtInspector;

typedef struct {
    SwtWorkerSettings worker;
    SwtInspector inspector;      /* where the workers show outputs */
    const bool *divides_classes; /* by parameter: whether each of its values has a baseline of its own */
    double launch_timeout_s;     /* NAN: follows the baseline's time */
    double build_timeout_s;
    size_t max_workers; /* for each device; 0: one a core, as far as memory allows */
    bool builds_singly; /* each configuration gets a program of its own, and so its true build time */
} SwtEvaluatorSettings;

typedef struct {
    size_t devices;
    size_t builders;  /* how many workers can build at once */
    size_t started;   /* of those, if that is known; else 0 */
    double closing_s; /* about how long it takes to wind up */
} SwtCapacity;

typedef struct {
    size_t window;  /* the most configurations that the caller will have under way; 0 once it has no more */
    size_t batch;   /* the most configurations in one program */
    double best_ms; /* far slower configurations are timed by one launch; INFINITY times all fully */
    bool is_ending; /* so soon that a further worker would cost more time than it saves */
    bool is_unordered; /* all that is submitted will be awaited, and its order teaches nothing */
    size_t
        overtaking; /* so many times in a row a lone runner takes the newest that is built, not the oldest */
} SwtPace;

/* One of several identical devices. */
typedef struct {
    char *name;
    double slowness; /* its time for one configuration over that of the first to run it; 1 until known */
} SwtMemberDevice;

typedef struct {
    size_t id;
    SwtTrial trial;
    const SwtMemberDevice *site; /* NULL from a pool; it lasts as long as the evaluator */
} SwtEvaluation;

/* An implementation starts with this. */
typedef struct SwtEvaluator SwtEvaluator;

struct SwtEvaluator {
    /* Before opening: reads a packed workload's input. Returns an array of SwtInputFeature that it owns. */
    const GArray *(*examine)(SwtEvaluator *self, GBytes *packed, GError **error);

    /* Sets the problem; `packed` is what workers get of it. `problem` and `divides_classes` must last while
     * it is open. A T1 problem may be opened again at another size: that drops the baselines and all that is
     * outstanding, and keeps the workers and their builds. */
    void (*open)(SwtEvaluator *self, const SwtProblem *problem, GBytes *packed,
                 const SwtEvaluatorSettings *settings);

    /* After opening, and before the first submission: has a worker answer a request with `records`. */
    bool (*consult)(SwtEvaluator *self, const SwtMessage *request, GArray *records, GError **error);

    SwtCapacity (*capacity)(const SwtEvaluator *self);

    /* Takes a configuration that is known to be right, and its time, as its class's baseline unless there is
     * one. A class without a baseline gets the waiting configuration that is nearest to the default and gives
     * a usable result. */
    void (*adopt_baseline)(SwtEvaluator *self, const SwtChoice *config, double time_ms);
    bool (*has_baseline)(SwtEvaluator *self, const SwtChoice *config);

    /* Sets the pace, and returns how many more configurations idle workers could start on now. */
    size_t (*demand)(SwtEvaluator *self, SwtPace pace);

    void (*submit)(SwtEvaluator *self, size_t id, const SwtChoice *config, SwtEffort effort);

    /* How many submitted configurations have not been taken back yet. */
    size_t (*outstanding)(const SwtEvaluator *self);

    /* Keeps the workers busy until something ends, a signal comes or the monotonic clock reaches `until_us`.
     * Fails when the machine or the problem's declaration is at fault, never for a configuration's fault. */
    bool (*work)(SwtEvaluator *self, gint64 until_us, GError **error);

    /* Takes one finished trial, which the caller then owns; false when there is none. */
    bool (*take)(SwtEvaluator *self, SwtEvaluation *evaluation);

    /* Drops all that is outstanding. From then on one worker on one device, which no earlier kernel can have
     * damaged, launches the submitted configurations in order. */
    void (*start_afresh)(SwtEvaluator *self);

    void (*free)(SwtEvaluator *self);
};

static inline void swt_evaluator_free(SwtEvaluator *evaluator)
{
    evaluator->free(evaluator);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtEvaluator, swt_evaluator_free)
