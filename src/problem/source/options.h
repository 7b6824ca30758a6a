/* Build options as words. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Splits at blanks outside quotes, which stay. "-D X" and "-I X" each become one word without the blank. */
GStrv swt_options_split(const char *options);

/* Appends a word or several, with a blank before them where one is needed. */
void swt_options_append(GString *options, const char *words);

/* The folder of a word that is an -I option, or NULL. */
char *swt_option_folder(const char *word);

/* Appends an -I option that names `folder`, which is relative to `base`, from anywhere; unless it is there.
 */
void swt_options_add_folder(GString *options, const char *base, const char *folder);

/* Whether the word makes the compiler read a file in some way other than -I. */
bool swt_option_reads_file(const char *word);

/* Whether `options` sets the option `word` to any value, or implies it. */
bool swt_options_cover(const char *options, const char *word);

/* Appends a #define line for each -D option, and an #undef for each -U. */
void swt_options_append_directives(GString *directives, const char *options);
