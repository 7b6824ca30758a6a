/* The folder of a capture, which only the user can read. */
#pragma once

#include "base/json.h"
#include "capture/layer/ledger.h"

/* Makes the folder, or takes an empty one, and readies the ledger for the layer. */
bool swt_capture_open(SwtLedger *ledger, const char *folder, GError **error);

/* Turns what the layer recorded into problems, and adds the members of capture.json to `index`. */
bool swt_capture_write(SwtLedger *ledger, char *const *command, cJSON *index, GError **error);

/* For a capture that recorded nothing: removes what swt_capture_open made. */
void swt_capture_discard(const SwtLedger *ledger);
