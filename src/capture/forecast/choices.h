/* A captured problem's configurations, as the settings that they stand for. */
#pragma once

#include "capture/stored_launches.h"
#include "problem/space/space.h"

typedef struct {
    GPtrArray *configs;
    GArray *settings; /* an SwtTried for each, with no result */
} SwtChoices;

/* All that are valid, and that `apply` could set. */
SwtChoices swt_choices_list(SwtSpace *space);

void swt_choices_clear(SwtChoices *choices);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtChoices, swt_choices_clear)
