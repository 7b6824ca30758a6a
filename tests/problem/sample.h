/* Small problems for tests. In their JSON, ' stands for " and ` for '. */
#pragma once

#include "problem/program.h"
#include "tests/support/command.h"

/* Parts that are NULL take their defaults. */
typedef struct {
    const char *parameters; /* V in 1, 2, 4 */
    const char *conditions;
    const char *launch;    /* 64 work-items in groups of 8 */
    const char *arguments; /* SAMPLE_OUTPUT */
    const char *kernel;    /* more members of KernelSpecification */
    const char *files;     /* 'k.cl' */
    const char *top;       /* more members of the document */
    const char *source;    /* of k.cl; writes V to each element */
    const char *folder;
    SwtProblemOptions options;
} Sample;

#define SAMPLE_OUTPUT "{'Name':'o','Type':'float','MemoryType':'Vector','Size':64}"

/* Writes the files and loads them. The problem lasts until the test ends, like every result here. */
SwtProblem *sample_load(Sample sample);
#define LOAD(...) sample_load((Sample){__VA_ARGS__})

/* Asserts that loading fails with a message that names the file and contains `part`. */
void sample_refused(const char *part, Sample sample);
#define REFUSED(part, ...) sample_refused(part, (Sample){__VA_ARGS__})

void sample_warned(const SwtProblem *problem, const char *part);

/* The launch of the start configuration with changes such as "V=2", or its error. */
SwtLaunch *sample_launch(const SwtProblem *problem, const char *changes);
const char *sample_launch_error(const SwtProblem *problem, const char *changes);

void *sample_fill(const SwtProblem *problem, size_t argument);

void *sample_keep(void *block);
