#include "capture/forecast/choices.h"

#include "problem/space/config.h"

SwtChoices swt_choices_list(SwtSpace *space)
{
    SwtChoices choices = {g_ptr_array_new_with_free_func(g_free), swt_tried_array_new()};
    g_autofree SwtChoice *config = g_new(SwtChoice, swt_config_width(space));
    for (bool has_more = swt_space_first(space, config); has_more; has_more = swt_space_next(space, config)) {
        g_autofree char *key = swt_config_key(space, config);
        if (swt_tried_append(choices.settings, key, false))
            g_ptr_array_add(choices.configs, swt_config_copy(space, config));
    }
    return choices;
}

void swt_choices_clear(SwtChoices *choices)
{
    g_clear_pointer(&choices->configs, g_ptr_array_unref);
    g_clear_pointer(&choices->settings, g_array_unref);
}
