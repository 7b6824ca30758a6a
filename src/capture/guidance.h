/* Proposals for a captured kernel that go before the search's own. Its budget is too small for a search to
 * learn what build flags do, or that only the application's work-group gives right results. */
#pragma once

#include "tune/session.h"

/* Proposes, in this order: the default with the strongest floating-point flags, and with `restrict`; late in
 * the budget, the best with all flags and then with each, which may help only in that work-group; as the
 * last, the best without its flags, which may do nothing; and only other flags, once all other work-groups
 * have failed. */
extern const SwtGuide swt_captured_guide;
