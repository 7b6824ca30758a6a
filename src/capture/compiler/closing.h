/* The end of a search for flags: the leaders are re-measured, and the winner is cut down to what matters. */
#pragma once

#include "capture/compiler/search.h"

/* A `refine` for an SwtFlagGuide. Where speed is all that counts, it stands in for the finals. */
bool swt_flags_close(SwtSession *session, GError **error);
