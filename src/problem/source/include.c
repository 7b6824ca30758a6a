#include "problem/source/include.h"

#include <stdlib.h>
#include <string.h>

static void free_file(SwtSourceFile *file)
{
    free(file->name);
    free(file->text);
    free(file->tokens);
    free(file);
}

SwtSourceFile *swt_follower_file(const SwtFollower *follower, const char *name)
{
    SwtSourceFile *file = follower->files;
    while (file && strcmp(file->name, name) != 0)
        file = file->next;
    return file;
}

SwtSourceFile *swt_follower_add(SwtFollower *follower, const char *name, const char *text)
{
    SwtSourceFile *file = malloc(sizeof *file), *last = follower->files;
    if (!file)
        return NULL;
    *file = (SwtSourceFile){last, strdup(name), strdup(text), .number = last ? last->number + 1 : 0};
    file->tokens = file->text ? swt_lexemes_new(file->text) : NULL;
    if (file->name && file->tokens)
        return follower->files = file;
    free_file(file);
    return NULL;
}

void swt_follower_free_files(SwtFollower *follower)
{
    while (follower->files) {
        SwtSourceFile *file = follower->files;
        follower->files = file->next;
        free_file(file);
    }
}

bool swt_is_pragma_once(const SwtLexeme *line)
{
    return swt_lexeme_is_directive(line, "pragma") && swt_lexeme_is(line + 2, "once");
}

size_t swt_header_length(const SwtLexeme *token)
{
    if (*token->text != '"' && *token->text != '<')
        return 0;
    const char *ends = *token->text == '"' ? "\"\r\n" : ">\r\n";
    size_t last = 1 + strcspn(token->text + 1, ends);
    return token->text[last] == *ends ? last + 1 : 0;
}

void swt_follow_copy(SwtFollower *follower, SwtFileReading *reading, const char *end)
{
    end = end ?: strchr(reading->copied, '\0');
    fwrite(reading->copied, 1, end - reading->copied, follower->text);
    reading->copied = end;
}

bool swt_follow_line(SwtFollower *follower, SwtFileReading *reading, const SwtLexeme *line)
{
    if (swt_is_pragma_once(line) && *reading->file->once) {
        swt_follow_copy(follower, reading, line->text);
        fprintf(follower->text, "#define %s", reading->file->once);
        reading->copied = line[2].text + line[2].length;
    }
    if (!swt_lexeme_is_directive(line, SWT_INCLUDES))
        return true;
    SwtFileReading found = {0};
    swt_follow_copy(follower, reading, line->text);
    bool goes_on = follower->rules->find(follower, reading, line, &found);
    if (goes_on && found.file) {
        goes_on = swt_follow_file(follower, &found);
        reading->copied = line[2].text + swt_header_length(line + 2);
    }
    free(found.path);
    return goes_on;
}

bool swt_follow_file(SwtFollower *follower, SwtFileReading *reading)
{
    SwtSourceFile *file = reading->file;
    if (file->open_count > follower->rules->reentries) {
        fputs(follower->rules->endless, follower->text);
        return true;
    }
    bool is_too_deep = follower->depth > SWT_INCLUDE_DEPTH_LIMIT;
    follower->read_bytes += strlen(file->text);
    if (is_too_deep || follower->read_bytes > SWT_SOURCE_LIMIT) {
        follower->rules->report_limit(follower, reading->path, is_too_deep);
        return false;
    }
    if (*file->once)
        fprintf(follower->text, "#ifndef %s\n", file->once);
    reading->copied = file->text;
    file->open_count++;
    follower->depth++;
    bool is_read = follower->rules->read(follower, reading);
    follower->depth--;
    file->open_count--;
    if (*file->once)
        fputs("#endif\n", follower->text);
    return is_read;
}
