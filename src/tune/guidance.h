/* Proposals for a captured kernel that go before the search's own. Its budget is too small for a search to
 * learn what build flags do, or that only the application's work-group gives right results. */
#pragma once

#include "search/search.h"
#include "tune/session.h"

typedef enum {
    SWT_GUIDANCE_NONE,
    SWT_GUIDANCE_CLAIMED,  /* `config` is to be tried, and the search has been told */
    SWT_GUIDANCE_FINISHED, /* nothing is left that could work */
} SwtGuidance;

/* In this order: the default with the strongest floating-point flags, and with `restrict`; late in the
 * budget, the best with each flag, which may help only in that work-group; as the last, the best without its
 * flags, which may do nothing; and only other flags, once all other work-groups have failed. */
SwtGuidance swt_guidance_next(const SwtSession *session, SwtSearch *search, double budget, SwtChoice *config);
