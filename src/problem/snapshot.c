#include "problem/snapshot.h"

#include "base/file.h"

#define DATA_TOPIC "data"

struct SwtSnapshot {
    GHashTable *answers;    /* "topic:path" to a GVariant */
    SwtMemoryFiles *memory; /* or NULL */
    bool sealed;
};

SwtSnapshot *swt_snapshot_new(GVariant *packed)
{
    SwtSnapshot *snapshot = g_new0(SwtSnapshot, 1);
    snapshot->answers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_variant_unref);
    snapshot->sealed = packed != NULL;
    for (size_t i = 0; packed && i < g_variant_n_children(packed); i++) {
        char *key = NULL;
        GVariant *answer = NULL;
        g_variant_get_child(packed, i, "(^ayv)", &key, &answer);
        g_hash_table_insert(snapshot->answers, key, answer);
    }
    return snapshot;
}

void swt_snapshot_free(SwtSnapshot *snapshot)
{
    g_hash_table_unref(snapshot->answers);
    g_clear_pointer(&snapshot->memory, swt_memory_files_unref);
    g_free(snapshot);
}

void swt_snapshot_use_memory(SwtSnapshot *snapshot, SwtMemoryFiles *files)
{
    snapshot->memory = swt_memory_files_ref(files);
}

static const char *location_of(const SwtSnapshot *snapshot, const char *path)
{
    return swt_memory_files_locate(snapshot->memory, path) ?: path;
}

static void pack_answer(void *key, void *answer, void *builder)
{
    g_variant_builder_add(builder, "(^ayv)", key, answer);
}

GVariant *swt_snapshot_pack(const SwtSnapshot *snapshot)
{
    GVariantBuilder builder;
    g_variant_builder_init(&builder, G_VARIANT_TYPE(SWT_SNAPSHOT_TYPE));
    g_hash_table_foreach(snapshot->answers, pack_answer, &builder);
    return g_variant_builder_end(&builder);
}

GVariant *swt_snapshot_ask(SwtSnapshot *snapshot, const char *topic, const char *path,
                           SwtFileQuestion *question, const void *context, GError **error)
{
    g_autofree char *key = g_strconcat(topic, ":", path, NULL);
    GVariant *answer = g_hash_table_lookup(snapshot->answers, key);
    if (answer)
        return answer;
    if (snapshot->sealed)
        g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE, "%s: missing from the packed problem", path);
    else if ((answer = question(path, context, error)) != NULL)
        g_hash_table_insert(snapshot->answers, g_steal_pointer(&key), g_variant_ref_sink(answer));
    return answer;
}

static GVariant *ask_place(const char *path, const void *memory, G_GNUC_UNUSED GError **error)
{
    g_autofree char *plain = g_canonicalize_filename(path, NULL);
    if (swt_memory_files_locate((SwtMemoryFiles *)memory, plain))
        return g_variant_new_bytestring(plain);
    g_autofree char *real = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? realpath(path, NULL) : NULL;
    return real ? g_variant_new_bytestring(real) : NULL;
}

const char *swt_snapshot_find(SwtSnapshot *snapshot, const char *folder, const char *name)
{
    g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    GVariant *answer = swt_snapshot_ask(snapshot, "place", path, ask_place, snapshot->memory, NULL);
    return answer ? g_variant_get_bytestring(answer) : NULL;
}

static GVariant *ask_text(const char *path, const void *location, GError **error)
{
    size_t length = 0;
    g_autofree char *text = swt_file_read_all(location, SWT_TEXT_LIMIT, &length, error);
    if (text && strlen(text) == length)
        return g_variant_new_bytestring(text);
    if (text)
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: holds NUL bytes; save it as text in UTF-8", path);
    return NULL;
}

const char *swt_snapshot_text(SwtSnapshot *snapshot, const char *path, GError **error)
{
    GVariant *answer = swt_snapshot_ask(snapshot, "text", path, ask_text, location_of(snapshot, path), error);
    return answer ? g_variant_get_bytestring(answer) : NULL;
}

static GVariant *ask_location(G_GNUC_UNUSED const char *path, const void *location,
                              G_GNUC_UNUSED GError **error)
{
    return g_variant_new_bytestring(location);
}

const char *swt_snapshot_data(SwtSnapshot *snapshot, const char *path, GError **error)
{
    GVariant *answer =
        swt_snapshot_ask(snapshot, DATA_TOPIC, path, ask_location, location_of(snapshot, path), error);
    return answer ? g_variant_get_bytestring(answer) : NULL;
}

static bool next_location(GHashTableIter *answers, const char **location)
{
    for (void *key = NULL, *answer = NULL; g_hash_table_iter_next(answers, &key, &answer);)
        if (g_str_has_prefix(key, DATA_TOPIC ":")) {
            *location = g_variant_get_bytestring(answer);
            return true;
        }
    return false;
}

void swt_snapshot_move_data(SwtSnapshot *snapshot, GHashTable *copies)
{
    GHashTableIter answers;
    g_hash_table_iter_init(&answers, snapshot->answers);
    for (const char *location = NULL; next_location(&answers, &location);)
        g_hash_table_iter_replace(&answers, g_variant_ref_sink(g_variant_new_bytestring(
                                                g_hash_table_lookup(copies, location) ?: location)));
}

GStrv swt_snapshot_data_paths(const SwtSnapshot *snapshot)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    GHashTableIter answers;
    g_hash_table_iter_init(&answers, snapshot->answers);
    for (const char *location = NULL; next_location(&answers, &location);)
        g_strv_builder_add(paths, location);
    return g_strv_builder_end(paths);
}
