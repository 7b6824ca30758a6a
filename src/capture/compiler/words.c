#include "capture/compiler/words.h"

enum { COMPLAINT_BYTES = 2000 };

static bool matches(const char *pattern, const char *word)
{
    return g_regex_match_simple(pattern, word, G_REGEX_RAW, 0);
}

static SwtWordRole role_of(const char *word)
{
    if (*word != '-')
        return matches("\\.(c|cc|cp|cpp|cxx|c\\+\\+|C|CPP|(?i:f|for|ftn|fpp|f90|f95|f03|f08))$", word)
                   ? SWT_WORD_SOURCE
               : *word == '@' ? SWT_WORD_OPTION
                              : SWT_WORD_INPUT;
    if (matches("^-(c$|o)", word))
        return SWT_WORD_OUTPUT;
    if (matches("^-(M(M?D|P)$|M[FTQJ]|Wp,-M|save-temps|fstack-usage|fdump-|Wl,.*-(Map|dependency-file))",
                word))
        return SWT_WORD_SIDE_OUTPUT;
    return matches("^-([lL]|Wl,|(Xlinker|s|rdynamic|[Tuz])$)", word) ? SWT_WORD_FOR_LINKER : SWT_WORD_OPTION;
}

SwtCompilerCall swt_call_parse(GStrv words)
{
    SwtCompilerCall call = {words, g_new0(SwtWordRole, g_strv_length(words)), SWT_CALL_LINKS, NULL};
    bool is_other = false, names_language = false;
    for (size_t index = 1; words[index]; index++) {
        const char *word = words[index];
        SwtWordRole role = call.roles[index] = role_of(word);
        is_other |= matches(
            "^-(|E|S|MM?|r|fsyntax-only|###|cc1.*|-help.*|-version|print-.*|dump(version|machine))$", word);
        names_language |= g_str_has_prefix(word, "-x");
        if (g_str_equal(word, "-c"))
            call.kind = SWT_CALL_COMPILES;
        if (words[index + 1] &&
            matches("^-([oxIDULlBJTuz]|M[FTQJ]|i(nclude|macros|system|quote|dirafter|prefix|sysroot)|"
                    "X(linker|assembler|preprocessor|clang)|mllvm|target|-param|-sysroot)$",
                    word))
            call.roles[++index] = role;
        if (g_str_has_prefix(word, "-o"))
            call.output = word[2] ? word + 2 : words[index];
    }
    if (is_other || (names_language && call.kind == SWT_CALL_LINKS))
        call.kind = SWT_CALL_OTHER;
    return call;
}

void swt_call_clear(SwtCompilerCall *call)
{
    g_strfreev(call->words);
    g_free(call->roles);
}

cJSON *swt_call_words(const SwtCompilerCall *call, SwtWordRole role)
{
    cJSON *words = cJSON_CreateArray();
    for (size_t index = 1; call->words[index]; index++)
        if (call->roles[index] == role)
            cJSON_AddItemToArray(words, cJSON_CreateString(call->words[index]));
    return words;
}

char *swt_call_object(const SwtCompilerCall *call, const char *source)
{
    g_autofree char *name = g_path_get_basename(source);
    *strrchr(name, '.') = '\0';
    return call->output ? g_strdup(call->output) : g_strconcat(name, ".o", NULL);
}

bool swt_words_match(const cJSON *words, const char *pattern)
{
    SWT_JSON_FOR_EACH(word, words)
        if (matches(pattern, word->valuestring ?: ""))
            return true;
    return false;
}

void swt_words_append(GStrvBuilder *builder, const cJSON *words)
{
    SWT_JSON_FOR_EACH(word, words)
        g_strv_builder_add(builder, word->valuestring ?: "");
}

char *swt_tool_run_built(const char *folder, GStrvBuilder *builder, GError **error)
{
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return swt_tool_run(folder, (const char *const *)words, error);
}

char *swt_other_compiler(const char *compiler, bool is_gcc)
{
    bool is_plus = strstr(strrchr(compiler, '/'), "++");
    return g_find_program_in_path(is_gcc ? is_plus ? "clang++" : "clang" : is_plus ? "g++" : "gcc");
}

char *swt_tool_run(const char *folder, const char *const *words, GError **error)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    g_autofree char *output = NULL, *complaint = NULL;
    g_autoptr(GError) cause = NULL;
    int status = 0;
    if (g_spawn_sync(folder, (char **)words, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                     &complaint, &status, &cause) &&
        g_spawn_check_wait_status(status, &cause))
        return g_steal_pointer(&output);
    g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: %.*s", words[0], COMPLAINT_BYTES,
                complaint && *complaint ? g_strstrip(complaint) : cause->message);
    return NULL;
}
