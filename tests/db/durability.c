/* Versions, damaged files, concurrent writers, kills and a full disk. */
#include "db/connection.h"
#include "tests/db/fixture.h"

#include <glib/gstdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

static void assert_refused(const char *cause)
{
    g_autoptr(GBytes) before = fixture_contents(NULL);
    g_autoptr(GError) error = NULL;
    g_assert_null(swt_database_open(NULL, SWT_DATABASE_WRITE, &error));
    g_assert_error(error, SWT_ERROR, SWT_ERROR_INPUT);
    test_assert_contains(error->message, cause);
    test_assert_contains(error->message, "results.db");
    test_run(2, "sql 'SELECT total(length(config)) FROM trials NOT INDEXED'");
    fixture_assert_unchanged(NULL, before);
    g_assert_cmpint(g_remove(g_getenv("SWARMTUNE_DB")), ==, 0);
}

static void test_refusals(void)
{
    const char *path = g_getenv("SWARMTUNE_DB");
    test_write(path, "%s", "some notes, which are no database and must survive");
    assert_refused("not a swarmtune database");
    fixture_assert_sql(NULL, "PRAGMA journal_mode = WAL; CREATE TABLE trials (config)", "wal");
    assert_refused("not a swarmtune database");
    FIXTURE_SEARCH(&fixture_subject, 1);
    fixture_assert_sql(NULL, "PRAGMA user_version = 99", "");
    assert_refused("newer swarmtune");
    FIXTURE_SEARCH(&fixture_subject, 1);
    g_assert_cmpint(truncate(path, 20000), ==, 0);
    assert_refused("damaged");

    FIXTURE_SEARCH(&fixture_subject, 1);
    gsize size = 0;
    char *bytes = g_bytes_unref_to_data(fixture_contents(NULL), &size);
    size_t page = ((char *)memmem(bytes, size, "searchok", 8) - bytes) / 4096;
    memset(bytes + page * 4096, 0xff, 4096);
    g_assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
    g_free(bytes);
    assert_refused("damaged");
}

static void test_migration(void)
{
    FIXTURE_SEARCH(&fixture_subject, 1, 2);
    g_autoptr(GBytes) before = fixture_contents(NULL);
    const char *migrations[] = {swt_migrations[0], swt_migrations[1],
                                "ALTER TABLE runs ADD COLUMN note TEXT DEFAULT '7'", "not SQL", NULL};
    g_assert_null(swt_database_open_with(NULL, SWT_DATABASE_WRITE, migrations, NULL));
    fixture_assert_unchanged(NULL, before);

    migrations[3] = NULL;
    g_autoptr(SwtDatabase) reader = swt_database_open_with(NULL, SWT_DATABASE_READ, migrations, NULL);
    g_assert_cmpint(swt_sql_run(reader, "SELECT note FROM runs", ""), ==, 7);
    fixture_assert_unchanged(NULL, before);

    swt_database_close(swt_database_open_with(NULL, SWT_DATABASE_WRITE, migrations, NULL));
    fixture_assert_sql(NULL, "PRAGMA user_version", "3");
    fixture_assert_sql(NULL, "SELECT note || time_ms FROM runs, best", "71.0");
}

/* Each commit holds two trials. */
static bool commit_pair(SwtDatabase *database, gint64 run, int number, GError **error)
{
    g_autofree char *config = g_strdup_printf("{\"V\":%d}", number);
    g_autofree char *log = g_strnfill(3000, 'x');
    SwtTrial trial = {.metrics = {1 + number}, .log = log};
    SwtRunStep step = {.config = config, .trial = &trial};
    return swt_database_add_steps(database, run, (SwtRunStep[]){step, step}, 2, error);
}

/* Starts a process that commits `count` pairs, and counts in shared memory those that it saw succeed. */
static pid_t start_writer(int count, volatile int *committed)
{
    pid_t child = fork();
    g_assert_cmpint(child, >=, 0);
    if (child)
        return child;
    SwtDatabase *database = fixture_open();
    gint64 run = fixture_run(database, &fixture_subject);
    for (int number = 0; number < count; number++, ++*committed)
        if (!commit_pair(database, run, number, NULL))
            _exit(EXIT_FAILURE);
    _exit(EXIT_SUCCESS);
}

static int *shared_counter(void)
{
    return mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

/* They also race to create the file. */
static void test_eight_writers(void)
{
    pid_t writers[8];
    for (size_t index = 0; index < G_N_ELEMENTS(writers); index++)
        writers[index] = start_writer(25, shared_counter());
    for (size_t index = 0; index < G_N_ELEMENTS(writers); index++) {
        int status = -1;
        waitpid(writers[index], &status, 0);
        g_assert_cmpint(status, ==, 0);
    }
    fixture_assert_sql(NULL, "SELECT count(*) FROM runs WHERE step_count = 50", "8");
    fixture_assert_sound(NULL);
}

static gint64 count_trials(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SwtDatabase) reader = swt_database_open(NULL, SWT_DATABASE_READ, &error);
    g_assert_no_error(error);
    return swt_sql_run(reader, "SELECT count(*) FROM trials", "");
}

static void test_random_kills(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    volatile int *committed = shared_counter();
    gint64 stored = 0;
    for (int round = 0; round < 200; round++) {
        *committed = 0;
        pid_t writer = start_writer(G_MAXINT, committed);
        /* Half of the writers die at any point from their start, the others in the midst of their commits. */
        while (round % 2 && *committed == 0 && waitpid(writer, NULL, WNOHANG) == 0)
            g_usleep(100);
        g_usleep(g_rand_int_range(random, 0, 6000));
        g_assert_cmpint(kill(writer, SIGKILL), ==, 0);
        int status = 0;
        waitpid(writer, &status, 0);
        g_assert_cmpint(WTERMSIG(status), ==, SIGKILL);
        gint64 added = count_trials() - stored;
        g_assert_true(added == 2 * *committed || added == 2 * *committed + 2);
        stored += added;
    }
    g_assert_cmpint(stored, >=, 200);
    fixture_assert_sound(NULL);
}

/* A limit on the size of files makes writes fail as a full disk does. */
static void test_full_disk(void)
{
    g_autoptr(SwtDatabase) database = fixture_open();
    gint64 run = fixture_run(database, &fixture_subject);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    int committed = 0;
    for (rlim_t room = 1000; room < 200000; room += 23456) {
        g_autoptr(GError) error = NULL;
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max});
        while (commit_pair(database, run, committed, &error))
            committed++;
        setrlimit(RLIMIT_FSIZE, &usual);
        g_assert_error(error, SWT_ERROR, SWT_ERROR_MACHINE);
        g_assert_cmpint(count_trials(), ==, 2 * committed);
        fixture_assert_sound(NULL);
    }
    g_assert_cmpint(committed, >, 0);
    g_assert_true(commit_pair(database, run, committed, NULL));
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/db/refusals", test_refusals);
    test_add("/db/migration", test_migration);
    test_add("/db/eight-writers", test_eight_writers);
    test_add("/db/random-kills", test_random_kills);
    test_add("/db/full-disk", test_full_disk);
    return g_test_run();
}
