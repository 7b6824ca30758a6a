#include "capture/layer/source.h"

#include "capture/layer/files.h"
#include "capture/layer/macros.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    SwtFollower follower;
    const SwtGivenHeader *headers;
    size_t header_count;
    char *folders; /* of the -I options, each with its NUL */
    size_t folders_size;
    FILE *macros;
    SwtHeaderMacros header_macros;
    SwtObstacle obstacle;
} Flattener;

/* `name` is a real path, whose file is read once, or that of a header which the application gave as `text`.
 */
static SwtSourceFile *add_file(Flattener *flattener, const char *name, const char *text)
{
    SwtSourceFile *file = swt_follower_file(&flattener->follower, name);
    if (file)
        return file;
    size_t length = 0;
    char *read = text ? NULL : swt_read_whole(name, SWT_SOURCE_LIMIT, &length);
    if (text || (read && strlen(read) == length))
        file = swt_follower_add(&flattener->follower, name, swt_after_bom(text ?: read));
    free(read);
    if (!file)
        flattener->obstacle = SWT_OBSTACLE_HEADER_UNKNOWN;
    else if (strstr(file->text, "once"))
        snprintf(file->once, sizeof file->once, "SWARMTUNE_READ_%u", file->number);
    return file;
}

/* The folder is the first `length` bytes of `folder`. */
static SwtFileReading look_in(Flattener *flattener, const char *folder, size_t length, const char *name)
{
    char real[PATH_MAX], *path = NULL;
    if (asprintf(&path, "%.*s/%s", *name == '/' ? 0 : (int)length, folder, name) < 0) {
        flattener->obstacle = SWT_OBSTACLE_MEMORY;
        return (SwtFileReading){0};
    }
    SwtSourceFile *file = realpath(path, real) ? add_file(flattener, real, NULL) : NULL;
    if (!file)
        free(path);
    return (SwtFileReading){file, .path = file ? path : NULL};
}

/* Looks first in the folder of the path `beside`. Drivers differ on whether the working directory comes
 * before the -I folders. */
static SwtFileReading find_header(Flattener *flattener, const char *beside, const char *name)
{
    SwtFileReading found = {0};
    if (beside)
        found = look_in(flattener, beside, strrchr(beside, '/') - beside, name);
    if (found.file)
        return found;
    for (size_t index = 0; index < flattener->header_count; index++)
        if (strcmp(flattener->headers[index].name, name) == 0)
            return (SwtFileReading){.file = add_file(flattener, name, flattener->headers[index].text)};
    const char *end = flattener->folders + flattener->folders_size;
    for (const char *folder = flattener->folders; folder < end && !found.file; folder += strlen(folder) + 1)
        found = look_in(flattener, folder, strlen(folder), name);
    SwtFileReading here = look_in(flattener, ".", 1, name);
    if (!found.file)
        return here;
    if (here.file && strcmp(found.file->text, here.file->text) != 0)
        flattener->obstacle = SWT_OBSTACLE_HEADER_AMBIGUOUS;
    free(here.path);
    return found;
}

/* `header` starts with "name" or <name>. */
static SwtFileReading find_spelt(Flattener *flattener, const SwtFileReading *reading, const char *header)
{
    SwtFileReading found = {0};
    size_t length = swt_header_length(&(SwtLexeme){.text = header});
    char *name = length > 2 ? strndup(header + 1, length - 2) : NULL;
    if (name && !strchr(name, '\\'))
        found = find_header(flattener, *header == '"' ? reading->path : NULL, name);
    else
        flattener->obstacle = SWT_OBSTACLE_HEADER_UNKNOWN;
    free(name);
    return found;
}

typedef struct {
    Flattener *flattener;
    const SwtFileReading *reading;
} Alternatives;

static void add_alternative(void *data, const char *header, const char *condition)
{
    Flattener *flattener = ((Alternatives *)data)->flattener;
    SwtFileReading found = find_spelt(flattener, ((Alternatives *)data)->reading, header);
    if (found.file && !flattener->obstacle) {
        fprintf(flattener->follower.text, "#elif %s\n", condition);
        swt_follow_file(&flattener->follower, &found);
    }
    free(found.path);
}

static bool find_included(SwtFollower *follower, SwtFileReading *reading, const SwtLexeme *line,
                          SwtFileReading *found)
{
    Flattener *flattener = (Flattener *)follower;
    if (!swt_lexeme_is(line + 1, "include")) {
        flattener->obstacle = SWT_OBSTACLE_HEADER_UNKNOWN;
    } else if (line[2].kind != SWT_LEXEME_NAME) {
        *found = find_spelt(flattener, reading, line[2].text);
    } else {
        fputs("#if 0\n", follower->text);
        swt_header_macros_expand(&flattener->header_macros, line + 2, add_alternative,
                                 &(Alternatives){flattener, reading});
        fputs("#else\n#error swarmtune did not find the header that a macro names here\n#endif",
              follower->text);
        reading->copied = swt_lexeme_line_end(line)->text;
    }
    return !flattener->obstacle;
}

static void note_macro(FILE *macros, const SwtLexeme *name)
{
    for (const char *c = name->text; name->kind == SWT_LEXEME_NAME && c < name->text + name->length;) {
        if (!swt_splice_length(c))
            fputc(*c, macros);
        c += swt_splice_length(c) ?: 1;
    }
    fputc('\n', macros);
}

/* The flat text is built without folders to look in. Only the driver knows whether it has a <header> of its
 * own. */
static bool answer_has_include(Flattener *flattener, SwtFileReading *reading, const SwtLexeme *line,
                               const SwtLexeme *token)
{
    if (token > line &&
        (swt_lexeme_in(token - 1, "defined ifdef ifndef define") ||
         (token - 1 > line && swt_lexeme_is(token - 2, "defined") && swt_lexeme_is(token - 1, "("))))
        return true;
    if (!swt_lexeme_is_directive(line, "if elif") || !swt_lexeme_is(token + 1, "("))
        return false;
    SwtFileReading found = find_spelt(flattener, reading, token[2].text);
    free(found.path);
    swt_follow_copy(&flattener->follower, reading, token->text);
    fprintf(flattener->follower.text, "(%d", found.file != NULL);
    reading->copied = token[2].text + swt_header_length(token + 2);
    return found.file || *token[2].text == '"';
}

static bool read_lines(SwtFollower *follower, SwtFileReading *reading)
{
    Flattener *flattener = (Flattener *)follower;
    SWT_EACH_LINE(line, reading->file->tokens) {
        for (const SwtLexeme *token = line; token->kind != SWT_LEXEME_END; token++)
            if (swt_lexeme_in(token, "__has_include_next __has_include__") ||
                (swt_lexeme_is(token, "__has_include") && token->text >= reading->copied &&
                 !answer_has_include(flattener, reading, line, token)))
                flattener->obstacle = SWT_OBSTACLE_HEADER_UNKNOWN;
        if (swt_lexeme_is_directive(line, "define undef")) {
            note_macro(flattener->macros, line + 2);
            swt_follow_copy(follower, reading, line->text);
            swt_header_macros_note(&flattener->header_macros, line, follower->text, flattener->macros);
        }
        if (swt_is_pragma_once(line) && *reading->file->once)
            fprintf(flattener->macros, "%s\n", reading->file->once);
        if (flattener->obstacle || !swt_follow_line(follower, reading, line))
            return false;
    }
    swt_follow_copy(follower, reading, NULL);
    if (follower->depth > 1)
        fputs("\n\n", follower->text);
    return true;
}

static void report_limit(SwtFollower *follower, const char *path, bool is_too_deep)
{
    (void)path;
    (void)is_too_deep;
    ((Flattener *)follower)->obstacle = SWT_OBSTACLE_SOURCE_SIZE;
}

/* The length of the option that starts at `c`. Blanks between quotes are part of it. */
static size_t option_length(const char *c)
{
    size_t length = 0;
    for (bool is_quoted = false; c[length] && (is_quoted || !isspace((unsigned char)c[length])); length++) {
        if (c[length] == '\\' && c[length + 1])
            length++;
        else if (c[length] == '"')
            is_quoted = !is_quoted;
    }
    return length;
}

static const char *next_option(const char *c)
{
    return c + strspn(c, " \t\n\r\f\v");
}

static void write_path(FILE *stream, const char *option)
{
    for (const char *letter = option, *end = option + option_length(option); letter < end; letter++)
        if (*letter != '"' && *letter != '\\')
            fputc(*letter, stream);
}

/* `includes` gets a line for each -include. */
static SwtObstacle split_options(const char *options, FILE *kept, FILE *folders, FILE *includes)
{
    for (const char *c = next_option(options); *c; c = next_option(c + option_length(c))) {
        if (option_length(c) == strlen("-include") && strncmp(c, "-include", option_length(c)) == 0) {
            c = next_option(c + option_length(c));
            fputs("#include \"", includes);
            write_path(includes, c);
            fputs("\"\n", includes);
        } else if (*c == '@' || strncmp(c, "-i", 2) == 0 ||
                   strncmp(c, "--", 2) == 0) { /* -isystem and its like */
            return SWT_OBSTACLE_HEADER_UNKNOWN;
        } else if (strncmp(c, "-I", 2) == 0) {
            c = next_option(c + 2);
            write_path(folders, c);
            fputc('\0', folders);
        } else {
            fprintf(kept, "%s%.*s", ftell(kept) > 0 ? " " : "", (int)option_length(c), c);
        }
    }
    return SWT_OBSTACLE_NONE;
}

static SwtObstacle close_text(FILE *stream, SwtObstacle obstacle)
{
    bool has_failed = !stream || ferror(stream), is_long = stream && ftell(stream) > SWT_SOURCE_LIMIT;
    has_failed |= stream && fclose(stream) != 0;
    return has_failed ? SWT_OBSTACLE_MEMORY : is_long ? SWT_OBSTACLE_SOURCE_SIZE : obstacle;
}

static void note_options(Flattener *flattener, const char *options)
{
    for (const char *c = next_option(options); *c; c = next_option(c + option_length(c))) {
        if (strncmp(c, "-D", 2) != 0)
            continue;
        c = next_option(c + 2);
        swt_header_macros_note_option(&flattener->header_macros, c, option_length(c),
                                      flattener->follower.text, flattener->macros);
    }
}

/* Writes the source's text and macros anew. */
static void write_text(Flattener *flattener, SwtSourceFile *own, SwtSource *source)
{
    size_t sizes[2];
    free(source->text);
    free(source->macros);
    source->text = source->macros = NULL;
    flattener->follower.text = open_memstream(&source->text, &sizes[0]);
    flattener->follower.read_bytes = 0;
    flattener->macros = open_memstream(&source->macros, &sizes[1]);
    flattener->header_macros.has_grown = false;
    if (flattener->follower.text && flattener->macros) {
        note_options(flattener, source->options);
        swt_follow_file(&flattener->follower, &(SwtFileReading){.file = own});
    }
    flattener->obstacle =
        close_text(flattener->follower.text, close_text(flattener->macros, flattener->obstacle));
    /* Such pragmas would change a macro and not the one that tracks it. */
    if (!flattener->obstacle && (flattener->header_macros.has_failed ||
                                 (flattener->header_macros.first && strstr(source->text, "pop_macro"))))
        flattener->obstacle = SWT_OBSTACLE_HEADER_UNKNOWN;
}

SwtObstacle swt_source_flatten(const char *text, const char *options, const SwtGivenHeader *headers,
                               size_t header_count, SwtSource *source)
{
    static const SwtFollowRules rules = {find_included, read_lines, report_limit, .reentries = 1,
                                         .endless = "#error a header includes itself again and again\n"};
    Flattener flattener = {{.rules = &rules}, .headers = headers, .header_count = header_count};
    size_t sizes[2];
    SwtSourceFile own = {0};
    FILE *kept = open_memstream(&source->options, &sizes[0]), *whole = open_memstream(&own.text, &sizes[1]);
    FILE *folders = open_memstream(&flattener.folders, &flattener.folders_size);
    if (kept && folders && whole) {
        flattener.obstacle = split_options(options, kept, folders, whole);
        fputs(swt_after_bom(text), whole);
    }
    flattener.obstacle = close_text(kept, close_text(folders, close_text(whole, flattener.obstacle)));
    own.tokens = swt_lexemes_new(own.text ?: "");
    if (!own.tokens)
        flattener.obstacle = SWT_OBSTACLE_MEMORY;
    for (bool is_due = true; is_due && !flattener.obstacle; is_due = flattener.header_macros.has_grown)
        write_text(&flattener, &own, source);
    swt_header_macros_clear(&flattener.header_macros);
    free(own.tokens);
    free(own.text);
    swt_follower_free_files(&flattener.follower);
    free(flattener.folders);
    return flattener.obstacle;
}

static void write_pragmas(FILE *text, const char *pragma, const char *macros)
{
    for (const char *name = macros; name && *name; name = strchr(name, '\n') + 1)
        fprintf(text, "#pragma %s(\"%.*s\")\n", pragma, (int)strcspn(name, "\n"), name);
}

SwtObstacle swt_source_link(const SwtSource *const *units, size_t count, const char *options,
                            SwtSource *source)
{
    size_t size;
    FILE *text = open_memstream(&source->text, &size);
    SwtObstacle obstacle = SWT_OBSTACLE_NONE;
    for (size_t index = 0; index < count && text; index++) {
        const char *macros = index + 1 < count ? units[index]->macros : NULL;
        if (strcmp(units[index]->options, units[0]->options) != 0 || !units[index]->macros)
            obstacle = SWT_OBSTACLE_OPTIONS_DIFFER;
        write_pragmas(text, "push_macro", macros);
        fprintf(text, "%s\n\n", units[index]->text);
        write_pragmas(text, "pop_macro", macros);
    }
    options = next_option(options);
    if (asprintf(&source->options, "%s%s%s", units[0]->options, *options ? " " : "", options) < 0) {
        source->options = NULL;
        obstacle = SWT_OBSTACLE_MEMORY;
    }
    return close_text(text, obstacle);
}

void swt_source_hash(const SwtSource *source, char hash[SWT_HASH_SIZE])
{
    char parts[2][SWT_HASH_SIZE];
    swt_hash(source->text, strlen(source->text), parts[0]);
    swt_hash(source->options, strlen(source->options), parts[1]);
    swt_hash(parts, sizeof parts, hash);
}

void swt_source_clear(SwtSource *source)
{
    free(source->text);
    free(source->options);
    free(source->macros);
    *source = (SwtSource){0};
}
