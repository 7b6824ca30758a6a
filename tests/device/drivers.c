/* Drivers that do not start, and their caches. */
#include "tests/support/command.h"

#include <ftw.h>
#include <unistd.h>

static void write_matrix(void)
{
    test_write("a.mtx", "%%%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 3\n");
}

static unsigned compiled_files;

static int count_compiled(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                          G_GNUC_UNUSED struct FTW *walk)
{
    compiled_files += g_str_has_suffix(path, ".so");
    return 0;
}

static int cut_compiled(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *walk)
{
    return g_str_has_suffix(path, ".so") ? truncate(path, 0) : 0;
}

static void test_damaged_cache(void)
{
    write_matrix();
    test_run(0, "run spgemm a.mtx");
    g_assert_cmpint(nftw("cache/swarmtune/drivers", count_compiled, 8, FTW_PHYS), ==, 0);
    g_assert_cmpuint(compiled_files, >, 0);
    g_assert_cmpint(nftw("cache", cut_compiled, 8, FTW_PHYS), ==, 0);
    test_assert_contains(test_run(0, "run spgemm a.mtx --verify --output /dev/stdout")->output, "1 1 9");
    g_assert_false(g_file_test("cache/pocl", G_FILE_TEST_EXISTS));

    /* A sound one is used again. */
    g_assert_cmpint(chmod("cache/swarmtune/drivers/files", 0750), ==, 0);
    test_run(0, "run spgemm a.mtx");
    struct stat status;
    g_assert_cmpint(stat("cache/swarmtune/drivers/files", &status), ==, 0);
    g_assert_cmpint(status.st_mode & 0777, ==, 0750);
}

static void test_no_cache(void)
{
    write_matrix();
    test_write("cache", "a file");
    const char *messages = test_run(1, "run spgemm a.mtx")->messages;
    test_assert_contains(messages, "XDG_CACHE_HOME");
    test_assert_contains(messages, "Portable Computing Language gives no device");
}

static void test_failed_drivers(void)
{
    write_matrix();
    test_write("vendors/lost.icd", "libabsent.so\n");
    test_write("vendors/other.icd", "libm.so.6\n");
    g_setenv("OCL_ICD_VENDORS", "vendors", true);
    g_autofree char *tune = g_strdup_printf("tune '%s'", test_source_path("examples/matmul/matmul.json"));
    for (const char *const *command = (const char *[]){"devices", "run spgemm a.mtx", tune, NULL}; *command;
         command++) {
        const char *messages = test_run(1, "%s", *command)->messages;
        test_assert_contains(messages, "libabsent.so cannot be loaded");
        test_assert_contains(messages, "libm.so.6 gives no platform");
        g_assert_null(strstr(messages, "install"));
    }
    g_assert_cmpint(symlink("/etc/OpenCL/vendors/pocl.icd", "vendors/pocl.icd"), ==, 0);
    test_assert_contains(test_run(0, "devices")->messages, "libabsent.so cannot be loaded");
    test_assert_contains(test_run(2, "%s --device absent", tune)->messages, "libabsent.so cannot be loaded");
    g_unsetenv("OCL_ICD_VENDORS");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    g_setenv("XDG_CACHE_HOME", "cache", true);
    g_unsetenv("POCL_CACHE_DIR");
    test_add("/drivers/damaged-cache", test_damaged_cache);
    test_add("/drivers/no-cache", test_no_cache);
    test_add("/drivers/failed", test_failed_drivers);
    return g_test_run();
}
