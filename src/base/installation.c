#include "config.h"

#include "base/installation.h"

#include <dlfcn.h>
#include <link.h>

const char *swt_private_folder = SWT_PRIVATE_FOLDER;

/* The loader knows a shared library's path, and has an empty one for the main program. */
static char *code_folder(void)
{
    struct link_map *code = NULL;
    dladdr1((void *)code_folder, &(Dl_info){0}, (void **)&code, RTLD_DL_LINKMAP);
    g_autofree char *path =
        code && *code->l_name ? realpath(code->l_name, NULL) : g_file_read_link("/proc/self/exe", NULL);
    return g_path_get_dirname(path ?: "/");
}

char *swt_private_file(const char *name, GError **error)
{
    g_autofree char *own = code_folder();
    g_autofree char *from_program = g_strconcat("..", g_strrstr(SWT_PRIVATE_FOLDER, "/lib") ?: "/lib", NULL);
    const char *above = g_str_has_suffix(own, "/.libs") ? ".." : ""; /* libtool's folder in a build tree */
    const char *const folders[][2] = {
        {own, from_program},
        {own, PACKAGE},
        {own, ""},
        {own, above},
        {own, ".libs"},
        {swt_private_folder, ""},
        {swt_private_folder, ".libs"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(folders); index++) {
        g_autofree char *path = g_build_filename(folders[index][0], folders[index][1], name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_canonicalize_filename(path, NULL);
    }
    g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE, "%s/%s is missing; run 'make install'",
                swt_private_folder, name);
    return NULL;
}
