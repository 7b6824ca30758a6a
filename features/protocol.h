/* Between swarmtune and swarmtune-analyse. The analyser is started with one word, and reads clang's bitcode
 * from a descriptor of its own. It then answers each line of JSON on its standard input with one on its
 * output. */
#pragma once

#define SWT_ANALYSER_WORD "serve"

enum { SWT_BITCODE_DESCRIPTOR = 3 };
