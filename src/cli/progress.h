/* Progress on standard error: one line that is redrawn on a terminal, a line now and then elsewhere. Sessions
 * that go on at once share the terminal's line. Call these with the lock of standard output. */
#pragma once

#include "tune/session.h"

void swt_progress_show(const SwtSession *session);
void swt_progress_forget(const SwtSession *session);

/* Clears the terminal's line, before anything else is printed. It needs no lock. */
void swt_progress_end(void);
