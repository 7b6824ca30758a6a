/* libswarmtune-tuner: tunes kernels, and whatever the caller runs and times itself. It never prints, handles
 * no signals, and ignores the locale; only a lack of memory aborts it. One thread uses a tuner at a time, and
 * any number of tuners may work at once. Link with `pkg-config --libs swarmtune-tuner`. */
#ifndef SWARMTUNE_TUNER_H
#define SWARMTUNE_TUNER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct SwtTuner SwtTuner;

typedef enum {
    SWT_TUNER_OK,
    SWT_TUNER_BAD_INPUT,
    SWT_TUNER_NO_ANSWER, /* no configuration works */
    SWT_TUNER_MACHINE,   /* a full disk, a missing device: never a configuration's fault */
    SWT_TUNER_CANCELLED, /* what was measured is kept */
} SwtTunerStatus;

/* `problem` is a T1 document if it starts with '{', else a path; NULL will do for swt_tuner_query. No
 * function keeps a text or data that it is given. */
SwtTuner *swt_tuner_new(const char *problem);
void swt_tuner_free(SwtTuner *tuner);

/* Copies what the document names as KernelFile, DataSource or #include. */
void swt_tuner_add_file(SwtTuner *tuner, const char *name, const void *data, size_t size);

/* Sets an option, mostly as the command line names it: db (":memory:" keeps nothing), device, size, input,
 * strategy, seed, budget, time, flags, tolerance, timeout, build-timeout, workers, samples, rounds, check and
 * outputs (the arguments to read back, as "0,2" or "all"; it asks for SWT_TUNER_OUTPUTS). Values add up for
 * objective, limit, baseline-per, prior and config. Any value switches on cold-cache, fresh, search-only and
 * keep-workers (until this tuner is freed, all tuners of the process pass on their workers and builds).
 * NULL restores the default. A mistake in a name, here or below, fails all later work. */
void swt_tuner_set(SwtTuner *tuner, const char *option, const char *value);

/* Each does what the command of its name does, and may be called again. */
SwtTunerStatus swt_tuner_tune(SwtTuner *tuner);
SwtTunerStatus swt_tuner_measure(SwtTuner *tuner);
SwtTunerStatus swt_tuner_predict(SwtTuner *tuner);
SwtTunerStatus swt_tuner_query(SwtTuner *tuner, const char *sql);

/* Launches the option `config`, or the default, once, for swt_tuner_output. Compares and stores nothing. */
SwtTunerStatus swt_tuner_run(SwtTuner *tuner);

/* Of the last work, and valid until the next: what its command prints with --json, as far as it came; and why
 * it failed, or NULL. */
const char *swt_tuner_result(SwtTuner *tuner);
const char *swt_tuner_error(const SwtTuner *tuner);

/* The contents of a writable argument, counted from 0, after swt_tuner_run or during SWT_TUNER_OUTPUTS; else
 * NULL. `size` may be NULL. */
const void *swt_tuner_output(const SwtTuner *tuner, size_t argument, size_t *size);

/* A parameter of the configuration at hand: the event's, the one asked for, or the answer of the last work.
 * NAN or NULL when there is no such number or text. */
double swt_tuner_number(const SwtTuner *tuner, const char *name);
const char *swt_tuner_text(const SwtTuner *tuner, const char *name);

typedef enum {
    SWT_TUNER_NOTE,     /* a warning or a remark, as plain text; the others are JSON */
    SWT_TUNER_PROGRESS, /* about ten times a second */
    SWT_TUNER_OUTPUTS,  /* a configuration has run, and may be rejected for its outputs */
    SWT_TUNER_TIMED,    /* it has been timed, and its metrics without an Expression are to be reported */
    SWT_TUNER_TRIAL,    /* its trial is complete, or is reused; a finalist comes again */
} SwtTunerEvent;

/* It is only called while a function of the tuner is, and may read, reject, report and cancel. */
typedef void SwtTunerListener(SwtTuner *tuner, SwtTunerEvent event, const char *text, void *data);
void swt_tuner_listen(SwtTuner *tuner, SwtTunerListener *listener, void *data);

/* Stops the present work, or else the next. Any thread or a signal handler may call it. */
void swt_tuner_cancel(SwtTuner *tuner);

/* Fail the configuration at hand during SWT_TUNER_OUTPUTS, or give it the value of one of the problem's
 * Metrics during SWT_TUNER_TIMED. Both also serve between a question and swt_tuner_tell. */
void swt_tuner_reject(SwtTuner *tuner, const char *reason);
void swt_tuner_report(SwtTuner *tuner, const char *metric, double value);

/* Ask and tell, for a problem that needs only a BenchmarkName and a space. Each question puts a configuration
 * at hand, which the caller runs. True means that its time is wanted. False means that the search is over:
 * the configuration is the best, or, if there is an error, the default. From then on both calls return at
 * once. The options `device` and `input` are any texts that keep unlike results apart. */
bool swt_tuner_ask(SwtTuner *tuner);
void swt_tuner_tell(SwtTuner *tuner, double time_ms);

/* How the last work, or the search by ask and tell, has ended. */
SwtTunerStatus swt_tuner_status(const SwtTuner *tuner);

#ifdef __cplusplus
}
#endif

#endif
