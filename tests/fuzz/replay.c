/* The fuzzer's seeds and findings. A reader must accept the inputs named good-*, and refuse the others. */
#include "tests/fuzz/readers.h"
#include "tests/support/command.h"

static void replay(const FuzzReader *reader)
{
    g_autofree char *folder = g_build_filename(test_source_path("tests/fuzz/inputs"), reader->name, NULL);
    g_autoptr(GDir) inputs = g_dir_open(folder, 0, NULL);
    g_assert_nonnull(inputs);
    for (const char *name; (name = g_dir_read_name(inputs));) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *input = NULL;
        size_t size = 0;
        g_assert_true(g_file_get_contents(path, &input, &size, NULL));
        g_test_message("%s/%s", reader->name, name);
        g_autofree char *refusal = fuzz_read(reader, input, size);
        if (g_str_has_prefix(name, "good-") != !refusal)
            g_test_fail_printf("%s/%s: %s", reader->name, name, refusal ?: "accepted");
    }
}

static void test_inputs(void)
{
    for (const FuzzReader *reader = fuzz_readers; reader->name; reader++)
        replay(reader);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/fuzz/inputs", test_inputs);
    return g_test_run();
}
