/* The numbers that kernels are compared by: their features, mostly as ratios that do not grow with the code.
 */
#pragma once

#include "capture/stored_launches.h"

enum {
    SWT_STATIC_TRAITS = 24,
    SWT_DYNAMIC_TRAITS = 7,
    SWT_TRAIT_COUNT = SWT_STATIC_TRAITS + SWT_DYNAMIC_TRAITS
};

/* The static ones come first. Those that are not known are NAN. */
void swt_traits_of(const SwtStoredLaunch *launch, double traits[SWT_TRAIT_COUNT]);
