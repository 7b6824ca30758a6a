#include "results/listing.h"

#include "base/csv_text.h"
#include "base/terminal.h"
#include "base/text_table.h"
#include "db/key.h"

#include <math.h>

enum { TABLE_CELL_OVERHEAD = 40 };

struct SwtListing {
    SwtListingStyle style;
    SwtTextTable *table;
    size_t table_bytes;
    GString *text;
    GPtrArray *keys; /* the columns' names as JSON; NULL before the first row */
};

SwtListing *swt_listing_new(SwtListingStyle style)
{
    SwtListing *listing = g_new(SwtListing, 1);
    *listing = (SwtListing){.style = style, .table = swt_text_table_new(), .text = g_string_new(NULL)};
    return listing;
}

void swt_listing_free(SwtListing *listing)
{
    swt_text_table_free(listing->table);
    g_string_free(listing->text, true);
    g_clear_pointer(&listing->keys, g_ptr_array_unref);
    g_free(listing);
}

static bool is_number(const cJSON *value)
{
    return value->valuestring && cJSON_IsRaw(value) && !strchr("{[", value->valuestring[0]);
}

static void add_csv_row(GString *text, const cJSON *values)
{
    for (const cJSON *value = values->child; value; value = value->next) {
        swt_csv_append(text, value->valuestring ? value->valuestring : "", !is_number(value));
        g_string_append_c(text, value->next ? ',' : '\n');
    }
}

/* A repeated name gets its column's number, since an object holds a key once. */
static GPtrArray *distinct_keys(const cJSON *names)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    for (const cJSON *name = names->child; name; name = name->next) {
        char *key = cJSON_PrintUnformatted(name);
        while (g_ptr_array_find_with_equal_func(keys, key, g_str_equal, NULL)) {
            g_autofree char *taken = key;
            key = g_strdup_printf("%.*s:%u\"", (int)strlen(taken) - 1, taken, keys->len + 1);
        }
        g_ptr_array_add(keys, key);
    }
    return keys;
}

static void add_json_row(SwtListing *listing, const cJSON *values)
{
    if (!listing->keys) {
        listing->keys = distinct_keys(values);
        return;
    }
    g_string_append(listing->text, listing->text->len ? ",{" : "{");
    guint column = 0;
    for (const cJSON *value = values->child; value; value = value->next) {
        g_autofree char *json = cJSON_PrintUnformatted(value);
        g_string_append_printf(listing->text, "%s:%s%c", (char *)listing->keys->pdata[column++], json,
                               value->next ? ',' : '}');
    }
}

void swt_listing_add(SwtListing *listing, const cJSON *values)
{
    if (listing->style == SWT_LISTING_CSV) {
        add_csv_row(listing->text, values);
    } else if (listing->style == SWT_LISTING_JSON) {
        add_json_row(listing, values);
    } else {
        for (const cJSON *value = values->child; value; value = value->next) {
            const char *text = value->valuestring ? value->valuestring : "-";
            char rounded[G_ASCII_DTOSTR_BUF_SIZE];
            if (is_number(value) && strchr(text, '.'))
                text = g_ascii_formatd(rounded, sizeof rounded, "%.12g", g_ascii_strtod(text, NULL));
            swt_text_table_cell(listing->table, "%s", text);
            listing->table_bytes += strlen(text) + TABLE_CELL_OVERHEAD;
        }
        swt_text_table_end_row(listing->table);
    }
}

size_t swt_listing_bytes(const SwtListing *listing)
{
    return listing->text->len + listing->table_bytes;
}

cJSON *swt_listing_json(const SwtListing *listing)
{
    g_autofree char *array = g_strconcat("[", listing->text->str, "]", NULL);
    return cJSON_CreateRaw(array);
}

void swt_listing_print(const SwtListing *listing, FILE *stream)
{
    swt_text_table_print(listing->table, stream);
    fputs(listing->text->str, swt_data_stream(stream));
}

static char *local_date(const char *text)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(text, NULL);
    g_autoptr(GDateTime) local = date ? g_date_time_to_local(date) : NULL;
    return local ? g_date_time_format(local, "%F %R") : g_strdup(text);
}

static char *number_text(double number)
{
    return g_strdup_printf(fabs(number) >= 1e3 && fabs(number) < 1e9 ? "%.0f" : "%.4g", number);
}

static char *metrics_text(const char *json)
{
    g_autoptr(cJSON) metrics = cJSON_Parse(json);
    GString *text = g_string_new(NULL);
    SWT_JSON_FOR_EACH(metric, metrics) {
        g_autofree char *number = number_text(metric->valuedouble);
        if (metric->string && cJSON_IsNumber(metric))
            g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", number, metric->string);
    }
    return g_string_free(text, false);
}

char *swt_listing_text(const cJSON *value, SwtColumnKind kind)
{
    if (!value || !value->valuestring)
        return g_strdup("-");
    const char *text = value->valuestring;
    if (kind == SWT_SHOW_METRICS)
        return metrics_text(text);
    if (!is_number(value))
        return kind == SWT_SHOW_DATE                ? local_date(text)
               : cJSON_IsRaw(value) && *text == '{' ? swt_key_text(text)
                                                    : g_strdup(text);
    double number = g_ascii_strtod(text, NULL);
    switch (kind) {
    case SWT_SHOW_NUMBER:
        return number_text(number);
    case SWT_SHOW_FACTOR:
        return g_strdup_printf("%.2fx", number);
    case SWT_SHOW_PERCENT:
        return g_strdup_printf("%.0f%%", 100 * number);
    default:
        return g_strdup(text);
    }
}

static bool has_value(const cJSON *rows, const char *key)
{
    for (const cJSON *row = rows->child; row; row = row->next)
        if (cJSON_GetObjectItemCaseSensitive(row, key) &&
            !cJSON_IsNull(cJSON_GetObjectItemCaseSensitive(row, key)))
            return true;
    return false;
}

static void print_table(const cJSON *rows, const SwtColumn *columns, FILE *stream)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    for (; columns->key; columns++) {
        if (!has_value(rows, columns->key))
            continue;
        g_ptr_array_add(shown, (void *)columns);
        swt_text_table_cell(table, "%s", columns->heading);
    }
    swt_text_table_end_row(table);
    for (const cJSON *row = rows->child; row; row = row->next) {
        for (guint index = 0; index < shown->len; index++) {
            const SwtColumn *column = shown->pdata[index];
            g_autofree char *text =
                swt_listing_text(cJSON_GetObjectItemCaseSensitive(row, column->key), column->kind);
            swt_text_table_cell(table, "%s", text);
        }
        swt_text_table_end_row(table);
    }
    swt_text_table_print(table, stream);
}

void swt_listing_print_rows(const cJSON *rows, const SwtColumn *columns, SwtListingStyle style, FILE *stream)
{
    if (!rows->child)
        return;
    if (style == SWT_LISTING_TABLE) {
        print_table(rows, columns, stream);
        return;
    }
    g_autoptr(SwtListing) listing = swt_listing_new(style);
    g_autoptr(cJSON) names = cJSON_CreateArray();
    for (const cJSON *member = rows->child->child; member; member = member->next)
        cJSON_AddItemToArray(names, cJSON_CreateString(member->string));
    swt_listing_add(listing, names);
    for (const cJSON *row = rows->child; row; row = row->next)
        swt_listing_add(listing, row);
    swt_listing_print(listing, stream);
}
