#include "problem/space/config.h"
#include "tests/space/make.h"
#include "tests/support/command.h"

enum { PARAMETERS = 4 };

static SwtSpace *mixed_space(void)
{
    return test_space("[4, 2**60, 2**60 + 1]; [0.1, 2.0, 1e-7, 1e300]; [False, True]; ['', 'x,y=1', ' "
                      "\"q\"', '-DA=1 -DB=2', '7']",
                      "", NULL);
}

static void test_round_trips(void)
{
    g_autoptr(SwtSpace) space = mixed_space();
    SwtChoice config[PARAMETERS];
    for (bool more = swt_space_first(space, config); more; more = swt_space_next(space, config)) {
        g_autofree char *key = swt_config_key(space, config);
        g_autofree char *text = swt_config_text(space, config);
        SwtChoice from_key[PARAMETERS] = {0}, from_text[PARAMETERS] = {0};
        g_assert_true(swt_config_from_key(space, key, true, from_key));
        g_assert_true(swt_config_parse(space, text, from_text, NULL));
        g_assert_cmpmem(from_key, sizeof from_key, config, sizeof config);
        g_assert_cmpmem(from_text, sizeof from_text, config, sizeof config);
    }
}

static void test_keys(void)
{
    const SwtValue numbers[] = {{.integer = 8}, {.integer = 16}};
    const SwtValue flags[] = {{.kind = SWT_VALUE_TEXT, .text = ""}, {.kind = SWT_VALUE_TEXT, .text = "-w"}};
    const SwtParameter parameters[] = {
        {.name = "WG", .values = numbers, .value_count = 2},
        {.name = "ONE", .values = numbers, .value_count = 1},
        {.name = "flag", .values = flags, .value_count = 2, .role = SWT_PARAMETER_DEVICE_FLAG},
    };
    g_autoptr(SwtSpace) space = swt_space_new(parameters, G_N_ELEMENTS(parameters), NULL, 0);
    SwtChoice config[] = {1, 0, 0};
    g_autofree char *key = swt_config_key(space, config);
    g_autofree char *text = swt_config_text(space, config);
    g_assert_cmpstr(key, ==, "{\"ONE\":8,\"WG\":16}");
    g_assert_cmpstr(text, ==, "WG=16,ONE=8");
    g_assert_true(swt_config_from_key(space, "{\"WG\":8,\"flag\":\"-w\",\"other\":1}", false, config));
    g_assert_true(config[0] == 0 && config[2] == 1);
    g_assert_false(swt_config_from_key(space, "{\"ONE\":8,\"WG\":8,\"other\":1}", true, config));
    g_assert_false(swt_config_from_key(space, "{\"ONE\":8}", false, config));
    g_assert_false(swt_config_from_key(space, "{\"WG\":32}", false, config));
}

static void test_typed_forms(void)
{
    static const char *const forms[] = {"b=2.0,c=1", " b = 2 , c = True ,", "b=2; c=true", "c=1 b=2e0",
                                        "b='2.0',c=1\r\n"};
    g_autoptr(SwtSpace) space = mixed_space();
    for (size_t index = 0; index < G_N_ELEMENTS(forms); index++) {
        SwtChoice config[PARAMETERS] = {2, 0, 0, 3}, expected[PARAMETERS] = {2, 1, 1, 3};
        g_assert_true(swt_config_parse(space, forms[index], config, NULL));
        g_assert_cmpmem(config, sizeof config, expected, sizeof expected);
    }
}

static void test_mistakes(void)
{
    static const char *const mistakes[][2] = {
        {"A=4", "unknown parameter 'A'; did you mean 'a'?"},
        {"b=3", "b has no value '3'; its values are 0.1, 2.0, 1e-07, 1e+300"},
        {"a=4,b", "expected NAME=VALUE, not 'b'"},
        {"a=4,a=4", "a is given twice"},
    };
    g_autoptr(SwtSpace) space = mixed_space();
    for (size_t index = 0; index < G_N_ELEMENTS(mistakes); index++) {
        SwtChoice config[PARAMETERS] = {0};
        g_autoptr(GError) error = NULL;
        g_assert_false(swt_config_parse(space, mistakes[index][0], config, &error));
        g_assert_cmpstr(error->message, ==, mistakes[index][1]);
    }
}

/* b counts under the first value of a, and c under that and b's second. */
static SwtSpace *space_with_methods(void)
{
    SwtSpace *space = test_space("['x', 'y', 'z']; [1, 2, 4]; [\"it's\", 'a\\\\b']; [0.1, 2.0]", "", NULL);
    g_assert_true(swt_space_add_activity(space, 2, "b == 2", 0, "c", NULL));
    g_assert_true(swt_space_add_activity(space, 1, "a == 'x'", 0, "b", NULL));
    g_assert_true(swt_space_add_activity(space, 3, "a == 'z'", 1, "d", NULL));
    return space;
}

static void test_inactive_parameters(void)
{
    g_autoptr(SwtSpace) space = space_with_methods();
    g_assert_cmpfloat(swt_space_count(space, 1).valid, ==, 4 + 1 + 2);
    SwtChoice config[4], settled[] = {1, 0, 0, 1};
    g_assert_true(
        swt_config_from_key(space, "{\"a\":\"y\",\"b\":2,\"c\":\"a\\\\b\",\"d\":0.1}", true, config));
    g_assert_cmpmem(config, sizeof config, settled, sizeof settled);
    g_autofree char *text = swt_config_text(space, (SwtChoice[]){0, 2, 0, 1});
    g_assert_cmpstr(text, ==, "a=x,b=4");
}

static void test_methods(void)
{
    g_autoptr(SwtSpace) space = space_with_methods();
    g_autoptr(GPtrArray) methods = swt_config_methods(space, (SwtChoice[]){0, 0, 0, 1});
    static const SwtChoice expected[][4] = {{1, 0, 0, 1}, {2, 0, 0, 1}, {0, 1, 0, 1}};
    g_assert_cmpuint(methods->len, ==, G_N_ELEMENTS(expected));
    for (guint index = 0; index < methods->len; index++)
        g_assert_cmpmem(methods->pdata[index], sizeof *expected, expected[index], sizeof *expected);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    g_test_add_func("/config/round-trips", test_round_trips);
    g_test_add_func("/config/keys", test_keys);
    g_test_add_func("/config/typed-forms", test_typed_forms);
    g_test_add_func("/config/mistakes", test_mistakes);
    g_test_add_func("/config/inactive-parameters", test_inactive_parameters);
    g_test_add_func("/config/methods", test_methods);
    return g_test_run();
}
