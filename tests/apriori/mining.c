/* The workload against brute force and against its reference, over its parameters. */
#include "kernels/apriori/apriori.h"
#include "tests/support/command.h"
#include "tests/support/workload.h"

enum { SMALL_ITEMS = 11 };

/* Loads the file "data". */
static TestJob load(const char *settings, bool as_gpu)
{
    TestJob job = test_job_open(&swt_apriori_workload, "data", settings, as_gpu);
    test_defaults_are_valid(&swt_apriori_workload, swt_runner_features(job.runner));
    return job;
}

static SwtApriori *state_of(const TestJob *job)
{
    return swt_runner_state(job->runner);
}

/* Each transaction holds most of two of the patterns, which are runs of `length` of the items. */
static void write_patterns(unsigned transactions, unsigned items, unsigned length)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(transactions);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned row = 0; row < transactions; row++) {
        for (unsigned pattern = 0; pattern < 2; pattern++) {
            unsigned first = g_rand_int_range(random, 0, items / length) * length;
            for (unsigned item = first; item < first + length; item++)
                if (item == first || g_rand_double(random) < 0.8)
                    g_string_append_printf(text, "%u ", item);
        }
        g_string_append_c(text, '\n');
    }
    test_write("data", "%s", text->str);
}

/* Writes random transactions in which some items imply others, and counts the support of every itemset. */
static unsigned write_small(GRand *random, uint32_t supports[1 << SMALL_ITEMS])
{
    unsigned transactions = g_rand_int_range(random, 1, 300);
    double density = g_rand_double_range(random, 0.05, 0.95);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned row = 0; row < transactions; row++) {
        unsigned set = 1;
        for (unsigned item = 1; item < SMALL_ITEMS; item++)
            set |= (g_rand_double(random) < density || (item % 4 == 0 && set >> (item - 1) & 1)) << item;
        for (unsigned item = SMALL_ITEMS; item-- > 0;)
            if (set >> item & 1)
                g_string_append_printf(text, "%u%c", item, item ? ' ' : '\n');
        for (unsigned subset = set; subset; subset = (subset - 1) & set)
            supports[subset]++;
    }
    test_write("data", "%s", text->str);
    return transactions;
}

static void assert_supports(const SwtApriori *apriori, const uint32_t supports[1 << SMALL_ITEMS])
{
    g_auto(SwtItemsets) listed = {0};
    swt_condensed_list(&apriori->mined.condensed, apriori->task.max_size, &listed);
    SwtTally expected = {0};
    for (unsigned set = 1; set < 1 << SMALL_ITEMS; set++) {
        unsigned size = __builtin_popcount(set);
        if (supports[set] >= apriori->task.min_support && size <= apriori->task.max_size) {
            expected.counts[size]++;
            expected.support_sums[size] += supports[set];
        }
    }
    for (unsigned size = 1; size <= SMALL_ITEMS; size++) {
        const SwtItemsetLevel *level = &listed.levels[size];
        g_assert_cmpuint(level->count, ==, expected.counts[size]);
        g_assert_cmpfloat(apriori->mined.tally.counts[size], ==, expected.counts[size]);
        g_assert_cmpfloat(apriori->mined.tally.support_sums[size], ==, expected.support_sums[size]);
        for (size_t index = 0; index < level->count; index++) {
            uint16_t items[SWT_ITEMSET_LEVELS];
            swt_itemsets_items(&listed, size, &level->sets[index], items);
            unsigned set = 0;
            const SwtItemset *found = listed.levels[0].sets;
            for (unsigned position = 0; position < size; position++) {
                set |= 1U << strtoul(apriori->task.names->pdata[items[position]], NULL, 10);
                found = swt_itemsets_child(&listed, position, found, items[position]);
            }
            g_assert_true(found == &level->sets[index]);
            g_assert_cmpuint(level->sets[index].support, ==, supports[set]);
        }
    }
}

static void test_brute_force(void)
{
    static const char *const configs[] = {
        "ORDER=levels,PRUNE=0,PAIRS=table",
        "ORDER=levels,PRUNE=1,PAIRS=intersect,BATCH=256",
        "ORDER=levels,METHOD=list,SEARCH=gallop,PRUNE=1",
        "ORDER=levels,METHOD=list,SEARCH=scan,WINDOW=4096",
        "ORDER=depth,PAIRS=intersect", /* these are for processors */
        "ORDER=depth,PAIRS=table",
        "ORDER=depth,PAIRS=rows",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned round = 0; round < 40; round++) {
        uint32_t supports[1 << SMALL_ITEMS] = {0};
        unsigned transactions = write_small(random, supports);
        g_autofree char *settings =
            g_strdup_printf("min-support=%d max-size=%d", g_rand_int_range(random, 1, transactions / 2 + 3),
                            g_rand_int_range(random, 1, 2 * SMALL_ITEMS));
        g_auto(TestJob) job = load(settings, round % 2);
        for (size_t index = 0; index < G_N_ELEMENTS(configs) - (round % 2 ? 3 : 0); index++) {
            test_job_run(&job, configs[index]);
            assert_supports(state_of(&job), supports);
        }
    }
}

static void test_launch_shapes(void)
{
    static const char *const configs[] = {
        "THREADS=32,GROUP_SIZE=128,WIDTH=2,UNROLL=4,ROUNDS=1",
        "THREADS=4,GROUP_SIZE=8,ACCESS=blocked,WIDTH=1,UNROLL=2,ROUNDS=4,EXTENSIONS=16",
        "METHOD=list,SEARCH=gallop,THREADS=8,GROUP_SIZE=32,ROUNDS=1,EXTENSIONS=2",
        "METHOD=list,SEARCH=binary,THREADS=4,GROUP_SIZE=8,ACCESS=blocked,ROUNDS=4,EXTENSIONS=1",
        "METHOD=list,SEARCH=gallop,THREADS=16,GROUP_SIZE=16,ACCESS=blocked,ROUNDS=1",
        "METHOD=list,SEARCH=scan,THREADS=32,GROUP_SIZE=32,WINDOW=4096,UNROLL=2",
        "METHOD=list,SEARCH=scan,THREADS=4,GROUP_SIZE=8,ACCESS=blocked,WINDOW=4096,UNROLL=1,EXTENSIONS=2",
    };
    write_patterns(9001, 60, 6);
    g_auto(TestJob) job = load("min-support=60", true);
    for (size_t index = 0; index < G_N_ELEMENTS(configs); index++)
        test_job_run(&job, configs[index]);
    g_assert_cmpfloat(state_of(&job)->mined.tally.counts[6], >, 0);
}

/* Lists of every length, with whole windows empty, so that a scan reads some and searches others. */
static void test_skewed_lists(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned row = 0; row < 3 * 4096; row++) {
        for (unsigned item = 0; item < 14; item++)
            if (g_rand_double(random) * (1 << item * 2 / 3) < 0.9 && (item < 9 || row / 4096 != item % 3))
                g_string_append_printf(text, "%u ", item);
        g_string_append_printf(text, "own%u\n", row);
    }
    test_write("data", "%s", text->str);
    g_auto(TestJob) job = load("min-support=3", true);
    test_job_run(&job, "METHOD=list,SEARCH=scan,THREADS=32,GROUP_SIZE=32,WINDOW=4096,UNROLL=2");
    test_job_run(&job, "METHOD=list,SEARCH=scan,THREADS=1,GROUP_SIZE=1,WINDOW=8192");
    const SwtAprioriTask *task = &state_of(&job)->task;
    g_assert_cmpuint(task->supports[task->item_count - 1], >,
                     4 * SWT_APRIORI_SEARCH_RATIO * task->supports[0]);
}

/* The bitmaps would take 7.5 MB and the table of pairs 9 MB. */
static void test_memory_bound(void)
{
    write_patterns(40003, 1500, 5);
    g_auto(TestJob) job = load("min-support=50 memory=2", false);
    const SwtAprioriTask *task = &state_of(&job)->task;
    size_t occurrences = task->starts[task->transaction_count],
           bound = (2 << 20) + 2 * occurrences + 4 * 40004;
    test_job_run(&job, "ORDER=levels,METHOD=bitmap,PAIRS=table");
    g_assert_cmpuint(swt_runner_peak_bytes(job.runner), <=, bound);
    test_job_run(&job, "ORDER=levels,METHOD=list,PAIRS=table");
    g_assert_cmpuint(swt_runner_peak_bytes(job.runner), <=, bound + 4 * occurrences);
    test_job_run(&job, "ORDER=depth,PAIRS=rows");
    g_assert_cmpuint(swt_runner_peak_bytes(job.runner), <=, bound + 4 * occurrences);
    g_assert_cmpfloat(state_of(&job)->mined.tally.counts[3], ==, 300 * 10);
}

/* Of the triples that the pairs BC, BD and BE give, only BCD has all its subsets. */
static void test_pruning(void)
{
    test_write("data", "B E\nA B C\nA B D\nB C D\nB C D E\nA B C D E\n");
    g_auto(TestJob) job = load("min-support=3", false);
    test_job_run(&job, "ORDER=levels,PRUNE=1,PAIRS=table");
    g_assert_cmpfloat(state_of(&job)->mined.tally.counts[3], ==, 1);
    g_assert_cmpuint(state_of(&job)->mined.intersections.count, ==, 0); /* B is in every transaction */

    test_write("data", "A B\nA B\nA C\nA C\nB\nB\nB\nC\nC\nC\n");
    g_auto(TestJob) other = load("min-support=2", false);
    test_job_run(&other, "ORDER=levels,PRUNE=0,PAIRS=table");
    g_assert_cmpuint(state_of(&other)->mined.intersections.count, ==, 1);
    test_job_run(&other, "ORDER=levels,PRUNE=1,PAIRS=table");
    g_assert_cmpuint(state_of(&other)->mined.intersections.count, ==, 0);
}

/* Many threads' parts make a batch, and a part may end among one itemset's siblings. */
static void test_parts(void)
{
    write_patterns(3000, 400, 8);
    g_auto(TestJob) job = load("min-support=3 max-size=4", false);
    test_job_run(&job, "ORDER=levels,PAIRS=intersect,PRUNE=1");
    test_job_run(&job, "ORDER=levels,PAIRS=table,PRUNE=1,BATCH=16384");
    g_assert_cmpuint(state_of(&job)->mined.intersections.count, >, 4 * 16384);
}

/* A descent counts every candidate, so it shows in their number. */
static bool descends(const char *settings, const char *config)
{
    g_auto(TestJob) job = load(settings, false);
    g_autofree char *depth = g_strconcat("ORDER=depth,", config, NULL),
                    *levels = g_strconcat("ORDER=levels,PRUNE=1,", config, NULL);
    test_job_run(&job, depth);
    size_t count = state_of(&job)->mined.intersections.count;
    test_job_run(&job, levels);
    return count > state_of(&job)->mined.intersections.count;
}

/* Each item's findings fill many blocks, and threads share their tally and their listing. In two MiB the
 * pairs take several bands, and the findings do not fit. */
static void test_descent(void)
{
    write_patterns(3000, 400, 8);
    g_assert_true(descends("min-support=2 max-size=4", "PAIRS=rows"));
    g_assert_true(descends("min-support=2 max-size=4", "PAIRS=intersect"));
    g_assert_false(descends("min-support=1 max-size=3 memory=2", "PAIRS=rows"));
}

/* The bitmaps of all transactions fit two MiB, and a path of them does not. */
static void test_long_paths(void)
{
    write_patterns(300000, 16, 8);
    g_assert_true(descends("min-support=30% max-size=4", "PAIRS=intersect"));
    g_assert_false(descends("min-support=30% max-size=4 memory=2", "PAIRS=intersect"));
}

static void test_wrong_result(void)
{
    write_patterns(500, 20, 4);
    g_auto(TestJob) job = load("min-support=30 max-size=3", false);
    test_job_run(&job, "ORDER=depth");
    g_assert_cmpuint(swt_itemsets_max_size(&state_of(&job)->mined.condensed), ==, 3);
    state_of(&job)->mined.condensed.levels[3].sets[5].support++;
    g_autoptr(GError) error = NULL;
    double relative_error;
    g_assert_false(swt_runner_verify(job.runner, &relative_error, &error));
    g_assert_error(error, SWT_TRIAL_ERROR, SWT_STATUS_WRONG_RESULT);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/apriori/brute-force", test_brute_force);
    test_add("/apriori/launch-shapes", test_launch_shapes);
    test_add("/apriori/skewed-lists", test_skewed_lists);
    test_add("/apriori/memory-bound", test_memory_bound);
    test_add("/apriori/pruning", test_pruning);
    test_add("/apriori/parts", test_parts);
    test_add("/apriori/descent", test_descent);
    test_add("/apriori/long-paths", test_long_paths);
    test_add("/apriori/wrong-result", test_wrong_result);
    return g_test_run();
}
