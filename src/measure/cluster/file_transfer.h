/* How files travel. The agent asks for one piece after another, so a slow one never blocks the coordinator,
 * and neither holds more than a piece in memory. */
#pragma once

#include "measure/cluster/protocol.h"

/* A NULL-terminated list of paths, as a message's part. */
GBytes *swt_transfer_list(const char *const *paths);

/* Answers SWT_REPORT_WANTS_PIECE. Fails when the file cannot be read. */
bool swt_transfer_send_piece(int socket, const char *const *paths, const SwtMessage *request, GError **error);

/* Fetches the files of a list into `folder`, each under its own name, and maps their paths to the copies. */
GHashTable *swt_transfer_fetch(int socket, SwtPart list, const char *folder, GError **error);
