/* What the commands share. Each command is one file, and one line in the list in main.c. */
#pragma once

#include "base/json.h"
#include "base/option.h"

#include <stdio.h>

typedef struct SwtCommand SwtCommand;

/* `options` ends with an empty one. */
typedef void SwtOptionVisitor(const SwtCommand *command, const GOptionEntry *options, void *data);

typedef struct {
    const SwtCommand *command;
    char **words;        /* the command line from the command's name on */
    char **operands;     /* after swt_command_parse: NULL-terminated */
    char *database_path; /* --db, or NULL */
    gboolean wants_json; /* --json */
    cJSON *json;         /* printed when the command returns, if `wants_json`; a failure adds "error" */
    int child_status;    /* waitpid's, of a user's program; unless it is 0, the command ends the same way */
    struct SwtCluster *cluster; /* the devices to tune on; NULL for this process's */
    SwtOptionVisitor *visitor;  /* only for swt_command_visit_options */
    void *visitor_data;
} SwtInvocation;

struct SwtCommand {
    const char *name;
    const char *operands; /* for the usage line */
    const char *summary;
    const char *example;
    unsigned min_operands, max_operands;
    /* It starts by parsing its options. On failure the error is printed once, and its code chooses the exit
     * status. */
    bool (*run)(SwtInvocation *invocation, GError **error);
    /* Those that the next word chooses, named "THIS WORD"; NULL-terminated, or NULL. */
    const SwtCommand *const *subcommands;
};

/* The word that chooses the command: the last of its name. */
const char *swt_command_word(const SwtCommand *command);

/* The one of the NULL-terminated `commands` that `word` chooses, or NULL. */
const SwtCommand *swt_command_find(const SwtCommand *const *commands, const char *word);

/* Shows the options of a command without subcommands to `visitor`, by running it as far as its parsing. */
void swt_command_visit_options(const SwtCommand *command, SwtOptionVisitor *visitor, void *data);

/* Parses the command's own `options` (or NULL) with --db, --json and --help, and checks the number of
 * operands. Declare text options as G_OPTION_ARG_FILENAME, which takes them as they are in any locale. */
bool swt_command_parse(SwtInvocation *invocation, const GOptionEntry *options, GError **error);

/* The same for two lists of options. */
bool swt_command_parse_both(SwtInvocation *invocation, const GOptionEntry *own, const GOptionEntry *shared,
                            GError **error);

/* Prints "swarmtune: ..." to standard error. */
void swt_command_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
extern const SwtNotes swt_command_notes; /* the same, for the engine */
