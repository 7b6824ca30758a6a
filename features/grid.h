/* How a bare kernel wants to be launched along an axis. swarmtune-analyse finds it out, for `init`. */
#pragma once

typedef enum {
    SWT_AXIS_ITEMS,  /* an item for each index */
    SWT_AXIS_FLAT,   /* a group of one item for each tile of indexes */
    SWT_AXIS_GROUPS, /* a group of any side for each tile */
    SWT_AXIS_SINGLE, /* one group of any side */
    SWT_AXIS_WHOLE,  /* one group, with an item for each index */
} SwtAxisKind;
