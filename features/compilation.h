/* A source as clang compiles it and swarmtune-analyse holds it. */
#pragma once

#include "base/json.h"

typedef struct SwtCompilation SwtCompilation;

/* Fails with SWT_ERROR_MACHINE, saying what to install, where the analyser or clang is missing. */
bool swt_analyser_check(GError **error);

/* Starts both programs. Of the options, those that only a driver knows are left out. */
SwtCompilation *swt_compilation_start(const char *source, const char *options, GError **error);
void swt_compilation_free(SwtCompilation *compilation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtCompilation, swt_compilation_free)

/* The analyser's answer to one line of JSON; or, where clang finds errors in the source, an object that has
 * them as `errors`. After those, or a failure, the compilation can only be freed. Where the first request
 * names a kernel, so must the later ones. */
cJSON *swt_compilation_ask(SwtCompilation *compilation, const char *request, GError **error);

/* A digest of the source, the options and the two programs' versions. */
char *swt_compilation_key(const char *source, const char *options);
