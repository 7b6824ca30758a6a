/* The cores of a rank, under a shell that plays Open MPI 5's mpirun. */
#include "cli/mpi/binding.h"
#include "tests/support/command.h"

#include <sched.h>

/* Starts bound to one core, and exits with whether it still is. */
static int play_rank(void)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    swt_binding_settle();
    sched_getaffinity(0, sizeof cores, &cores);
    return CPU_COUNT(&cores) == 1;
}

static void assert_bound(bool is_bound, const char *variable, const char *options)
{
    const char *words[] = {"env",
                           "PRTE_LAUNCHED=1",
                           "OMPI_COMM_WORLD_SIZE=2",
                           variable,
                           "sh",
                           "-c",
                           "unset PRTE_MCA_rmaps_default_mapping_policy; \"$1\" rank; exit $?",
                           options,
                           g_test_get_filename(G_TEST_BUILT, "tests/tune/binding", NULL),
                           "--config=A=1,PE=2",
                           NULL};
    test_run_words(is_bound || g_get_num_processors() == 1, g_strdupv((char **)words));
}

static void test_open_mpi_5(void)
{
    assert_bound(false, "A=1", "--oversubscribe");
    assert_bound(true, "A=1", "--bind-to");
    assert_bound(true, "A=1", "slot:PE=1");
    assert_bound(true, "PRTE_MCA_rmaps_default_mapping_policy=slot:PE=1", "");
    assert_bound(true, "OMPI_COMM_WORLD_SIZE=3", "");
}

int main(int count, char **words)
{
    if (count == 2 && g_str_equal(words[1], "rank"))
        return play_rank();
    test_init(&count, &words);
    test_add("/binding/open-mpi-5", test_open_mpi_5);
    return g_test_run();
}
