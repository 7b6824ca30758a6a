#include "cli/text_options.h"

GPtrArray *swt_text_options_parse(SwtExecution *execution, SwtInvocation *invocation,
                                  const SwtTextOption *options, size_t count, const GOptionEntry *flag,
                                  GError **error)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(texts, count);
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, count + 2);
    for (size_t index = 0; index < count; index++)
        entries[index] = (GOptionEntry){.long_name = options[index].name,
                                        .short_name = g_str_equal(options[index].name, "output") ? 'o' : 0,
                                        .arg = G_OPTION_ARG_FILENAME,
                                        .arg_data = &texts->pdata[index],
                                        .description = options[index].help,
                                        .arg_description = options[index].value};
    if (flag)
        entries[count] = *flag;
    return swt_execution_parse(execution, invocation, entries, error) ? g_steal_pointer(&texts) : NULL;
}

GStrv swt_text_options_settings(const SwtTextOption *options, char *const *texts, size_t count)
{
    GStrv settings = NULL;
    for (size_t index = 0; index < count; index++)
        if (texts[index])
            settings = g_environ_setenv(settings, options[index].name, texts[index], true);
    return settings;
}
