#include "problem/snapshot.h"

#include "base/file.h"

#define DATA_TOPIC "data"

struct SwtSnapshot {
    GHashTable *answers; /* "topic:path" to a GVariant */
    bool sealed;
};

SwtSnapshot *swt_snapshot_new(GVariant *packed)
{
    SwtSnapshot *snapshot = g_new(SwtSnapshot, 1);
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
    g_free(snapshot);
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

static GVariant *ask_place(const char *path, G_GNUC_UNUSED const void *context, G_GNUC_UNUSED GError **error)
{
    g_autofree char *real = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? realpath(path, NULL) : NULL;
    return real ? g_variant_new_bytestring(real) : NULL;
}

const char *swt_snapshot_find(SwtSnapshot *snapshot, const char *folder, const char *name)
{
    g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    GVariant *answer = swt_snapshot_ask(snapshot, "place", path, ask_place, NULL, NULL);
    return answer ? g_variant_get_bytestring(answer) : NULL;
}

static GVariant *ask_text(const char *path, G_GNUC_UNUSED const void *context, GError **error)
{
    size_t length = 0;
    g_autofree char *text = swt_file_read_all(path, SWT_TEXT_LIMIT, &length, error);
    if (text && strlen(text) == length)
        return g_variant_new_bytestring(text);
    if (text)
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: holds NUL bytes; save it as text in UTF-8", path);
    return NULL;
}

const char *swt_snapshot_text(SwtSnapshot *snapshot, const char *path, GError **error)
{
    GVariant *answer = swt_snapshot_ask(snapshot, "text", path, ask_text, NULL, error);
    return answer ? g_variant_get_bytestring(answer) : NULL;
}

static GVariant *ask_path(const char *path, G_GNUC_UNUSED const void *context, G_GNUC_UNUSED GError **error)
{
    return g_variant_new_bytestring(path);
}

const char *swt_snapshot_data(SwtSnapshot *snapshot, const char *path, GError **error)
{
    GVariant *answer = swt_snapshot_ask(snapshot, DATA_TOPIC, path, ask_path, NULL, error);
    return answer ? g_variant_get_bytestring(answer) : NULL;
}

void swt_snapshot_move_data(SwtSnapshot *snapshot, const char *path, const char *copy)
{
    g_hash_table_insert(snapshot->answers, g_strconcat(DATA_TOPIC ":", path, NULL),
                        g_variant_ref_sink(g_variant_new_bytestring(copy)));
}

GStrv swt_snapshot_data_paths(const SwtSnapshot *snapshot)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autoptr(GList) keys = g_hash_table_get_keys(snapshot->answers);
    for (const GList *key = keys; key; key = key->next)
        if (g_str_has_prefix(key->data, DATA_TOPIC ":"))
            g_strv_builder_add(paths, (char *)key->data + strlen(DATA_TOPIC ":"));
    return g_strv_builder_end(paths);
}
