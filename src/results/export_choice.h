/* Which format an export has, and which results go into it. */
#pragma once

#include "results/export.h"
#include "results/question.h"

#define SWT_HEADER_FORMAT "c-header" /* written by predict/header.h */

/* By its name or, without one, by the ending of `output`. Both may be NULL. */
const SwtExportFormat *swt_export_choose_format(const char *name, const char *output, GError **error);

/* Appends the question's current results. Returns their number, or 0 on failure. */
guint swt_export_results(GString *text, const SwtQuestion *question, const SwtExportFormat *format,
                         GError **error);
