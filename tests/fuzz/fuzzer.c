/* libFuzzer's entry into the reader that $FUZZ_READER names. tests/fuzz/run starts it. */
#include "tests/fuzz/readers.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    const FuzzReader *reader = fuzz_readers;
    while (reader->name && g_strcmp0(reader->name, g_getenv("FUZZ_READER")) != 0)
        reader++;
    g_assert_nonnull(reader->name);
    g_free(fuzz_read(reader, (const char *)data, size));
    return 0;
}
