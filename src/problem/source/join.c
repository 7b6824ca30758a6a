/* A guarded header is left out where it must have been read already, which keeps the text from growing with
 * the number of ways to reach it. */
#include "problem/source/join.h"

#include "problem/source/host_headers.h"
#include "problem/source/include.h"
#include "problem/source/words.h"

enum { BRANCH_LIMIT = 1000, OUTERMOST_BRANCH = 1 };

typedef struct {
    char *macro;         /* is defined once the file has been read, and then empties it; or NULL */
    bool has_lines;      /* the file's first line tests it */
    unsigned read_under; /* the branch in which the file was last read, or 0 */
} Guard;

typedef struct {
    SwtFollower follower;
    const SwtIncludeContext *context;
    GPtrArray *paths; /* the real ones of the files */
    GArray *guards;   /* by the files' numbers */
    GHashTable
        *definers;    /* a macro to the file that defines it, or to the Joiner if several lines touch it */
    GArray *branches; /* the numbers of the open branches of #if */
    unsigned branch_count;
    char *code; /* what the follower writes */
    size_t code_size, marked_size;
    GString *marked; /* the first `marked_size` bytes of that, with #line marks */
    GError **error;
} Joiner;

/* Counts the lines of a reading, forwards only. */
typedef struct {
    const char *place;
    size_t number;
} LineCount;

static Guard *guard_of(const Joiner *joiner, const SwtSourceFile *file)
{
    return &g_array_index(joiner->guards, Guard, file->number);
}

static void guard_clear(void *guard)
{
    g_free(((Guard *)guard)->macro);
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

static Guard find_guard(SwtSourceFile *file)
{
    g_autofree char *tested = NULL;
    bool guarded = false, surely_once = false;
    int depth = 0, position = 0;
    SWT_EACH_LINE(line, file->tokens) {
        if (swt_is_pragma_once(line)) {
            surely_once |= depth == 0;
            g_snprintf(file->once, sizeof file->once, "SWARMTUNE_ONCE_%u", file->number);
        } else if (line->kind != SWT_LEXEME_END) {
            const SwtLexeme *macro = position == 0 ? tested_for_absence(line) : NULL;
            if (macro)
                tested = swt_lexeme_copy(macro);
            else if (position == 1)
                guarded =
                    tested && swt_lexeme_is_directive(line, "define") && swt_lexeme_is(line + 2, tested);
            else if (depth == 0 || (depth == 1 && swt_lexeme_is_directive(line, SWT_ELSES)))
                guarded = false;
            depth += swt_line_nesting(line);
            position++;
        }
    }
    return (Guard){g_strdup(guarded ? tested : surely_once ? file->once : NULL), .has_lines = guarded};
}

static SwtSourceFile *open_file(Joiner *joiner, const char *path)
{
    const char *real_path = swt_snapshot_find(joiner->context->snapshot, joiner->context->folder, path);
    SwtSourceFile *file = swt_follower_file(&joiner->follower, real_path);
    const char *text = file ? NULL : swt_snapshot_text(joiner->context->snapshot, real_path, joiner->error);
    if (!text)
        return file;
    g_autofree char *clean = swt_source_clean(text);
    file = swt_follower_add(&joiner->follower, real_path, clean);
    if (!file) {
        g_set_error(joiner->error, SWT_ERROR, SWT_ERROR_INPUT, "%s: there is not enough memory to read it",
                    path);
        return NULL;
    }
    Guard guard = find_guard(file);
    g_array_append_val(joiner->guards, guard);
    g_ptr_array_add(joiner->paths, (char *)real_path);
    return file;
}

static size_t count_lines(LineCount *count, const char *end)
{
    for (; count->place < end; count->place++)
        count->number += *count->place == '\n';
    return count->number;
}

static void update_marked(Joiner *joiner)
{
    fflush(joiner->follower.text);
    g_string_append(joiner->marked, joiner->code + joiner->marked_size);
    joiner->marked_size = joiner->code_size;
}

static void mark_line(Joiner *joiner, const SwtFileReading *reading, LineCount *count)
{
    g_autofree char *path = g_strescape(reading->path, NULL);
    update_marked(joiner);
    g_string_append_printf(joiner->marked, "#line %zu \"%s\"\n", count_lines(count, reading->copied), path);
}

static bool fail_at(Joiner *joiner, const SwtFileReading *reading, const SwtLexeme *token, const char *cause)
{
    return swt_fail(joiner->error, SWT_ERROR_INPUT, "%s: line %zu: %s", reading->path,
                    count_lines(&(LineCount){reading->file->text, 1}, token->text), cause);
}

static void report_limit(SwtFollower *follower, const char *path, bool is_too_deep)
{
    GError **error = ((Joiner *)follower)->error;
    if (is_too_deep)
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: the includes are nested more than %d deep", path,
                    SWT_INCLUDE_DEPTH_LIMIT);
    else
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT,
                    "%s: the source and its headers add up to more than %d MiB", path,
                    SWT_SOURCE_LIMIT >> 20);
}

static unsigned *top_branch(const Joiner *joiner)
{
    return &g_array_index(joiner->branches, unsigned, joiner->branches->len - 1);
}

/* Whether nothing but reading the file sets or clears its guard. */
static bool owns_guard(const Joiner *joiner, const SwtSourceFile *file)
{
    const char *macro = guard_of(joiner, file)->macro;
    if (!macro || g_hash_table_contains(joiner->context->outside_words, macro))
        return false;
    void *definer = g_hash_table_lookup(joiner->definers, macro);
    return !definer || definer == file;
}

/* Leaves `reading` without a file where that has surely been read. */
static bool start_reading(Joiner *joiner, SwtFileReading *reading)
{
    SwtSourceFile *file = open_file(joiner, reading->path);
    if (!file)
        return false;
    bool is_read = file->open_count > 0;
    for (unsigned i = 0; i < joiner->branches->len; i++)
        is_read |= g_array_index(joiner->branches, unsigned, i) == guard_of(joiner, file)->read_under;
    if (is_read && owns_guard(joiner, file))
        fprintf(joiner->follower.text,
                "#ifndef %s\n#error a guarded header must be read again, which is not supported\n#endif\n",
                guard_of(joiner, file)->macro);
    else
        reading->file = file;
    return true;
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
static char *find_header(const Joiner *joiner, const SwtFileReading *reading, const char *header)
{
    g_autofree char *name = g_strdelimit(g_strndup(header + 1, strlen(header) - 2), "\\", '/');
    g_autofree char *beside = g_path_get_dirname(reading->path);
    char *path = header[0] == '"' ? path_if_found(joiner, beside, name) : NULL;
    for (const char *const *folder = joiner->context->searched; *folder && !path; folder++)
        path = path_if_found(joiner, *folder, name);
    return path ? path : path_if_found(joiner, ".", name);
}

static bool refuse_include(Joiner *joiner, const SwtFileReading *reading, const SwtLexeme *line,
                           const char *cause)
{
    if (*top_branch(joiner) == OUTERMOST_BRANCH)
        return fail_at(joiner, reading, line, cause);
    fprintf(joiner->follower.text, "#error %s\n", cause);
    return true;
}

static bool find_included(SwtFollower *follower, SwtFileReading *reading, const SwtLexeme *line,
                          SwtFileReading *found)
{
    Joiner *joiner = (Joiner *)follower;
    if (!swt_lexeme_is(line + 1, "include"))
        return refuse_include(joiner, reading, line,
                              "#import and #include_next are not supported; use #include");
    g_autofree char *header = g_strndup(line[2].text, swt_header_length(line + 2));
    if (!*header)
        return refuse_include(joiner, reading, line,
                              "#include must name its file, not a macro; choose among files with #if");
    found->path = find_header(joiner, reading, header);
    if (found->path)
        return start_reading(joiner, found);
    if (joiner->context->is_cuda) {
        g_autofree char *name = g_strndup(header + 1, strlen(header) - 2);
        if (swt_host_header(name))
            fputs(swt_host_header(name), follower->text);
        else
            fprintf(follower->text, "#include %s\n", header);
        return true;
    }
    g_autofree char *cause = g_strdup_printf("cannot find the included file %s", header);
    return refuse_include(joiner, reading, line, cause);
}

/* The compiler gets no include paths, so it could not answer __has_include. */
static void answer_has_include(Joiner *joiner, SwtFileReading *reading, const SwtLexeme *line)
{
    for (const SwtLexeme *token = line; token->kind != SWT_LEXEME_END; token++) {
        bool asks = swt_lexeme_is(token, "__has_include") && swt_lexeme_is(token + 1, "(");
        size_t length = asks && token->text >= reading->copied ? swt_header_length(token + 2) : 0;
        if (length == 0)
            continue;
        g_autofree char *header = g_strndup(token[2].text, length);
        g_autofree char *path = find_header(joiner, reading, header);
        if (!path && joiner->context->is_cuda)
            continue;
        swt_follow_copy(&joiner->follower, reading, token->text);
        fprintf(joiner->follower.text, "(%d", path != NULL);
        reading->copied = token[2].text + length;
    }
}

static bool follow_branches(Joiner *joiner, SwtFileReading *reading, const SwtLexeme *line, bool is_guard,
                            unsigned outer_branches)
{
    answer_has_include(joiner, reading, line);
    if (swt_lexeme_is_directive(line, SWT_IFS)) {
        unsigned branch = is_guard ? *top_branch(joiner) : ++joiner->branch_count;
        g_array_append_val(joiner->branches, branch);
        return joiner->branches->len - 1 <= BRANCH_LIMIT ||
               fail_at(joiner, reading, line, "#if is nested more than 1000 deep");
    }
    if (joiner->branches->len == outer_branches)
        return fail_at(joiner, reading, line, "this directive belongs to no #if");
    if (swt_lexeme_is_directive(line, SWT_ELSES))
        *top_branch(joiner) = ++joiner->branch_count;
    else
        g_array_set_size(joiner->branches, joiner->branches->len - 1);
    return true;
}

static void note_macro(Joiner *joiner, SwtSourceFile *file, const SwtLexeme *line)
{
    char *name = swt_lexeme_copy(line + 2);
    void *definer = g_hash_table_lookup(joiner->definers, name);
    bool alone = swt_lexeme_is(line + 1, "define") && (!definer || definer == file);
    g_hash_table_insert(joiner->definers, name, alone ? (void *)file : (void *)joiner);
}

static bool read_lines(SwtFollower *follower, SwtFileReading *reading)
{
    Joiner *joiner = (Joiner *)follower;
    SwtSourceFile *file = reading->file;
    unsigned outer_branches = joiner->branches->len;
    bool guard_follows = guard_of(joiner, file)->has_lines && owns_guard(joiner, file);
    bool lines_shifted = false; /* a #line mark may lie in a branch that the compiler skips */
    LineCount count = {file->text, 1};
    mark_line(joiner, reading, &count);
    SWT_EACH_LINE(line, file->tokens) {
        const SwtLexeme *end = swt_lexeme_line_end(line);
        if (end > line && end[-1].kind == SWT_LEXEME_OPEN_COMMENT)
            return fail_at(joiner, reading, end - 1, "the comment is never closed");
        if (swt_lexeme_is_directive(line, "define undef")) {
            note_macro(joiner, file, line);
        } else if (swt_is_pragma_once(line) || swt_lexeme_is_directive(line, SWT_INCLUDES)) {
            if (!swt_follow_line(follower, reading, line))
                return false;
            if (swt_is_pragma_once(line))
                fputc('\n', follower->text);
            reading->copied = end->text + end->length;
            mark_line(joiner, reading, &count);
            lines_shifted = true;
        } else if (swt_lexeme_is_directive(line, SWT_IFS " " SWT_ELSES " endif")) {
            if (!follow_branches(joiner, reading, line, guard_follows, outer_branches))
                return false;
            guard_follows = false;
            if (lines_shifted && !swt_lexeme_is_directive(line, SWT_IFS)) {
                swt_follow_copy(follower, reading, end->text + end->length);
                mark_line(joiner, reading, &count);
            }
        }
    }
    swt_follow_copy(follower, reading, NULL);
    guard_of(joiner, file)->read_under = *top_branch(joiner);
    return joiner->branches->len == outer_branches ||
           swt_fail(joiner->error, SWT_ERROR_INPUT, "%s: an #if has no #endif", reading->path);
}

static bool read_files(Joiner *joiner, const char *const *paths)
{
    for (; *paths; paths++) {
        SwtFileReading reading = {.path = (char *)*paths};
        if (!start_reading(joiner, &reading) ||
            (reading.file && !swt_follow_file(&joiner->follower, &reading)))
            return false;
    }
    update_marked(joiner);
    return !ferror(joiner->follower.text) ||
           swt_fail(joiner->error, SWT_ERROR_INPUT, "there is not enough memory for the source");
}

bool swt_include_join(const SwtIncludeContext *context, const char *const *paths, SwtJoinedSource *joined,
                      GError **error)
{
    static const SwtFollowRules rules = {find_included, read_lines, report_limit, .reentries = 2,
                                         .endless = "#error this file includes itself again and again\n"};
    g_autoptr(GHashTable) definers = swt_words_new();
    g_autoptr(GArray) branches = g_array_new(false, false, sizeof(unsigned));
    g_autoptr(GArray) guards = g_array_new(false, false, sizeof(Guard));
    g_array_set_clear_func(guards, guard_clear);
    Joiner joiner = {{.rules = &rules}, context,          g_ptr_array_new(),          guards,        definers,
                     branches,          OUTERMOST_BRANCH, .marked = g_string_new(""), .error = error};
    g_array_append_val(branches, joiner.branch_count);
    joiner.follower.text = open_memstream(&joiner.code, &joiner.code_size);
    bool ok = joiner.follower.text
                  ? read_files(&joiner, paths)
                  : swt_fail(error, SWT_ERROR_INPUT, "there is not enough memory for the source");
    g_clear_pointer(&joiner.follower.text, fclose);
    swt_follower_free_files(&joiner.follower);
    if (!ok)
        g_clear_pointer(&joiner.code, free);
    g_ptr_array_add(joiner.paths, NULL);
    *joined = (SwtJoinedSource){g_string_free(joiner.marked, !ok), joiner.code,
                                (const char **)g_ptr_array_free(joiner.paths, !ok)};
    return ok;
}
