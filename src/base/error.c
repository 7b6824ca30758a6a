#include "base/error.h"

GQuark swt_error_quark(void)
{
    return g_quark_from_static_string("swarmtune");
}

void swt_blank_controls(char *text)
{
    for (; *text; text++)
        *text = g_ascii_iscntrl(*text) ? ' ' : *text;
}

void swt_note(SwtNotes notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (notes.show)
        notes.show(text, notes.data);
}
