/* Which headers an #include with macros may name. Conditions are left to the compiler, so each macro may have
 * any of its definitions. The flattened text therefore tracks which one holds, in a macro of its own. */
#pragma once

#include "problem/source/lexeme.h"

#include <stdio.h>

typedef struct SwtLayerMacro SwtLayerMacro;

/* The macros that #include lines have been found to read. Starts zeroed. */
typedef struct {
    SwtLayerMacro *first;
    bool has_grown; /* a text that was written before then lacks something */
    bool has_failed;
} SwtHeaderMacros;

/* Takes note of a #define or #undef of such a macro, and writes the lines that track it. They belong before
 * it. `names` gets a line for the macro that they set. */
void swt_header_macros_note(SwtHeaderMacros *macros, const SwtLexeme *line, FILE *text, FILE *names);

/* The same for the `length` bytes after a -D option. Drivers differ on whether its quotes stay. */
void swt_header_macros_note_option(SwtHeaderMacros *macros, const char *option, size_t length, FILE *text,
                                   FILE *names);

/* Gets "name" or <name>, and the expression for #if under which the compiler reads that. */
typedef void SwtHeaderVisitor(void *data, const char *header, const char *condition);

/* Visits each header that the tokens up to the end of their line may expand to. */
void swt_header_macros_expand(SwtHeaderMacros *macros, const SwtLexeme *tokens, SwtHeaderVisitor *visit,
                              void *data);

void swt_header_macros_clear(SwtHeaderMacros *macros);
