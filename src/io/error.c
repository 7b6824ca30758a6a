#include "io/error.h"

GQuark swt_error_quark(void)
{
    return g_quark_from_static_string("swarmtune");
}
