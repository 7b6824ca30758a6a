/* Puts included files in the place of their #include lines, so that what is hashed is what is built.
 * Conditions are left to the compiler: every #include is followed, active or not. Needs only libc.
 *
 * The texts of problems and of captured programs are both in stored keys, and are spelled differently. Each
 * has its SwtFollowRules, and neither may change by a byte. */
#pragma once

#include "problem/source/lexeme.h"

#include <stdio.h>

enum { SWT_INCLUDE_DEPTH_LIMIT = 200, SWT_SOURCE_LIMIT = 16 << 20 };

typedef struct SwtSourceFile {
    struct SwtSourceFile *next;
    char *name, *text;
    SwtLexeme *tokens;
    unsigned number;     /* in the order of adding */
    unsigned open_count; /* how often it is being read */
    char once[32];       /* the macro that stands for its #pragma once, where the rules give it one */
} SwtSourceFile;

/* One reading of a file. */
typedef struct {
    SwtSourceFile *file;
    char *path;         /* by which it was found; NULL for a text in memory */
    const char *copied; /* the text before this has been dealt with */
} SwtFileReading;

typedef struct SwtFollower SwtFollower;

/* The functions return false to give up. */
typedef struct {
    /* Sets the file and path, from malloc, of what an include `line` names. Without a file, the follower
     * leaves the line to this function. */
    bool (*find)(SwtFollower *follower, SwtFileReading *reading, const SwtLexeme *line,
                 SwtFileReading *found);
    /* Calls swt_follow_line for each line, and copies the rest. */
    bool (*read)(SwtFollower *follower, SwtFileReading *reading);
    /* Hears that `path` is nested too deep, or else makes the text too long. */
    void (*report_limit)(SwtFollower *follower, const char *path, bool is_too_deep);
    unsigned reentries;  /* how often a file is read again inside itself */
    const char *endless; /* the line that then stands for it, which a guard keeps from the compiler */
} SwtFollowRules;

struct SwtFollower {
    const SwtFollowRules *rules;
    FILE *text;
    SwtSourceFile *files;
    unsigned depth;
    size_t read_bytes;
};

/* The file that was added under this name, or NULL. */
SwtSourceFile *swt_follower_file(const SwtFollower *follower, const char *name);

/* Copies the name and the text. NULL without memory. */
SwtSourceFile *swt_follower_add(SwtFollower *follower, const char *name, const char *text);

void swt_follower_free_files(SwtFollower *follower);

/* Appends the file of `reading`, with all that it includes. */
bool swt_follow_file(SwtFollower *follower, SwtFileReading *reading);

/* Replaces an include or a #pragma once, as far as its operand goes. */
bool swt_follow_line(SwtFollower *follower, SwtFileReading *reading, const SwtLexeme *line);

/* Appends the file's text up to `end`, or all of it for NULL. */
void swt_follow_copy(SwtFollower *follower, SwtFileReading *reading, const char *end);

bool swt_is_pragma_once(const SwtLexeme *line);

/* The length of the "name" or <name> that starts at the token, or 0. */
size_t swt_header_length(const SwtLexeme *token);
