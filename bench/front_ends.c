/* The C side of front_ends.py: PROBLEM BUDGET [FILE]... With files it tunes their kernel from memory;
 * without, it asks and tells made-up times. */
#include <swarmtune/tuner.h>

#include <glib.h>
#include <stdio.h>

int main(int count, char **words)
{
    g_autofree char *problem = NULL;
    if (count < 3 || !g_file_get_contents(words[1], &problem, NULL, NULL))
        return 2;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    SwtTuner *tuner = swt_tuner_new(problem);
    swt_tuner_set(tuner, "budget", words[2]);
    for (int index = 3; index < count; index++) {
        char *bytes = NULL;
        gsize size = 0;
        g_file_get_contents(words[index], &bytes, &size, NULL);
        g_ptr_array_add(files, bytes);
        swt_tuner_add_file(tuner, words[index], bytes, size);
    }
    if (files->len)
        swt_tuner_tune(tuner);
    else
        while (swt_tuner_ask(tuner))
            swt_tuner_tell(tuner, swt_tuner_number(tuner, "x") + swt_tuner_number(tuner, "y"));
    int status = swt_tuner_error(tuner) != NULL;
    if (status)
        fprintf(stderr, "%s\n", swt_tuner_error(tuner));
    swt_tuner_free(tuner);
    return status;
}
