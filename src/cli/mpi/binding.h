/* The cores of a rank. */
#pragma once

/* Undoes the binding to one core that Open MPI gives one or two ranks unasked, which would leave a rank one
 * builder and a sliver of its processor. A rank that stays bound to some cores has PoCL start a thread for
 * each of them, which also keeps its results apart from the whole processor's. Call it before any thread
 * starts. */
void swt_binding_settle(void);
