/* The steps that turn a T1 document into a definition. Their messages start with a place in the document. */
#pragma once

#include "base/json.h"
#include "problem/definition.h"

typedef struct {
    SwtDefinition *definition;
    GHashTable *places; /* each item that the schema knows to a text such as "Budget[0].Type" */
    GError **error;
    const cJSON *specification;
    const SwtFormula *extents[3]; /* ProblemSize; NULL beyond its length */
    bool extents_vary;            /* with the parameters */
} SwtReader;

/* NULL when the key is absent, or `object` is NULL. */
const cJSON *swt_member(const cJSON *object, const char *key);
const char *swt_member_text(const cJSON *object, const char *key, const char *otherwise);
bool swt_member_is(const cJSON *object, const char *key, const char *word);
bool swt_member_truth(const cJSON *object, const char *key, bool otherwise);

/* Loops over the items of an array, or over anything else as the only item. */
#define SWT_EACH_ITEM(item, list)                                                              \
    for (const cJSON *(item) = (list) && cJSON_IsArray(list) ? (list)->child : (list); (item); \
         (item) = (item) == (list) ? NULL : (item)->next)

size_t swt_item_count(const cJSON *list);

const char *swt_reader_place(const SwtReader *reader, const cJSON *item);
void swt_reader_error(const SwtReader *reader, const cJSON *item, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void swt_reader_warn(const SwtReader *reader, const cJSON *item, const char *format, ...) G_GNUC_PRINTF(3, 4);
#define swt_reader_fail(reader, item, ...) (swt_reader_error(reader, item, __VA_ARGS__), false)

/* Puts the item's place before an error that is already set, and yields false. */
bool swt_reader_blame(const SwtReader *reader, const cJSON *item);

/* Fails with "unknown WHAT 'word'" and the nearest of `names`. */
bool swt_reader_unknown(const SwtReader *reader, const cJSON *item, const char *what,
                        const char *const *names, size_t count);

/* The member, which must be there. */
const cJSON *swt_reader_require(const SwtReader *reader, const cJSON *object, const char *key);

/* The path that a string holds, with slashes for backslashes; free it with g_free. */
char *swt_reader_path(const cJSON *item);

/* Fails, saying that there is no file at that path. */
bool swt_reader_lacks_file(const SwtReader *reader, const cJSON *item);

/* A copy that lasts as long as the problem. */
const char *swt_reader_keep_text(const SwtReader *reader, const char *text);

/* The formula that a string or a number holds; or, with swt_reader_parse, one that stands for `item`. */
const SwtFormula *swt_reader_formula(const SwtReader *reader, const cJSON *item);
const SwtFormula *swt_reader_parse(const SwtReader *reader, const cJSON *item, const char *text,
                                   const char *extra_name);

bool swt_reader_varies(const SwtReader *reader, const SwtFormula *formula);

/* Evaluates with each parameter bound to its list. The value lasts as long as the problem. */
bool swt_reader_evaluate(const SwtReader *reader, const SwtFormula *formula, SwtValue *value);

/* A formula for a count, which is tried at once unless it follows the parameters. */
const SwtFormula *swt_reader_count_formula(const SwtReader *reader, const cJSON *item);

/* The steps, in their order. The first checks keys, kinds and words, drops nulls, and fills `places`. */
bool swt_read_schema(SwtReader *reader, cJSON *root);
bool swt_read_settings(SwtReader *reader, const cJSON *root);
bool swt_read_parameter_names(SwtReader *reader, const cJSON *parameters);
bool swt_read_problem_size(SwtReader *reader);
bool swt_read_named_scalars(SwtReader *reader);
bool swt_read_parameter_values(SwtReader *reader, const cJSON *parameters);
bool swt_read_offset(const SwtReader *reader);
bool swt_read_geometry(SwtReader *reader, const cJSON *kernel, SwtGeometry *geometry);
bool swt_read_arguments(SwtReader *reader);
bool swt_read_checks(SwtReader *reader);
bool swt_read_source(SwtReader *reader, const cJSON *json, SwtKernel *kernel);
bool swt_read_metrics(const SwtReader *reader, const cJSON *metrics);
void swt_warn_of_idle_parameters(const SwtReader *reader, const cJSON *parameters);
/* Last, in place of the steps for a kernel. It sets the keys, and roles for which the space is made again. */
bool swt_read_commands(SwtReader *reader, const cJSON *json);

/* Parts of the steps. */
/* `source` is the kernel's code after all that options and values can add to it, and `words` are its words.
 */
void swt_infer_activities(SwtDefinition *definition, const char *source, GHashTable *words);
bool swt_read_element(const SwtReader *reader, const cJSON *value, SwtType type, SwtFill *fill);
bool swt_read_fill(const SwtReader *reader, const cJSON *json, size_t argument, SwtFill *fill);
bool swt_read_image(const SwtReader *reader, const cJSON *json, SwtArgument *argument);
bool swt_read_sampler(const SwtReader *reader, const cJSON *json, SwtArgument *argument);
bool swt_read_view(const SwtReader *reader, const cJSON *view, SwtArgument *argument);

/* The position of the one argument that the string `name` names. */
bool swt_reader_find_argument(const SwtReader *reader, const cJSON *name, size_t *index);

/* A whole number from `least` to 2**48. A NULL item leaves `count` alone. */
bool swt_reader_count(const SwtReader *reader, const cJSON *item, size_t least, size_t *count);
