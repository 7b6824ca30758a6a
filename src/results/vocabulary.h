/* The words that other tuners have for a trial's status. */
#pragma once

#include "base/trial.h"

/* A list ends with an empty entry. Reading takes a word's first status, writing a status's first word. */
typedef struct {
    const char *word;
    SwtStatus status;
} SwtStatusWord;

extern const SwtStatusWord swt_t4_words[], swt_kernel_tuner_words[], swt_ktt_words[];

/* The word for `status`, or else the one for a failed launch. */
const char *swt_status_word(const SwtStatusWord *words, SwtStatus status);

/* What Kernel Tuner writes into an entry beside the parameters and the user's metrics. NULL-terminated. */
extern const char *const swt_kernel_tuner_keys[];
