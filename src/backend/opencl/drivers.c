#include "backend/opencl/opencl.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>

static void read_registration(const char *folder, const char *name, GPtrArray *libraries)
{
    g_autofree char *path = g_canonicalize_filename(name, folder), *library = NULL;
    if (g_str_has_suffix(name, ".icd") && g_file_get_contents(path, &library, NULL, NULL))
        g_ptr_array_add(libraries, g_strdup(g_strstrip(library)));
}

/* As in ocl-icd, OCL_ICD_VENDORS names a folder of registrations, one of them, or a library. */
static GPtrArray *registered_libraries(void)
{
    GPtrArray *libraries = g_ptr_array_new_with_free_func(g_free);
    const char *usual = g_getenv("OPENCL_VENDOR_PATH"), *chosen = g_getenv("OCL_ICD_VENDORS");
    usual = usual && *usual ? usual : "/etc/OpenCL/vendors";
    g_autofree char *path = g_canonicalize_filename(chosen && *chosen ? chosen : usual, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));)
        read_registration(path, name, libraries);
    if (folder || !chosen)
        return libraries;
    g_autofree char *parent = g_canonicalize_filename(strchr(chosen, '/') ? "." : usual, NULL);
    read_registration(parent, chosen, libraries);
    if (strstr(chosen, ".so"))
        g_ptr_array_add(libraries, g_strdup(chosen));
    return libraries;
}

/* NULL for a driver that gives a platform. It stays loaded, since some crash when they are closed. */
static char *failure_of(const char *library)
{
    void *driver = dlopen(library, RTLD_LAZY);
    if (!driver)
        return g_strdup_printf("%s cannot be loaded (%s)", library, dlerror());
    void *(*find)(const char *) = dlsym(driver, "clGetExtensionFunctionAddress");
    __typeof__(&clIcdGetPlatformIDsKHR) list = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    cl_uint count = 0;
    return list && list(0, NULL, &count) == CL_SUCCESS && count > 0
               ? NULL
               : g_strdup_printf("%s gives no platform", library);
}

void swt_drivers_find_failures(unsigned platform_count, GPtrArray *failures)
{
    g_autoptr(GPtrArray) libraries = registered_libraries();
    for (guint index = 0; index < libraries->len && platform_count < libraries->len; index++) {
        char *failure = failure_of(libraries->pdata[index]);
        if (failure)
            g_ptr_array_add(failures, failure);
    }
}
