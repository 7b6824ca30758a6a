/* Command lines of GCC and Clang, and running such tools. */
#pragma once

#include "base/json.h"

typedef enum { SWT_CALL_OTHER, SWT_CALL_COMPILES, SWT_CALL_LINKS } SwtCompilerCallKind;

typedef enum {
    SWT_WORD_OPTION,
    SWT_WORD_SOURCE,
    SWT_WORD_INPUT,       /* any other file */
    SWT_WORD_FOR_LINKER,  /* an option that a compilation has no use for */
    SWT_WORD_OUTPUT,      /* -o with its value, and -c */
    SWT_WORD_SIDE_OUTPUT, /* asks for a further file, such as the dependencies */
} SwtWordRole;

typedef struct {
    GStrv words; /* the compiler first */
    SwtWordRole *roles;
    SwtCompilerCallKind kind;
    const char *output; /* or NULL */
} SwtCompilerCall;

/* Takes over the words. */
SwtCompilerCall swt_call_parse(GStrv words);
void swt_call_clear(SwtCompilerCall *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtCompilerCall, swt_call_clear)

/* An array of the words of one role, without the compiler. */
cJSON *swt_call_words(const SwtCompilerCall *call, SwtWordRole role);

/* The object that a call with -c makes of a source. */
char *swt_call_object(const SwtCompilerCall *call, const char *source);

/* Whether a text in the array matches the pattern. */
bool swt_words_match(const cJSON *words, const char *pattern);
void swt_words_append(GStrvBuilder *builder, const cJSON *words);

/* The path of the other family's compiler for the same language, or NULL. */
char *swt_other_compiler(const char *compiler, bool is_gcc);

/* Runs a tool in `folder`, or here, and returns what it prints. A failure's message has its complaint. */
char *swt_tool_run(const char *folder, const char *const *words, GError **error);
char *swt_tool_run_built(const char *folder, GStrvBuilder *builder, GError **error);
#define SWT_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
