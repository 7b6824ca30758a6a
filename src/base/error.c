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
