/* What the commands that read results share: their filters, and their tables. */
#pragma once

#include "cli/command.h"
#include "results/question.h"

typedef enum {
    SWT_OPTION_FILTERS = 1 << 0, /* --problem, --device, --driver, --input, --size, --since, --until */
    SWT_OPTION_PROBLEM = 1 << 1, /* the operand, if any, stands for --problem */
    SWT_OPTION_WHERE = 1 << 2,
    SWT_OPTION_RUN = 1 << 3,
    SWT_OPTION_ALL = 1 << 4,
    SWT_OPTION_CSV = 1 << 5,
} SwtQuestionOptions;

/* Parses the command's own `options` (or NULL) with the `shared` ones, and opens the database for reading. */
bool swt_question_parse(SwtQuestion *question, SwtInvocation *invocation, SwtQuestionOptions shared,
                        const GOptionEntry *options, GError **error);

/* Hands `rows` over to the invocation's JSON under `key`, and prints them unless that is what was asked for.
 */
void swt_question_answer(const SwtQuestion *question, SwtInvocation *invocation, const char *key, cJSON *rows,
                         const SwtColumn *columns);
