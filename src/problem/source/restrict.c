#include "problem/source/restrict.h"

#include "problem/source/scan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What lies between the word `kernel` and its body. */
typedef struct {
    bool is_open;
    int depth; /* of brackets */
} Heading;

/* Returns whether the token is the star of a parameter. */
static bool follow(Heading *heading, const char *token, const char *word)
{
    if (strcmp(word, "kernel") == 0 || strcmp(word, "__kernel") == 0)
        *heading = (Heading){.is_open = true};
    heading->is_open &= *token != '{' && *token != ';';
    heading->depth += (*token == '(' || *token == '[') - (*token == ')' || *token == ']');
    return heading->is_open && heading->depth == 1 && *token == '*';
}

char *swt_source_restrict(const char *source)
{
    char *text = NULL, word[SWT_WORD_SIZE];
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    const char *copied = source;
    Heading in_code = {0};
    for (const char *c = swt_scan_blanks(source); *c; c = swt_scan_blanks(swt_scan_step(c))) {
        Heading in_directive = {0}, *heading = *c == '#' ? &in_directive : &in_code;
        while (!swt_scan_ends_line(c)) {
            const char *token = c;
            c = swt_scan_blanks(swt_scan_token(token, word));
            if (!follow(heading, token, word))
                continue;
            fprintf(stream, "%.*s restrict ", (int)(token + 1 - copied), copied);
            copied = token + 1;
        }
    }
    fputs(copied, stream);
    bool has_failed = ferror(stream);
    if (fclose(stream) == 0 && !has_failed)
        return text;
    free(text);
    return NULL;
}
