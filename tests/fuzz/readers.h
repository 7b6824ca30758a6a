/* Each reader of users' files behind one signature, for the fuzzer and for the test that replays its inputs.
 */
#pragma once

#include "base/error.h"

typedef struct {
    const char *name; /* also that of its folder in tests/fuzz/inputs */
    /* Reads the files of `parts`, and uses what it read. */
    bool (*read)(GError **error);
    /* Form feeds divide an input into these files of the working directory; the last takes the rest. */
    const char *parts[4];
} FuzzReader;

/* Ends with an empty one. */
extern const FuzzReader fuzz_readers[];

/* Why the reader refuses the input, or NULL. Aborts when it fails without a message. */
char *fuzz_read(const FuzzReader *reader, const char *input, size_t size);
