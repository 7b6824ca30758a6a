/* The hash for every new key and file name: XXH3 of 128 bits, in hexadecimal. Needs only libc. Where another
 * hash is still used, stored keys depend on it. */
#pragma once

#include <stddef.h>

enum { SWT_HASH_SIZE = 33 };

typedef struct {
    char text[SWT_HASH_SIZE];
} SwtHash;

SwtHash swt_hash_text(const char *text);
void swt_hash(const void *data, size_t bytes, char hash[SWT_HASH_SIZE]);
