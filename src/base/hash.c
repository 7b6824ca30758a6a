#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

void swt_hash(const void *data, size_t bytes, char hash[SWT_HASH_SIZE])
{
    XXH128_hash_t value = XXH3_128bits(data, bytes);
    snprintf(hash, SWT_HASH_SIZE, "%016" PRIx64 "%016" PRIx64, value.high64, value.low64);
}

SwtHash swt_hash_text(const char *text)
{
    SwtHash hash;
    swt_hash(text, strlen(text), hash.text);
    return hash;
}
