#include "problem/source/scan.h"

#include <ctype.h>
#include <string.h>

const char *swt_scan_step(const char *c)
{
    for (c += *c != '\0'; *c == '\\';) {
        size_t blanks = strspn(c + 1, " \t\r");
        if (c[1 + blanks] != '\n')
            break;
        c += blanks + 2;
    }
    return c;
}

bool swt_scan_ends_line(const char *c)
{
    return !*c || *c == '\n' || *c == '\r';
}

const char *swt_scan_blanks(const char *c)
{
    while (!swt_scan_ends_line(c)) {
        if (*c == '/' && *swt_scan_step(c) == '*') {
            for (c = swt_scan_step(swt_scan_step(c)); *c && !(*c == '*' && *swt_scan_step(c) == '/');)
                c = swt_scan_step(c);
            c = swt_scan_step(c);
        } else if (*c == '/' && *swt_scan_step(c) == '/') {
            while (!swt_scan_ends_line(swt_scan_step(c)))
                c = swt_scan_step(c);
        } else if (!isspace((unsigned char)*c)) {
            break;
        }
        c = swt_scan_step(c);
    }
    return c;
}

const char *swt_scan_word(const char *c, char word[SWT_WORD_SIZE])
{
    size_t length = 0;
    for (; isalnum((unsigned char)*c) || *c == '_'; c = swt_scan_step(c))
        if (length < SWT_WORD_SIZE - 1)
            word[length++] = *c;
    word[length] = '\0';
    return c;
}

const char *swt_scan_token(const char *c, char word[SWT_WORD_SIZE])
{
    const char *end = swt_scan_word(c, word), first = *c;
    if (*word)
        return end;
    c = swt_scan_step(c);
    if (first != '"' && first != '\'')
        return c;
    while (!swt_scan_ends_line(c) && *c != first)
        c = swt_scan_step(*c == '\\' ? swt_scan_step(c) : c);
    return *c == first ? swt_scan_step(c) : c;
}
