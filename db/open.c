/* Opening a database: recognising it, checking it and migrating it. */
#include "db/connection.h"
#include "db/model_rows.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    BUSY_TIMEOUT_MS = 5 * 60 * 1000, /* outlasts another process's large import */
    FULL_CHECK_BYTES = 64 << 20,     /* in larger files, damage shows when its page is read */
};

static const char schema_1[] = {
#include "db/schema-1.sql.inc"
};
static const char schema_2[] = {
#include "db/schema-2.sql.inc"
};
const char *const swt_migrations[] = {schema_1, schema_2, NULL};

char *swt_database_choose_path(const char *path)
{
    const char *variable = g_getenv("SWARMTUNE_DB");
    if (path || (variable && *variable))
        return g_strdup(path ? path : variable);
    return g_build_filename(g_get_user_data_dir(), "swarmtune", "results.db", NULL);
}

static void finalize_statement(void *statement)
{
    sqlite3_finalize(statement);
}

/* Readers ask for write access too, which SQLite drops where the file forbids it: they must be able to roll
 * back the journal of a killed writer. An empty `file` is a temporary database. */
static void connect_to(SwtDatabase *database, const char *file, int flags)
{
    int result = sqlite3_open_v2(file, &database->connection,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | flags, NULL);
    swt_sql_check(database, result);
    sqlite3_busy_timeout(database->connection, BUSY_TIMEOUT_MS);
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    swt_sql_script(database, "PRAGMA cell_size_check = ON");
    swt_sql_add_functions(database);
}

static void connect_to_file(SwtDatabase *database, SwtDatabaseMode mode)
{
    if (mode == SWT_DATABASE_TEMPORARY) {
        connect_to(database, "", 0);
        return;
    }
    /* A path that starts with a folder is never one of SQLite's special names. */
    g_autofree char *file =
        g_build_filename(g_path_is_absolute(database->path) ? "/" : ".", database->path, NULL);
    g_autofree char *folder = g_path_get_dirname(file);
    if (g_file_test(file, G_FILE_TEST_IS_DIR))
        swt_sql_fail(database, SWT_ERROR_INPUT, "a folder, not a database file");
    if (mode == SWT_DATABASE_WRITE && g_mkdir_with_parents(folder, 0777) != 0)
        swt_sql_fail(database, SWT_ERROR_INPUT, "cannot create its folder: %s", g_strerror(errno));
    if (mode == SWT_DATABASE_WRITE)
        connect_to(database, file, SQLITE_OPEN_CREATE);
    else
        connect_to(database, g_access(file, F_OK) != 0 && errno == ENOENT ? "" : file, 0);
}

/* The schema's version, 0 for an empty file. Call it in a transaction. */
static gint64 read_version(SwtDatabase *database, gint64 newest)
{
    gint64 application = swt_sql_run(database, "PRAGMA application_id", "");
    gint64 version = swt_sql_run(database, "PRAGMA user_version", "");
    if (application == SWT_APPLICATION_ID && version > newest)
        swt_sql_fail(database, SWT_ERROR_INPUT,
                     "written by a newer swarmtune (schema version %" G_GINT64_FORMAT
                     "; this one knows up to %" G_GINT64_FORMAT "); upgrade swarmtune, or name another --db",
                     version, newest);
    bool is_empty =
        !swt_sql_run(database, "SELECT count(*) FROM sqlite_schema", "") && !application && !version;
    if (!is_empty && (application != SWT_APPLICATION_ID || version < 1))
        swt_sql_fail(database, SWT_ERROR_INPUT, "not a swarmtune database");
    return version;
}

static void check_pages(SwtDatabase *database)
{
    if (swt_sql_run(database, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", "") <=
            FULL_CHECK_BYTES &&
        !swt_sql_run(database, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", ""))
        swt_sql_fail(database, SWT_ERROR_INPUT,
                     "the database is damaged ('PRAGMA integrity_check' says where)");
}

/* Lets a reader migrate an older database without writing to it. */
static void switch_to_copy(SwtDatabase *database)
{
    g_hash_table_remove_all(database->statements);
    sqlite3 *original = database->connection;
    connect_to(database, "", 0);
    sqlite3_backup *backup = sqlite3_backup_init(database->connection, "main", original, "main");
    if (backup)
        sqlite3_backup_step(backup, -1);
    swt_sql_check(database, backup ? sqlite3_backup_finish(backup) : SQLITE_ERROR);
    sqlite3_close(original);
}

static void migrate(SwtDatabase *database, const char *const *migrations, gint64 newest)
{
    swt_sql_begin_write(database);
    gint64 reached = read_version(database, newest); /* another process may have migrated it meanwhile */
    for (int version = 1; *migrations; version++, migrations++) {
        if (version <= reached)
            continue;
        g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                                 SWT_APPLICATION_ID, version);
        swt_sql_script(database, *migrations);
        swt_sql_script(database, stamp);
    }
}

SwtDatabase *swt_database_open_with(const char *path, SwtDatabaseMode mode, const char *const *migrations,
                                    GError **error)
{
    g_autoptr(SwtDatabase) database = g_new0(SwtDatabase, 1);
    database->path = swt_database_choose_path(path);
    database->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize_statement);
    gint64 newest = g_strv_length((char **)migrations);
    connect_to_file(database, mode);
    swt_sql_begin_read(database);
    gint64 version = read_version(database, newest);
    if (mode == SWT_DATABASE_WRITE)
        check_pages(database);
    if (!swt_sql_finish(database, error))
        return NULL;
    if (version < newest) {
        if (mode == SWT_DATABASE_READ)
            switch_to_copy(database);
        migrate(database, migrations, newest);
    }
    if (mode == SWT_DATABASE_READ)
        swt_sql_script(database, "PRAGMA query_only = ON");
    return swt_sql_finish(database, error) ? g_steal_pointer(&database) : NULL;
}

SwtDatabase *swt_database_open(const char *path, SwtDatabaseMode mode, GError **error)
{
    return swt_database_open_with(path, mode, swt_migrations, error);
}

void swt_database_close(SwtDatabase *database)
{
    if (!database)
        return;
    g_hash_table_unref(database->statements);
    sqlite3_close(database->connection);
    g_clear_error(&database->failure);
    g_free(database->path);
    g_free(database);
}

const char *swt_database_path(const SwtDatabase *database)
{
    return database->path;
}
