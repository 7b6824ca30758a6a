#include "base/terminal.h"

#include <glib.h>
#include <unistd.h>

typedef struct {
    FILE *target;
    unsigned char last_byte;
} Filter;

static Filter output, messages;

/* UTF-8 spells the controls U+0080 to U+009F as 0xC2 and their number. They become U+00A0, a space. */
static ssize_t write_filtered(void *cookie, const char *text, size_t length)
{
    Filter *filter = cookie;
    g_autofree unsigned char *plain = g_memdup2(text, length);
    for (unsigned char *byte = plain; byte < plain + length; filter->last_byte = *byte++) {
        if (g_ascii_iscntrl(*byte) && *byte != '\n' && *byte != '\t')
            *byte = ' ';
        else if (filter->last_byte == 0xC2 && *byte >= 0x80 && *byte < 0xA0)
            *byte = 0xA0;
    }
    return fwrite(plain, 1, length, filter->target) == length && fflush(filter->target) == 0 ? length : 0;
}

static FILE *filtered(Filter *filter, FILE *target, int buffering)
{
    filter->target = target;
    FILE *stream = fopencookie(filter, "w", (cookie_io_functions_t){.write = write_filtered});
    if (!stream)
        g_error("failed to allocate a stream");
    setvbuf(stream, NULL, buffering, 0);
    return stream;
}

void swt_terminal_protect(void)
{
    stdout = filtered(&output, stdout, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF);
    stderr = filtered(&messages, stderr, _IONBF);
}

FILE *swt_data_stream(FILE *stream)
{
    if (stream != stdout || !output.target || isatty(STDOUT_FILENO))
        return stream;
    fflush(stdout);
    return output.target;
}
