#include "backend/cuda/libraries.h"

#include <dlfcn.h>
#include <gmodule.h>
#include <malloc.h>

enum { OLDEST_MAJOR = 12, KEPT_HEAP_BYTES = 128 << 20 };

SwtCudaLibraries swt_cuda;

static const char *toolkit(void)
{
    return g_getenv("CUDA_HOME") ?: g_getenv("CUDA_PATH") ?: "/usr/local/cuda";
}

static bool find(GModule *library, const char *name, void *function, GError **error)
{
    return g_module_symbol(library, name, function) ||
           swt_fail(error, SWT_ERROR_MACHINE, "%s has no %s; CUDA %d or later is needed",
                    g_module_name(library), name, OLDEST_MAJOR);
}
#define FIND(name, suffix, ...) find(library, #name suffix, (void *)&swt_cuda.name, error) &&

/* The file that holds a function, with links followed. */
static char *file_of(void *function)
{
    Dl_info place = {0};
    return (dladdr(function, &place) ? realpath(place.dli_fname, NULL) : NULL) ?: g_strdup("");
}

/* The newest whose code the driver runs. */
static GModule *open_compiler(int driver_major)
{
    GModule *library = NULL;
    for (int major = driver_major; !library && major >= OLDEST_MAJOR; major--) {
        g_autofree char *path = g_strdup_printf("%s/lib64/libnvrtc.so.%d", toolkit(), major);
        library = g_module_open(path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL)
                      ?: g_module_open(strrchr(path, '/') + 1, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
    }
    return library;
}

/* Beside the compiler, as in a toolkit, in conda and in NVIDIA's wheels; else where distributions put them.
 */
static char *find_headers(void)
{
    g_autofree char *compiler = file_of(swt_cuda.nvrtcVersion);
    static const char *const places[] = {"../../include", "../../../cuda_runtime/include",
                                         "../../../include"};
    for (size_t index = 0; index < G_N_ELEMENTS(places); index++) {
        g_autofree char *path = g_build_filename("/", compiler, places[index], NULL);
        g_autofree char *folder = g_canonicalize_filename(path, NULL);
        g_autofree char *header = g_build_filename(folder, "cuda_fp16.h", NULL);
        if (g_file_test(header, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

bool swt_cuda_load(GError **error)
{
    if (swt_cuda.versions)
        return true;
    /* The driver sets up eight channels a context, where one stream needs one. */
    g_setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", false);
    g_unsetenv("CUDA_LAUNCH_BLOCKING"); /* a timed launch begins only after its call has returned */
    int driver = 0, major = 0, minor = 0;
    GModule *library = g_module_open("libcuda.so.1", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
    if (!library || !(SWT_CUDA_DRIVER(FIND) SWT_CUDA(error, cuDriverGetVersion, &driver)))
        return false;
    library = open_compiler(driver / 1000);
    if (!library)
        return swt_fail(error, SWT_ERROR_MACHINE,
                        "NVRTC (libnvrtc.so.%d) is missing; install it, or name its toolkit in CUDA_HOME",
                        driver / 1000);
    if (!(SWT_CUDA_COMPILER(FIND) true))
        return false;
    /* Or the compiler's heap is returned and faulted in again for every build. */
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES / 4);
    swt_cuda.nvrtcVersion(&major, &minor);
    swt_cuda.compiler_version = 1000 * major + 10 * minor;
    swt_cuda.headers = find_headers();
    /* The driver's own version is only in its file's name. */
    g_autofree char *file = file_of(swt_cuda.cuInit);
    const char *release = g_strrstr(file, ".so.");
    swt_cuda.versions = g_strdup_printf("%d.%d (%s), NVRTC %d.%d", driver / 1000, driver % 1000 / 10,
                                        release ? release + strlen(".so.") : "unknown", major, minor);
    return true;
}

bool swt_cuda_succeeded(int status, const char *call, GError **error)
{
    if (status == 0)
        return true;
    const char *text = NULL;
    swt_cuda.cuGetErrorString(status, &text);
    g_set_error(error, SWT_DEVICE_ERROR,
                status == SWT_CUDA_OUT_OF_MEMORY ? SWT_DEVICE_ERROR_MEMORY : SWT_DEVICE_ERROR_FAILED,
                "%s: %s (%d)", call, text ?: "unknown error", status);
    return false;
}
