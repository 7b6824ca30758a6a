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

/* In this order: the default with the strongest floating-point flags; as the last of the budget, the best
 * without its flags, which may do nothing; and only other flags, once all other work-groups have failed. */
SwtGuidance swt_guidance_next(const SwtSession *session, SwtSearch *search, bool is_last, SwtChoice *config);
