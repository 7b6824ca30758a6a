/* Where swarmtune's private programs and its layer are. */
#pragma once

#include "base/error.h"

/* Where `make install` puts them. A program that lies elsewhere, as a test does, may set it at its start. */
extern const char *swt_private_folder;

/* The path of the one that belongs to the running code, be that a program or a shared library: in its prefix,
 * which may have been moved, else beside it, as in a build tree or a package, else in swt_private_folder. */
char *swt_private_file(const char *name, GError **error);
