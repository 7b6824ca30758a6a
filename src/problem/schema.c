/* Every key of a T1 file, with what it may hold. */
#include "base/expression/suggest.h"
#include "problem/reader.h"

enum {
    TEXT = cJSON_String,
    NUMBER = cJSON_Number,
    BOOLEAN = cJSON_True | cJSON_False,
    OBJECT = cJSON_Object,
    LIST = cJSON_Array, /* one item, or an array of them */
    FORMULA = TEXT | NUMBER,
    SWITCH = BOOLEAN | NUMBER,
    SCALAR = TEXT | NUMBER | BOOLEAN,
    IGNORED = 0,
};

typedef struct Key {
    const char *name;
    int kinds;
    const struct Key *members;
    const char *words; /* space-separated, in any letter case */
} Key;

#define KEY(key, allowed)                 \
    {                                     \
        .name = (key), .kinds = (allowed) \
    }
#define WORD(key, allowed)                               \
    {                                                    \
        .name = (key), .kinds = TEXT, .words = (allowed) \
    }
#define NESTED(key, also, keys)                                    \
    {                                                              \
        .name = (key), .kinds = OBJECT | (also), .members = (keys) \
    }

#define FILL_KEYS                                                             \
    WORD("FillType", "Constant Random Generator BinaryRaw Script BinaryHDF"), \
        KEY("FillValue", SCALAR | LIST), KEY("RandomSeed", NUMBER), KEY("DataSource", TEXT)
#define KERNEL_KEYS                                                                               \
    KEY("KernelName", TEXT), KEY("KernelFile", TEXT | LIST), KEY("CompilerOptions", TEXT | LIST), \
        NESTED("GlobalSize", 0, EXTENT), NESTED("LocalSize", 0, EXTENT),                          \
        WORD("GlobalSizeType", "OpenCL CUDA Vulkan"), KEY("RoundGlobalSize", SWITCH)

static const Key EXTENT[] = {KEY("X", FORMULA), KEY("Y", FORMULA), KEY("Z", FORMULA), {0}};

static const Key TOLERANCE[] = {
    KEY("Relative", NUMBER), KEY("Absolute", NUMBER), KEY("AllowNaN", SWITCH), KEY("Identical", SWITCH), {0}};

static const Key IMAGE[] = {
    KEY("Type", FORMULA),  KEY("ChannelOrder", FORMULA), KEY("ChannelType", FORMULA), KEY("Width", NUMBER),
    KEY("Height", NUMBER), KEY("Depth", NUMBER),         KEY("Layers", NUMBER),       {0},
};

static const Key SAMPLER[] = {
    KEY("Normalized", SWITCH), KEY("Addressing", FORMULA), KEY("Filter", FORMULA), {0}};

static const Key VIEW[] = {KEY("Of", TEXT), KEY("Offset", NUMBER), KEY("Bytes", NUMBER), {0}};

static const Key CAPTURED[] = {KEY("Program", TEXT), KEY("AliasedArguments", SWITCH), {0}};

static const Key ARGUMENT[] = {
    KEY("Name", TEXT),
    WORD("MemoryType", "Scalar Vector Local Symbol Image Sampler Null"),
    KEY("Type", TEXT),
    KEY("TypeSize", NUMBER),
    KEY("Size", FORMULA),
    WORD("AccessType", "ReadOnly WriteOnly ReadWrite"),
    KEY("Output", SWITCH),
    FILL_KEYS,
    NESTED("Tolerance", 0, TOLERANCE),
    WORD("Compare", "Elements Sum Sorted"),
    NESTED("Image", 0, IMAGE),
    NESTED("Sampler", 0, SAMPLER),
    NESTED("View", 0, VIEW),
    KEY("Passed", SWITCH),
    KEY("MemType", TEXT),
    {0},
};

static const Key REFERENCE_ARGUMENT[] = {
    KEY("Name", IGNORED),
    KEY("TargetName", TEXT),
    FILL_KEYS,
    WORD("ValidationMethod", "AbsoluteDifference SideBySideComparison SideBySideRelativeComparison"),
    KEY("ValidationThreshold", NUMBER),
    {0},
};

static const Key REFERENCE_KERNEL[] = {KERNEL_KEYS, {0}};

static const Key DEVICE[] = {KEY("PlatformId", NUMBER), KEY("DeviceId", NUMBER), KEY("Name", TEXT), {0}};

static const Key SPECIFICATION[] = {
    WORD("Language", "OpenCL CUDA Vulkan HIP Hypertuner"),
    KERNEL_KEYS,
    KEY("KernelTypeNames", TEXT | LIST),
    NESTED("Device", 0, DEVICE),
    KEY("ProblemSize", FORMULA | LIST),
    KEY("GlobalOffset", NUMBER | LIST),
    NESTED("Captured", 0, CAPTURED),
    KEY("GridDivX", FORMULA | LIST),
    KEY("GridDivY", FORMULA | LIST),
    KEY("GridDivZ", FORMULA | LIST),
    KEY("SharedMemory", FORMULA),
    NESTED("Arguments", LIST, ARGUMENT),
    NESTED("ReferenceArguments", LIST, REFERENCE_ARGUMENT),
    NESTED("ReferenceKernel", 0, REFERENCE_KERNEL),
    NESTED("Tolerance", 0, TOLERANCE),
    KEY("BaselinePer", TEXT | LIST),
    KEY("SimulationInput", TEXT),
    KEY("Profiling", IGNORED),
    KEY("BenchmarkName", IGNORED),
    KEY("Stream", IGNORED),
    KEY("Misc", IGNORED),
    KEY("SharedMemoryOriginal", IGNORED),
    {0},
};

static const Key PRINTED_TIME[] = {KEY("Pattern", TEXT), WORD("Unit", "s ms us ns"), {0}};

static const Key COMMANDS[] = {
    KEY("Build", TEXT),
    KEY("Run", TEXT | LIST),
    KEY("Sources", TEXT | LIST),
    KEY("Data", TEXT | LIST),
    KEY("Ignore", TEXT),
    KEY("Measure", TEXT),
    NESTED("Time", 0, PRINTED_TIME),
    WORD("Clock", "wall processor"),
    {0},
};

static const Key PARAMETER[] = {
    KEY("Name", TEXT),
    WORD("Type", "int uint float double bool string flag"),
    KEY("Values", SCALAR | LIST),
    KEY("Default", SCALAR | LIST),
    KEY("Active", TEXT),
    {0},
};

static const Key CONDITION[] = {KEY("Expression", TEXT), KEY("Parameters", IGNORED), {0}};

static const Key SPACE[] = {
    NESTED("TuningParameters", LIST, PARAMETER), NESTED("Conditions", LIST | TEXT, CONDITION), {0}};

static const Key ATTRIBUTE[] = {KEY("Name", TEXT), KEY("Value", SCALAR | LIST), {0}};

static const Key SEARCH[] = {KEY("Name", TEXT), NESTED("Attributes", LIST, ATTRIBUTE), {0}};

static const Key BUDGET[] = {
    WORD("Type", "TuningDuration ConfigurationCount ConfigurationFraction"),
    KEY("BudgetValue", NUMBER),
    {0},
};

static const Key GENERAL[] = {
    KEY("BenchmarkName", TEXT),    KEY("BenchmarkPath", IGNORED),
    KEY("FormatVersion", IGNORED), KEY("LoggingLevel", IGNORED),
    KEY("TimeUnit", IGNORED),      KEY("OutputFile", IGNORED),
    KEY("OutputFormat", IGNORED),  {0},
};

static const Key METRIC[] = {KEY("Name", TEXT), KEY("Expression", TEXT), WORD("Better", "Lower Higher"), {0}};

static const Key ROOT[] = {
    NESTED("ConfigurationSpace", 0, SPACE),
    NESTED("KernelSpecification", 0, SPECIFICATION),
    NESTED("CommandSpecification", 0, COMMANDS),
    NESTED("Search", 0, SEARCH),
    NESTED("Budget", LIST, BUDGET),
    NESTED("General", 0, GENERAL),
    NESTED("Metrics", LIST, METRIC),
    KEY("BenchmarkConfig", IGNORED),
    KEY("SearchSettings", IGNORED),
    KEY("verification", IGNORED),
    KEY("$schema", IGNORED),
    {0},
};

static bool check_members(SwtReader *reader, cJSON *object, const Key *keys);

static const char *kinds_text(int kinds)
{
    switch (kinds & ~LIST) {
    case TEXT:
        return "a string";
    case NUMBER:
        return "a number";
    case SWITCH:
        return "true or false";
    default:
        return "a number or a string";
    }
}

static bool refuse_kind(const SwtReader *reader, const cJSON *item, const Key *key)
{
    const char *or_list = key->kinds & LIST && item->string ? ", or a list of such" : "";
    if (!key->members)
        return swt_reader_fail(reader, item, "must be %s%s", kinds_text(key->kinds), or_list);
    return swt_reader_fail(reader, item, "must be an object with keys like '%s' and '%s'%s",
                           key->members[0].name, key->members[1].name, or_list);
}

static bool check_word(const SwtReader *reader, const cJSON *item, const char *allowed)
{
    g_strstrip(item->valuestring);
    g_auto(GStrv) words = g_strsplit(allowed, " ", -1);
    for (char **word = words; *word; word++)
        if (g_ascii_strcasecmp(*word, item->valuestring) == 0)
            return true;
    return swt_reader_unknown(reader, item, "value", (const char *const *)words, g_strv_length(words));
}

/* Turns a string such as "4" or "true" into what it spells. */
static void unquote(cJSON *item)
{
    g_autoptr(cJSON) spelled = swt_json_parse(item->valuestring, strlen(item->valuestring), "", NULL);
    if (!cJSON_IsNumber(spelled) && !cJSON_IsBool(spelled))
        return;
    cJSON_free(item->valuestring);
    item->type = spelled->type;
    item->valuedouble = spelled->valuedouble;
    item->valuestring = g_steal_pointer(&spelled->valuestring);
}

static bool check_item(SwtReader *reader, cJSON *item, const Key *key)
{
    if (cJSON_IsString(item) && ((key->kinds & ~LIST) == NUMBER || key->kinds == SWITCH))
        unquote(item);
    if (!(item->type & key->kinds & ~LIST))
        return refuse_kind(reader, item, key);
    if (key->words)
        return check_word(reader, item, key->words);
    return !cJSON_IsObject(item) || check_members(reader, item, key->members);
}

static bool check_member(SwtReader *reader, cJSON *member, const Key *key)
{
    if (!cJSON_IsArray(member) || !(key->kinds & LIST))
        return key->kinds == IGNORED || check_item(reader, member, key);
    size_t index = 0;
    for (cJSON *item = member->child; item; item = item->next) {
        g_hash_table_insert(reader->places, item,
                            g_strdup_printf("%s[%zu]", swt_reader_place(reader, member), index++));
        if (!check_item(reader, item, key))
            return false;
    }
    return true;
}

/* NULL when the list lacks it. */
static const Key *find_key(const Key *keys, const char *name)
{
    while (keys->name && !g_str_equal(keys->name, name))
        keys++;
    return keys->name ? keys : NULL;
}

/* The key that `name` misspells, or whose start or end it is, or that has the job of a Kernel Tuner argument
 * of that name. */
static const Key *meant_key(const cJSON *object, const char *name, const Key *keys)
{
    enum { SHORTEST_PART = 4 };
    static const char *const SYNONYMS[][2] = {
        {"restrictions", "Conditions"},      {"constraints", "Conditions"},
        {"tune_params", "TuningParameters"}, {"block_size_names", "LocalSize"},
        {"answer", "ReferenceArguments"},    {"atol", "Tolerance"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(SYNONYMS); i++)
        if (g_ascii_strcasecmp(name, SYNONYMS[i][0]) == 0)
            name = SYNONYMS[i][1];
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Key *key = keys; key->name; key++)
        g_ptr_array_add(names, (void *)key->name);
    const char *nearest = swt_nearest_name(name, (const char *const *)names->pdata, names->len);
    if (nearest)
        return find_key(keys, nearest);
    for (const Key *key = keys; key->name && strlen(name) >= SHORTEST_PART; key++)
        if ((g_str_has_prefix(key->name, name) || g_str_has_suffix(key->name, name)) &&
            !swt_member(object, key->name))
            return key;
    return NULL;
}

/* Where a key of one of the main objects belongs, or NULL. */
static const char *home_of(const char *name)
{
    static const struct {
        const Key *keys;
        const char *place;
    } HOMES[] = {{ROOT, "at the top level"},
                 {SPACE, "in ConfigurationSpace"},
                 {SPECIFICATION, "in KernelSpecification"}};
    for (size_t i = 0; i < G_N_ELEMENTS(HOMES); i++) {
        const Key *key = find_key(HOMES[i].keys, name);
        if (key && key->kinds != IGNORED)
            return HOMES[i].place;
    }
    return NULL;
}

/* An error where passing over the key would lose something that its writer meant. */
static bool check_unknown(const SwtReader *reader, const cJSON *object, const cJSON *member, const Key *keys)
{
    bool is_empty = cJSON_IsArray(member) && !member->child;
    const char *home = is_empty ? NULL : home_of(member->string);
    const Key *meant = is_empty ? NULL : meant_key(object, member->string, keys);
    if (home)
        return swt_reader_fail(reader, member, "this key belongs %s", home);
    if (meant && meant->kinds != IGNORED)
        return swt_reader_fail(reader, member, "unknown key; did you mean '%s'?", meant->name);
    swt_reader_warn(reader, member, "unknown key, which has no effect");
    return true;
}

static bool check_members(SwtReader *reader, cJSON *object, const Key *keys)
{
    const char *place = g_hash_table_lookup(reader->places, object);
    for (cJSON *member = object->child, *next = NULL; member; member = next) {
        next = member->next;
        if (cJSON_IsNull(member) || g_str_equal(member->string, "Comment")) {
            cJSON_Delete(cJSON_DetachItemViaPointer(object, member));
            continue;
        }
        g_hash_table_insert(reader->places, member,
                            place ? g_strconcat(place, ".", member->string, NULL) : g_strdup(member->string));
        const Key *key = find_key(keys, member->string);
        if (!(key ? check_member(reader, member, key) : check_unknown(reader, object, member, keys)))
            return false;
    }
    return true;
}

bool swt_read_schema(SwtReader *reader, cJSON *root)
{
    static const Key DOCUMENT = NESTED("", 0, ROOT);
    return check_item(reader, root, &DOCUMENT);
}
