/* Which rank drives which device. */
#include "measure/cluster/assign.h"
#include "tune/device_choice.h"

/* Adds a rank of the machine that sees the GPUs with these serials, or a processor for a 'p'. */
static void add_rank(GArray *all, const char *machine, const char *serials)
{
    size_t rank = all->len ? g_array_index(all, SwtRankedDevice, all->len - 1).rank + 1 : 0;
    SwtRankPlace place = {0};
    g_strlcpy(place.machine, machine, sizeof place.machine);
    SwtDeviceInfo devices[8] = {0};
    for (size_t index = 0; serials[index]; index++)
        devices[index] = (SwtDeviceInfo){
            .device_index = index, .serial = {serials[index]}, .is_processor = serials[index] == 'p'};
    swt_ranked_devices_add(all, rank, &place, devices, strlen(serials));
}

/* Each rank chooses its first device, or all. Asserts who got what, as in "0a 1b". */
static void assert_assignment(const GArray *all, bool takes_all, bool may_swap, const char *expected)
{
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(SwtRankedDevice));
    for (guint index = 0; index < all->len; index++)
        if (takes_all || g_array_index(all, SwtRankedDevice, index).index == 0)
            swt_ranked_devices_assign(chosen, all, &g_array_index(all, SwtRankedDevice, index), may_swap);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint index = 0; index < chosen->len; index++) {
        const SwtRankedDevice *ranked = &g_array_index(chosen, SwtRankedDevice, index);
        g_string_append_printf(found, "%s%zu%c", index ? " " : "", ranked->rank, ranked->device.serial[0]);
    }
    g_assert_cmpstr(found->str, ==, expected);
}

static void test_ranks_of_one_machine(void)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(SwtRankedDevice));
    add_rank(all, "one", "abcd");
    add_rank(all, "one", "abcd");
    assert_assignment(all, false, true, "0a 1b");
    assert_assignment(all, false, false, "0a");
    assert_assignment(all, true, false, "1a 1b 0c 0d");
    for (int rank = 2; rank < 5; rank++)
        add_rank(all, "one", "abcd");
    assert_assignment(all, false, true, "0a 1b 2c 3d");
    assert_assignment(all, true, false, "2a 1b 3c 0d");
}

static void test_ranks_that_see_their_own(void)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(SwtRankedDevice));
    add_rank(all, "one", "ap");
    add_rank(all, "one", "bp");
    add_rank(all, "two", "ap");
    assert_assignment(all, true, false, "0a 0p 1b 1p 2a 2p");
    g_autoptr(GPtrArray) groups = swt_ranked_devices_group(all, true);
    g_assert_cmpuint(groups->len, ==, 2);
    g_array_index(all, SwtRankedDevice, 4).device.driver[0] = '2';
    g_autoptr(GPtrArray) by_driver = swt_ranked_devices_group(all, true);
    g_assert_cmpuint(by_driver->len, ==, 3);
}

static void test_language(void)
{
    SwtDeviceInfo both[] = {{.name = "first", .language = "OpenCL"}, {.name = "second", .language = "other"}};
    g_autoptr(GArray) devices = g_array_append_vals(g_array_new(false, false, sizeof *both), both, 2);
    SwtProblem problem = {.language = "other"};
    g_autoptr(GArray) chosen =
        swt_devices_choose(devices, (const char *const[]){"all", NULL}, &problem, NULL);
    g_assert_cmpuint(chosen->len, ==, 1);
    g_assert_cmpstr(g_array_index(chosen, SwtDeviceInfo, 0).name, ==, "second");
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/assignment/one-machine", test_ranks_of_one_machine);
    g_test_add_func("/assignment/own-devices", test_ranks_that_see_their_own);
    g_test_add_func("/assignment/language", test_language);
    return g_test_run();
}
