#include "problem/source/own_group.h"

#include "problem/source/lexeme.h"

#include <stdlib.h>
#include <string.h>

/* `a` is the axis. Each name gets the prefix. */
#define PREFIX "swarmtune_"
#define SIDE PREFIX "get_local_size(" PREFIX "a)"
#define PLACE "(get_global_id(" PREFIX "a) - get_global_offset(" PREFIX "a))"
#define DEFINE(name, value) "size_t " PREFIX name "(unsigned " PREFIX "a) { return " value "; }\n"

#define REQUIREMENT "reqd_work_group_size"

static const char NAMES[] =
    "get_local_size get_enqueued_local_size get_local_id get_group_id get_num_groups " REQUIREMENT;

// clang-format off
#define DEFINITIONS \
    DEFINE("get_local_size", PREFIX "a == 0 ? %zu : " PREFIX "a == 1 ? %zu : " PREFIX "a == 2 ? %zu : 1") \
    DEFINE("get_enqueued_local_size", SIDE) \
    DEFINE("get_local_id", PLACE " %% " SIDE) \
    DEFINE("get_group_id", PLACE " / " SIDE) \
    DEFINE("get_num_groups", "get_global_size(" PREFIX "a) / " SIDE)
// clang-format on

bool swt_options_own_group(const char *options, size_t group[3])
{
    char *rest = strstr(options, SWT_OWN_GROUP_PREFIX);
    if (!rest)
        return false;
    rest += strlen(SWT_OWN_GROUP_PREFIX);
    for (unsigned axis = 0; axis < 3; axis++) {
        group[axis] = strtoul(rest, &rest, 10);
        if (group[axis] == 0 || (axis < 2 && *rest++ != 'x'))
            return false;
    }
    return true;
}

bool swt_source_reads_group(const char *source)
{
    SwtLexeme *tokens = swt_lexemes_new(source), *token = tokens;
    while (token && token->length > 0 && !swt_lexeme_in(token, NAMES))
        token++;
    bool reads = token && token->length > 0;
    free(tokens);
    return reads;
}

static void write_in_group(FILE *stream, const char *copied, const SwtLexeme *tokens, const void *data)
{
    const size_t *group = data;
    fprintf(stream, DEFINITIONS, group[0], group[1], group[2]);
    for (const SwtLexeme *token = tokens; token->length > 0; token++) {
        if (!swt_lexeme_in(token, NAMES))
            continue;
        bool is_requirement = swt_lexeme_is(token, REQUIREMENT);
        fprintf(stream, "%.*s%s", (int)(token->text - copied), copied,
                is_requirement ? "work_group_size_hint" : PREFIX);
        copied = token->text + (is_requirement ? token->length : 0);
    }
    fputs(copied, stream);
}

char *swt_source_in_group(const char *source, const size_t group[3])
{
    return swt_source_rewrite(source, write_in_group, group);
}
