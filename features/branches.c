#include "features/branches.h"

#include "problem/source/words.h"

#define BRANCHES SWT_IFS " " SWT_ELSES

static void append_line(GString *text, const SwtLexeme *line)
{
    g_string_append_len(text, line->text, swt_lexeme_line_end(line)->text - line->text);
    g_string_append_c(text, '\n');
}

static bool may_change_macros(const SwtLexeme *line)
{
    return swt_lexeme_is_directive(line, BRANCHES " endif define undef include") ||
           (swt_lexeme_is_directive(line, "pragma") &&
            swt_lexeme_in(line + 2, "OPENCL push_macro pop_macro"));
}

/* Branch 0 is the whole source. Returns how many others there are. */
static unsigned write_question(const SwtLexeme *tokens, GString *question)
{
    unsigned count = 0;
    g_string_append(question, "#define SWARMTUNE_TAKES_0\n");
    SWT_EACH_LINE(line, tokens) {
        if (may_change_macros(line))
            append_line(question, line);
        if (swt_lexeme_is_directive(line, BRANCHES))
            g_string_append_printf(question, "#define SWARMTUNE_TAKES_%u\n", ++count);
    }
    for (unsigned branch = 0; branch <= count; branch++)
        g_string_append_printf(question,
                               "#ifdef SWARMTUNE_TAKES_%u\n__kernel void swarmtune_branch_%u(__global int "
                               "*swarmtune_unused) {}\n#endif\n",
                               branch, branch);
    return count;
}

/* Such a source's conditionals may follow from more than its directives. */
static bool hides_macros(const char *text, const char *question)
{
    return strstr(question, "__COUNTER__") || strstr(question, "__LINE__") ||
           g_regex_match_simple("[\"(]\\s*(push|pop)_macro|^\\s*(%:|\\?\\?=)", text,
                                G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

char *swt_branches_resolve(const char *source, SwtHasKernel has_kernel, void *data)
{
    g_auto(SwtLexedSource) lexed = swt_source_lex(source, "");
    const SwtLexeme *tokens = lexed.tokens;
    g_autoptr(GString) question = g_string_new(NULL);
    if (write_question(tokens, question) == 0)
        return g_strdup(source);
    if (hides_macros(lexed.text, question->str) || !has_kernel(question->str, "swarmtune_branch_0", data))
        return NULL;
    GString *resolved = g_string_new(NULL);
    unsigned branch = 0, depth = 0, taken_depth = 0; /* the outer so many open branches are taken */
    const char *counted = lexed.text;
    SWT_EACH_LINE(line, tokens) {
        for (; counted < line->text; counted++)
            g_string_append(resolved, *counted == '\n' ? "\n" : "");
        if (swt_lexeme_is_directive(line, BRANCHES)) {
            g_autofree char *kernel = g_strdup_printf("swarmtune_branch_%u", ++branch);
            depth += swt_lexeme_is_directive(line, SWT_IFS);
            if (taken_depth + 1 >= depth)
                taken_depth = depth - !has_kernel(question->str, kernel, data);
        } else if (swt_lexeme_is_directive(line, "endif")) {
            depth--;
            taken_depth = MIN(taken_depth, depth);
        } else if (taken_depth == depth) {
            append_line(resolved, line);
            counted = swt_lexeme_line_end(line)->text + swt_lexeme_line_end(line)->length;
        }
    }
    return g_string_free(resolved, false);
}
