#include "db/features.h"

#include "db/connection.h"

#define OWNER_COLUMNS "problem_key, input_key, device, driver, config, kind, version"
#define OWNER_TYPES "tttttti"
#define OWNER_VALUES(owner, kind)                                                           \
    (owner)->subject.problem_key, (owner)->subject.input_key, device_of(owner, kind)->name, \
        device_of(owner, kind)->driver, (owner)->config, swt_feature_kind_names[kind],      \
        (gint64)SWT_FEATURES_VERSION

static const SwtDeviceInfo *device_of(const SwtFeatureOwner *owner, SwtFeatureKind kind)
{
    static const SwtDeviceInfo any;
    return owner->subject.device && (kind != SWT_KIND_STATIC || owner->code_follows_device)
               ? owner->subject.device
               : &any;
}

bool swt_database_put_features(SwtDatabase *database, const SwtFeatureOwner *owner,
                               const SwtFeatures *features, GError **error)
{
    swt_sql_begin_write(database);
    for (SwtFeatureKind kind = 0; kind < SWT_KIND_COUNT; kind++) {
        g_autoptr(cJSON) object = swt_features_json(features, kind);
        g_autofree char *text = cJSON_PrintUnformatted(object);
        if (object->child)
            swt_sql_run(database,
                        "INSERT OR REPLACE INTO features (" OWNER_COLUMNS
                        ", problem, input, features, extracted_at)"
                        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%fZ'))",
                        OWNER_TYPES "ttt", OWNER_VALUES(owner, kind), owner->subject.problem_name,
                        owner->subject.input_label, text);
    }
    return swt_sql_finish(database, error);
}

bool swt_database_get_features(SwtDatabase *database, const SwtFeatureOwner *owner, SwtFeatureKind kind,
                               SwtFeatures *features, GError **error)
{
    swt_sql_begin_read(database);
    sqlite3_stmt *row = swt_sql_query(
        database, "SELECT features FROM features WHERE (" OWNER_COLUMNS ") = (?, ?, ?, ?, ?, ?, ?)",
        OWNER_TYPES, OWNER_VALUES(owner, kind));
    if (swt_sql_next(database, row)) {
        g_autoptr(cJSON) object = cJSON_Parse(swt_sql_text(row, 0));
        swt_features_read(features, object);
    }
    return swt_sql_finish(database, error);
}
