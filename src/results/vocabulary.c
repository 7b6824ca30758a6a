#include "results/vocabulary.h"

const SwtStatusWord swt_t4_words[] = {
    {"correct", SWT_STATUS_OK},
    {"constraints", SWT_STATUS_OVER_LIMIT},
    {"compile", SWT_STATUS_BUILD_FAILED},
    {"runtime", SWT_STATUS_LAUNCH_FAILED},
    {"correctness", SWT_STATUS_WRONG_RESULT},
    {"timeout", SWT_STATUS_TIMED_OUT},
    {0},
};

const SwtStatusWord swt_kernel_tuner_words[] = {
    {"InvalidConfig", SWT_STATUS_OVER_LIMIT},
    {"CompilationFailedConfig", SWT_STATUS_BUILD_FAILED},
    {"RuntimeFailedConfig", SWT_STATUS_LAUNCH_FAILED},
    {"ErrorConfig", SWT_STATUS_LAUNCH_FAILED},
    {0},
};

const SwtStatusWord swt_ktt_words[] = {
    {"Ok", SWT_STATUS_OK},
    {"DeviceLimitsExceeded", SWT_STATUS_OVER_LIMIT},
    {"CompilationFailed", SWT_STATUS_BUILD_FAILED},
    {"ComputationFailed", SWT_STATUS_LAUNCH_FAILED},
    {"ValidationFailed", SWT_STATUS_WRONG_RESULT},
    {0},
};

const char *swt_status_word(const SwtStatusWord *words, SwtStatus status)
{
    for (const SwtStatusWord *word = words; word->word; word++)
        if (word->status == status)
            return word->word;
    return swt_status_word(words, SWT_STATUS_LAUNCH_FAILED);
}

const char *const swt_kernel_tuner_keys[] = {
    "time",          "times",          "compile_time", "verification_time", "benchmark_time",
    "strategy_time", "framework_time", "timestamp",    "__error__",         NULL,
};
