/* Conditions are left to the compiler, so every #include is replaced, active or not. A guarded header is left
 * out where it must have been read already, which keeps the text from growing with the number of ways to
 * reach it.
 */
#include "problem/source/include.h"

#include "problem/source/lexeme.h"

enum { DEPTH_LIMIT = 200, BRANCH_LIMIT = 1000, UNGUARDED_REENTRIES = 2, OUTERMOST_BRANCH = 1 };

typedef struct {
    char *text;
    SwtLexeme *tokens;
    char *once;           /* the macro that stands for its #pragma once, or NULL */
    char *guard;          /* a macro that is defined once the file has been read, and then empties it */
    bool has_guard_lines; /* its first line tests `guard` */
    unsigned open_count;  /* how often it is being read */
    unsigned read_under;  /* the branch in which it was last read, or 0 */
} File;

typedef struct {
    const SwtIncludeContext *context;
    GHashTable *files; /* by real path */
    GHashTable
        *definers;    /* a macro to the File that defines it, or to the Joiner if several lines touch it */
    GArray *branches; /* the numbers of the open branches of #if */
    unsigned branch_count;
    unsigned depth;
    size_t read_bytes;
    GString *text, *code;
    GError **error;
} Joiner;

/* One reading of a file. */
typedef struct {
    File *file;
    const char *path;
    const char *copied; /* the text before this has been dealt with */
    size_t line;        /* the number of the line at `copied` */
    unsigned outer_branches;
    bool lines_shifted; /* a #line mark may lie in a branch that the compiler skips */
} Reading;

static bool read_file(Joiner *joiner, const char *path);

static void file_free(void *data)
{
    File *file = data;
    g_free(file->text);
    g_free(file->tokens);
    g_free(file->once);
    g_free(file->guard);
    g_free(file);
}

static bool opens_branch(const SwtLexeme *line)
{
    return swt_lexeme_is_directive(line, "if ifdef ifndef");
}

static bool changes_branch(const SwtLexeme *line)
{
    return swt_lexeme_is_directive(line, "else elif elifdef elifndef");
}

static bool is_pragma_once(const SwtLexeme *line)
{
    return swt_lexeme_is_directive(line, "pragma") && swt_lexeme_is(line + 2, "once");
}

/* The macro of `#ifndef X` or `#if !defined(X)`, or NULL. */
static const SwtLexeme *tested_for_absence(const SwtLexeme *line)
{
    if (swt_lexeme_is_directive(line, "ifndef"))
        return line + 2;
    if (!swt_lexeme_is_directive(line, "if") || !swt_lexeme_is(line + 2, "!") ||
        !swt_lexeme_is(line + 3, "defined"))
        return NULL;
    size_t brackets = swt_lexeme_is(line + 4, "(");
    return swt_lexeme_line_end(line) == line + 5 + 2 * brackets ? line + 4 + brackets : NULL;
}

static void find_guards(File *file, unsigned number)
{
    g_autofree char *tested = NULL;
    bool guarded = false, surely_once = false;
    int depth = 0, position = 0;
    SWT_EACH_LINE(line, file->tokens) {
        if (is_pragma_once(line)) {
            surely_once |= depth == 0;
            if (!file->once)
                file->once = g_strdup_printf("SWARMTUNE_ONCE_%u", number);
        } else if (line->kind != SWT_LEXEME_END) {
            const SwtLexeme *macro = position == 0 ? tested_for_absence(line) : NULL;
            if (macro)
                tested = g_strndup(macro->text, macro->length);
            else if (position == 1)
                guarded =
                    tested && swt_lexeme_is_directive(line, "define") && swt_lexeme_is(line + 2, tested);
            else if (depth == 0 || (depth == 1 && changes_branch(line)))
                guarded = false;
            depth += opens_branch(line) - swt_lexeme_is_directive(line, "endif");
            position++;
        }
    }
    file->has_guard_lines = guarded;
    file->guard = g_strdup(guarded ? tested : surely_once ? file->once : NULL);
}

static File *open_file(Joiner *joiner, const char *real_path)
{
    File *file = g_hash_table_lookup(joiner->files, real_path);
    if (file)
        return file;
    const char *text = swt_snapshot_text(joiner->context->snapshot, real_path, joiner->error);
    if (!text)
        return NULL;
    file = g_new0(File, 1);
    file->text = swt_lexemes_clean(text);
    file->tokens = swt_lexemes_new(file->text);
    find_guards(file, g_hash_table_size(joiner->files));
    g_hash_table_insert(joiner->files, (char *)real_path, file);
    return file;
}

static G_GNUC_PRINTF(2, 3) void emit(Joiner *joiner, const char *format, ...)
{
    size_t start = joiner->text->len;
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(joiner->text, format, arguments);
    va_end(arguments);
    g_string_append(joiner->code, joiner->text->str + start);
}

static void skip_to(Reading *reading, const char *end)
{
    for (; reading->copied < end; reading->copied++)
        reading->line += *reading->copied == '\n';
}

static void copy_to(Joiner *joiner, Reading *reading, const char *end)
{
    g_string_append_len(joiner->text, reading->copied, end - reading->copied);
    g_string_append_len(joiner->code, reading->copied, end - reading->copied);
    skip_to(reading, end);
}

static void mark_line(Joiner *joiner, const Reading *reading)
{
    g_autofree char *path = g_strescape(reading->path, NULL);
    g_string_append_printf(joiner->text, "#line %zu \"%s\"\n", reading->line, path);
}

static bool fail_at(Joiner *joiner, Reading *reading, const char *place, const char *cause)
{
    skip_to(reading, place);
    return swt_fail(joiner->error, SWT_ERROR_INPUT, "%s: line %zu: %s", reading->path, reading->line, cause);
}

static unsigned *top_branch(const Joiner *joiner)
{
    return &g_array_index(joiner->branches, unsigned, joiner->branches->len - 1);
}

/* Whether nothing but reading the file sets or clears its guard. */
static bool owns_guard(const Joiner *joiner, const File *file)
{
    if (!file->guard || g_hash_table_contains(joiner->context->outside_words, file->guard))
        return false;
    void *definer = g_hash_table_lookup(joiner->definers, file->guard);
    return !definer || definer == file;
}

static bool surely_read(const Joiner *joiner, const File *file)
{
    bool read = file->open_count > 0;
    for (unsigned i = 0; i < joiner->branches->len; i++)
        read |= g_array_index(joiner->branches, unsigned, i) == file->read_under;
    return read && owns_guard(joiner, file);
}

static char *path_if_found(const Joiner *joiner, const char *folder, const char *name)
{
    bool alone = g_path_is_absolute(name) || g_str_equal(folder, ".");
    g_autofree char *path = alone ? g_strdup(name) : g_build_filename(folder, name, NULL);
    return swt_snapshot_find(joiner->context->snapshot, joiner->context->folder, path)
               ? g_steal_pointer(&path)
               : NULL;
}

/* The path of a header, given as "name" or <name>, or NULL. */
static char *find_header(const Joiner *joiner, const Reading *reading, const char *header)
{
    g_autofree char *name = g_strdelimit(g_strndup(header + 1, strlen(header) - 2), "\\", '/');
    g_autofree char *beside = g_path_get_dirname(reading->path);
    char *path = header[0] == '"' ? path_if_found(joiner, beside, name) : NULL;
    for (const char *const *folder = joiner->context->searched; *folder && !path; folder++)
        path = path_if_found(joiner, *folder, name);
    return path ? path : path_if_found(joiner, ".", name);
}

/* The "name" or <name> that starts at the token, or NULL. */
static char *header_at(const SwtLexeme *token)
{
    if (*token->text != '"' && *token->text != '<')
        return NULL;
    size_t length = strcspn(token->text + 1, *token->text == '"' ? "\"\n" : ">\n");
    return token->text[length + 1] == '\n' ? NULL : g_strndup(token->text, length + 2);
}

static bool refuse_include(Joiner *joiner, Reading *reading, const char *cause)
{
    if (*top_branch(joiner) == OUTERMOST_BRANCH)
        return fail_at(joiner, reading, reading->copied, cause);
    emit(joiner, "#error %s\n", cause);
    return true;
}

static bool follow_include(Joiner *joiner, Reading *reading, const SwtLexeme *line)
{
    if (!swt_lexeme_is(line + 1, "include"))
        return refuse_include(joiner, reading, "#import and #include_next are not supported; use #include");
    g_autofree char *header = header_at(line + 2);
    if (!header)
        return refuse_include(joiner, reading,
                              "#include must name its file, not a macro; choose among files with #if");
    g_autofree char *path = find_header(joiner, reading, header);
    if (path)
        return read_file(joiner, path);
    g_autofree char *cause = g_strdup_printf("cannot find the included file %s", header);
    return refuse_include(joiner, reading, cause);
}

/* The compiler gets no include paths, so it could not answer __has_include. */
static void answer_has_include(Joiner *joiner, Reading *reading, const SwtLexeme *line)
{
    for (const SwtLexeme *token = line; token->kind != SWT_LEXEME_END; token++) {
        bool asks = swt_lexeme_is(token, "__has_include") && swt_lexeme_is(token + 1, "(");
        g_autofree char *header = asks && token->text >= reading->copied ? header_at(token + 2) : NULL;
        if (!header)
            continue;
        g_autofree char *path = find_header(joiner, reading, header);
        copy_to(joiner, reading, token->text);
        emit(joiner, "(%d", path != NULL);
        skip_to(reading, token[2].text + strlen(header));
    }
}

static bool follow_branches(Joiner *joiner, Reading *reading, const SwtLexeme *line, bool is_guard)
{
    answer_has_include(joiner, reading, line);
    if (opens_branch(line)) {
        unsigned branch = is_guard ? *top_branch(joiner) : ++joiner->branch_count;
        g_array_append_val(joiner->branches, branch);
        return joiner->branches->len - 1 <= BRANCH_LIMIT ||
               fail_at(joiner, reading, line->text, "#if is nested more than 1000 deep");
    }
    if (joiner->branches->len == reading->outer_branches)
        return fail_at(joiner, reading, line->text, "this directive belongs to no #if");
    if (changes_branch(line))
        *top_branch(joiner) = ++joiner->branch_count;
    else
        g_array_set_size(joiner->branches, joiner->branches->len - 1);
    if (reading->lines_shifted) {
        copy_to(joiner, reading, swt_lexeme_line_end(line)->text + 1);
        mark_line(joiner, reading);
    }
    return true;
}

static void note_macro(Joiner *joiner, File *file, const SwtLexeme *line)
{
    char *name = g_strndup(line[2].text, line[2].length);
    void *definer = g_hash_table_lookup(joiner->definers, name);
    bool alone = swt_lexeme_is(line + 1, "define") && (!definer || definer == file);
    g_hash_table_insert(joiner->definers, name, alone ? (void *)file : (void *)joiner);
}

/* Deals with #include or #pragma once. */
static bool replace_line(Joiner *joiner, Reading *reading, const SwtLexeme *line)
{
    copy_to(joiner, reading, line->text);
    if (is_pragma_once(line))
        emit(joiner, "#define %s\n", reading->file->once);
    else if (!follow_include(joiner, reading, line))
        return false;
    skip_to(reading, swt_lexeme_line_end(line)->text + 1);
    mark_line(joiner, reading);
    reading->lines_shifted = true;
    return true;
}

static bool read_lines(Joiner *joiner, Reading *reading)
{
    File *file = reading->file;
    bool guard_follows = file->has_guard_lines && owns_guard(joiner, file);
    SWT_EACH_LINE(line, file->tokens) {
        const SwtLexeme *end = swt_lexeme_line_end(line);
        if (end > line && end[-1].kind == SWT_LEXEME_OPEN_COMMENT)
            return fail_at(joiner, reading, end[-1].text, "the comment is never closed");
        if (swt_lexeme_is_directive(line, "define undef")) {
            note_macro(joiner, file, line);
        } else if (is_pragma_once(line) || swt_lexeme_is_directive(line, "include include_next import")) {
            if (!replace_line(joiner, reading, line))
                return false;
        } else if (opens_branch(line) || changes_branch(line) || swt_lexeme_is_directive(line, "endif")) {
            if (!follow_branches(joiner, reading, line, guard_follows))
                return false;
            guard_follows = false;
        }
    }
    copy_to(joiner, reading, strchr(reading->copied, '\0'));
    return joiner->branches->len == reading->outer_branches ||
           swt_fail(joiner->error, SWT_ERROR_INPUT, "%s: an #if has no #endif", reading->path);
}

static bool read_file(Joiner *joiner, const char *path)
{
    File *file =
        open_file(joiner, swt_snapshot_find(joiner->context->snapshot, joiner->context->folder, path));
    if (!file)
        return false;
    if (surely_read(joiner, file)) {
        emit(joiner,
             "#ifndef %s\n#error a guarded header must be read again, which is not supported\n#endif\n",
             file->guard);
        return true;
    }
    if (file->open_count > UNGUARDED_REENTRIES) {
        emit(joiner, "#error this file includes itself again and again\n");
        return true;
    }
    if (joiner->depth > DEPTH_LIMIT)
        return swt_fail(joiner->error, SWT_ERROR_INPUT, "%s: the includes are nested more than %d deep", path,
                        DEPTH_LIMIT);
    joiner->read_bytes += strlen(file->text);
    if (joiner->read_bytes > SWT_TEXT_LIMIT)
        return swt_fail(joiner->error, SWT_ERROR_INPUT,
                        "%s: the source and its headers add up to more than %d MiB", path,
                        SWT_TEXT_LIMIT >> 20);
    Reading reading = {file, path, file->text, .line = 1, .outer_branches = joiner->branches->len};
    if (file->once)
        emit(joiner, "#ifndef %s\n", file->once);
    mark_line(joiner, &reading);
    file->open_count++;
    joiner->depth++;
    if (!read_lines(joiner, &reading))
        return false;
    joiner->depth--;
    file->open_count--;
    file->read_under = *top_branch(joiner);
    if (file->once)
        emit(joiner, "#endif\n");
    return true;
}

bool swt_include_join(const SwtIncludeContext *context, const char *const *paths, SwtJoinedSource *joined,
                      GError **error)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, file_free);
    g_autoptr(GHashTable) definers = swt_words_new();
    g_autoptr(GArray) branches = g_array_new(false, false, sizeof(unsigned));
    Joiner joiner = {context,
                     files,
                     definers,
                     branches,
                     OUTERMOST_BRANCH,
                     .text = g_string_new(""),
                     .code = g_string_new(""),
                     .error = error};
    g_array_append_val(branches, joiner.branch_count);
    bool ok = true;
    for (; *paths && ok; paths++)
        ok = read_file(&joiner, *paths);
    joined->text = g_string_free(joiner.text, !ok);
    joined->code = g_string_free(joiner.code, !ok);
    joined->files = ok ? (const char **)g_hash_table_get_keys_as_array(files, NULL) : NULL;
    return ok;
}
