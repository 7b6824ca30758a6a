#include "base/json.h"

#include "base/terminal.h"

#include <math.h>
#include <stdio.h>

cJSON *swt_json_number(double number)
{
    if (!isfinite(number))
        return cJSON_CreateNull();
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", number), NULL) != number)
        g_ascii_dtostr(text, sizeof text, number);
    return cJSON_CreateRaw(text);
}

void swt_json_add_number(cJSON *object, const char *key, double number)
{
    cJSON_AddItemToObject(object, key, swt_json_number(number));
}

void swt_json_add_text(cJSON *object, const char *key, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    cJSON_AddItemToObject(object, key, valid ? cJSON_CreateString(valid) : cJSON_CreateNull());
}

cJSON *swt_json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

void swt_json_append(GString *text, const cJSON *item)
{
    char *printed = cJSON_PrintUnformatted(item);
    g_string_append(text, printed);
    cJSON_free(printed);
}

void swt_json_append_plain(GString *text, const cJSON *item)
{
    if (cJSON_IsString(item) || cJSON_IsRaw(item))
        g_string_append(text, item->valuestring);
    else
        swt_json_append(text, item);
}

void swt_json_print(const cJSON *item)
{
    char *text = cJSON_PrintUnformatted(item);
    fprintf(swt_data_stream(stdout), "%s\n", text);
    cJSON_free(text);
}
