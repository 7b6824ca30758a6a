/* The first copy keeps its names, so a name that the compiler would refuse alone is refused in company too.
 */
#include "problem/program.h"

#include "problem/definition.h"
#include "problem/source/rewrites.h"

bool swt_program_can_combine(const SwtProblem *problem)
{
    return swt_definition_of(problem)->copies.names != NULL;
}

static char *name_in_copy(const char *name, size_t position)
{
    return position == 0 ? g_strdup(name) : g_strdup_printf("swarmtune_copy%zu_%s", position, name);
}

static void append_code(GString *source, const SwtDefinition *definition, const SwtLaunch *launch)
{
    g_string_append(source, "#line 1 \"tuning parameters\"\n");
    g_string_append(source, launch->defines);
    g_string_append(source, launch->is_reference ? definition->reference.text : definition->kernel.text);
}

static void append_copy(GString *source, const SwtDefinition *definition, const SwtLaunch *launch,
                        size_t position)
{
    const SwtCopyPlan *plan = &definition->copies;
    for (char **macro = plan->macros; *macro; macro++)
        g_string_append_printf(source, "#pragma push_macro(\"%s\")\n", *macro);
    for (char **name = plan->names; *name && position > 0; name++) {
        g_autofree char *own = name_in_copy(*name, position);
        g_string_append_printf(source,
                               "#ifdef %s\n#error the compiler has a macro %s\n#endif\n#define %s %s\n",
                               *name, *name, *name, own);
    }
    append_code(source, definition, launch);
    for (char **name = plan->names; *name && position > 0; name++)
        g_string_append_printf(source, "#undef %s\n", *name);
    for (char **macro = plan->macros; *macro; macro++)
        g_string_append_printf(source, "#pragma pop_macro(\"%s\")\n", *macro);
}

/* Takes the text that a rewrite has made, in place of `source`. */
static void take_rewritten(GString *source, char *text)
{
    if (!text)
        g_error("failed to allocate a program's text");
    g_string_assign(source, text);
    free(text);
}

char *swt_program_source(const SwtProblem *problem, const SwtLaunch *const *launches, size_t count)
{
    g_return_val_if_fail(count == 1 || swt_program_can_combine(problem), NULL);
    GString *source = g_string_new("");
    for (size_t position = 0; position < count; position++) {
        if (count == 1)
            append_code(source, swt_definition_of(problem), launches[position]);
        else
            append_copy(source, swt_definition_of(problem), launches[position], position);
    }
    if (problem->captured.program)
        take_rewritten(source, swt_source_with_flags(source->str, launches[0]->options));
    return g_string_free(source, false);
}

SwtProgramText swt_program_text(const SwtProblem *problem, const SwtLaunch *const *launches, size_t count)
{
    const char *own = swt_problem_is_cuda(problem) ? "" : " -cl-kernel-arg-info";
    return (SwtProgramText){swt_program_source(problem, launches, count),
                            g_strconcat(launches[0]->options, own, NULL), launches[0]};
}

void swt_program_text_clear(SwtProgramText *program)
{
    g_free((char *)program->source);
    g_free((char *)program->options);
}

char *swt_program_kernel_name(const SwtLaunch *launch, size_t position)
{
    return name_in_copy(launch->kernel_name, position);
}
