/* The process in which all work with a driver happens. */
#pragma once

#include <glib.h>

/* Serves the requests on SWT_WORKER_SOCKET until it closes, then ends the process without the driver's
 * teardown, which crashes on some. Programs are shared through `folder`. */
G_GNUC_NORETURN void swt_worker_serve(const char *folder);
