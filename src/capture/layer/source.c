#include "capture/layer/source.h"

#include "capture/layer/files.h"
#include "problem/source/scan.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 200, MAX_REENTRIES = 1 };

typedef struct File {
    struct File *next;
    unsigned number, open_count;
    char *path; /* the real one, or the name of a header that the application gave */
    char *text;
} File;

typedef struct {
    const SwtHeader *headers;
    size_t header_count;
    char *folders; /* of the -I options, each with its NUL */
    size_t folders_size;
    File *files;
    FILE *text, *macros;
    unsigned depth;
    SwtObstacle obstacle;
} Flattener;

/* One reading of a file. */
typedef struct {
    File *file;         /* NULL for the program's own text */
    const char *folder; /* in which it was found, or NULL */
    const char *copied; /* the text before this has been dealt with */
} Reading;

static void flatten(Flattener *flattener, Reading *reading);

static const char *skip_line(Flattener *flattener, const char *c)
{
    for (c = swt_scan_blanks(c); !swt_scan_ends_line(c); c = swt_scan_blanks(c)) {
        char word[SWT_WORD_SIZE];
        c = swt_scan_token(c, word);
        if (strncmp(word, "__has_include", strlen("__has_include")) == 0)
            flattener->obstacle = SWT_OBSTACLE_HEADER_UNKNOWN;
    }
    return c;
}

/* Without a `text` the file is read, once. */
static File *add_file(Flattener *flattener, const char *path, const char *text)
{
    for (File *file = flattener->files; file; file = file->next)
        if (strcmp(file->path, path) == 0)
            return file;
    File *file = malloc(sizeof *file);
    size_t length = text ? strlen(text) : 0;
    char *copy = text ? strdup(text) : swt_read_whole(path, SWT_SOURCE_LIMIT, &length), *name = strdup(path);
    if (!file || !copy || !name || strlen(copy) != length) {
        flattener->obstacle = SWT_OBSTACLE_HEADER_UNKNOWN;
        free(file);
        free(copy);
        free(name);
        return NULL;
    }
    *file = (File){flattener->files, flattener->files ? flattener->files->number + 1 : 0, 0, name, copy};
    return flattener->files = file;
}

static File *look_in(Flattener *flattener, const char *folder, const char *name, char path[PATH_MAX])
{
    char real[PATH_MAX];
    if (snprintf(path, PATH_MAX, "%s/%s", *name == '/' ? "" : folder, name) >= PATH_MAX ||
        !realpath(path, real))
        return NULL;
    return add_file(flattener, real, NULL);
}

/* Sets `path` for a header that is a file. Drivers differ on whether the working directory comes first. */
static File *find_header(Flattener *flattener, const char *beside, const char *name, char path[PATH_MAX])
{
    File *file = beside ? look_in(flattener, beside, name, path) : NULL;
    if (file)
        return file;
    *path = '\0';
    for (size_t index = 0; index < flattener->header_count; index++)
        if (strcmp(flattener->headers[index].name, name) == 0)
            return add_file(flattener, name, flattener->headers[index].text);
    const char *end = flattener->folders + flattener->folders_size;
    for (const char *folder = flattener->folders; folder < end && !file; folder += strlen(folder) + 1)
        file = look_in(flattener, folder, name, path);
    char other_path[PATH_MAX];
    File *here = look_in(flattener, ".", name, file ? other_path : path);
    if (file && here && strcmp(file->text, here->text) != 0)
        flattener->obstacle = SWT_OBSTACLE_HEADER_AMBIGUOUS;
    return file ?: here;
}

static void replace(Flattener *flattener, Reading *reading, const char *start, const char *end)
{
    fwrite(reading->copied, 1, start - reading->copied, flattener->text);
    reading->copied = end;
}

static void insert_file(Flattener *flattener, File *file, const char *folder)
{
    if (file->open_count > MAX_REENTRIES) { /* a guard keeps the compiler from getting here */
        fputs("#error a header includes itself again and again\n", flattener->text);
        return;
    }
    if (flattener->depth == MAX_DEPTH || ftell(flattener->text) > SWT_SOURCE_LIMIT) {
        flattener->obstacle = SWT_OBSTACLE_SOURCE_SIZE;
        return;
    }
    bool may_be_once = strstr(file->text, "once");
    if (may_be_once)
        fprintf(flattener->text, "#ifndef SWARMTUNE_READ_%u\n", file->number);
    file->open_count++;
    flattener->depth++;
    flatten(flattener, &(Reading){file, folder, file->text});
    flattener->depth--;
    file->open_count--;
    fputs(may_be_once ? "\n\n#endif\n" : "\n\n", flattener->text);
}

/* `line` is the directive's start, and `c` its operand. Returns the place after that. */
static const char *follow_include(Flattener *flattener, Reading *reading, const char *line, const char *c)
{
    size_t length = *c == '"' ? strcspn(c + 1, "\"\n") : *c == '<' ? strcspn(c + 1, ">\n") : 0;
    char *name = length > 0 && !swt_scan_ends_line(c + 1 + length) ? strndup(c + 1, length) : NULL;
    char *path = malloc(PATH_MAX);
    if (!name || !path || strchr(name, '\\'))
        flattener->obstacle = SWT_OBSTACLE_HEADER_UNKNOWN;
    else {
        File *file = find_header(flattener, *c == '"' ? reading->folder : NULL, name, path);
        c += length + 2;
        char *slash = strrchr(path, '/');
        if (slash)
            *slash = '\0';
        if (file) {
            replace(flattener, reading, line, c);
            insert_file(flattener, file, slash ? path : NULL);
        }
    }
    free(name);
    free(path);
    return c;
}

/* `c` is the place after the directive's mark. Returns how far it has read. */
static const char *follow_directive(Flattener *flattener, Reading *reading, const char *line, const char *c)
{
    char directive[SWT_WORD_SIZE], operand[SWT_WORD_SIZE];
    c = swt_scan_blanks(swt_scan_word(swt_scan_blanks(c), directive));
    const char *end = swt_scan_word(c, operand);
    if (strcmp(directive, "include") == 0)
        return follow_include(flattener, reading, line, c);
    if (strcmp(directive, "include_next") == 0 || strcmp(directive, "import") == 0)
        flattener->obstacle = SWT_OBSTACLE_HEADER_UNKNOWN;
    if (strcmp(directive, "define") == 0 || strcmp(directive, "undef") == 0)
        fprintf(flattener->macros, "%s\n", operand);
    if (strcmp(directive, "pragma") == 0 && strcmp(operand, "once") == 0 && reading->file) {
        replace(flattener, reading, line, end);
        fprintf(flattener->text, "#define SWARMTUNE_READ_%u", reading->file->number);
        fprintf(flattener->macros, "SWARMTUNE_READ_%u\n", reading->file->number);
    }
    return c;
}

static void flatten(Flattener *flattener, Reading *reading)
{
    static const char *const marks[] = {"#", "%:", "?\?="};
    if (strncmp(reading->copied, "\xef\xbb\xbf", 3) == 0)
        reading->copied += 3;
    for (const char *c = reading->copied; *c && !flattener->obstacle;
         c = swt_scan_step(skip_line(flattener, c))) {
        const char *line = c = swt_scan_blanks(c);
        for (size_t index = 0; index < sizeof marks / sizeof *marks; index++)
            if (strncmp(line, marks[index], strlen(marks[index])) == 0)
                c = follow_directive(flattener, reading, line,
                                     swt_scan_step(line + strlen(marks[index]) - 1));
    }
    fputs(reading->copied, flattener->text);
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

static SwtObstacle split_options(const char *options, FILE *kept, FILE *folders)
{
    for (const char *c = next_option(options); *c; c = next_option(c + option_length(c))) {
        if (*c == '@' || strncmp(c, "-i", 2) == 0 || strncmp(c, "--", 2) == 0) /* -include and its like */
            return SWT_OBSTACLE_HEADER_UNKNOWN;
        if (strncmp(c, "-I", 2) != 0) {
            fprintf(kept, "%s%.*s", ftell(kept) > 0 ? " " : "", (int)option_length(c), c);
            continue;
        }
        c = next_option(c + 2);
        for (const char *letter = c, *end = c + option_length(c); letter < end; letter++)
            if (*letter != '"' && *letter != '\\')
                fputc(*letter, folders);
        fputc('\0', folders);
    }
    return SWT_OBSTACLE_NONE;
}

static SwtObstacle close_text(FILE *stream, SwtObstacle obstacle)
{
    bool has_failed = !stream || ferror(stream), is_long = stream && ftell(stream) > SWT_SOURCE_LIMIT;
    has_failed |= stream && fclose(stream) != 0;
    return has_failed ? SWT_OBSTACLE_MEMORY : is_long ? SWT_OBSTACLE_SOURCE_SIZE : obstacle;
}

SwtObstacle swt_source_flatten(const char *text, const char *options, const SwtHeader *headers,
                               size_t header_count, SwtSource *source)
{
    Flattener flattener = {.headers = headers, .header_count = header_count};
    size_t sizes[3];
    FILE *kept = open_memstream(&source->options, &sizes[0]);
    FILE *folders = open_memstream(&flattener.folders, &flattener.folders_size);
    if (kept && folders)
        flattener.obstacle = split_options(options, kept, folders);
    flattener.obstacle = close_text(kept, close_text(folders, flattener.obstacle));
    flattener.text = open_memstream(&source->text, &sizes[1]);
    flattener.macros = open_memstream(&source->macros, &sizes[2]);
    if (flattener.text && flattener.macros)
        flatten(&flattener, &(Reading){.copied = text});
    for (File *file = flattener.files, *next; file; file = next) {
        next = file->next;
        free(file->path);
        free(file->text);
        free(file);
    }
    free(flattener.folders);
    return close_text(flattener.text, close_text(flattener.macros, flattener.obstacle));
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
