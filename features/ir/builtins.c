#include "features/ir/builtins.h"

/* From the OpenCL C specification's "Built-in Functions". The first match counts; `*` ends a prefix. */
static const struct {
    SwtCallKind kind;
    const char *names;
} builtins[] = {
    {SWT_CALL_GLOBAL_GEOMETRY,
     "get_global_id get_global_size get_global_offset get_global_linear_id get_work_dim"},
    {SWT_CALL_GROUP_GEOMETRY, "get_local_* get_group_id get_num_groups get_enqueued_* get_sub_group_* "
                              "get_max_sub_group_size get_num_sub_groups"},
    {SWT_CALL_BARRIER, "barrier work_group_barrier sub_group_barrier"},
    {SWT_CALL_COOPERATION, "mem_fence read_mem_fence write_mem_fence atomic_work_item_fence work_group_* "
                           "sub_group_* intel_sub_group_* async_work_group_* wait_group_events"},
    {SWT_CALL_ATOMIC, "atomic_* atom_*"},
    {SWT_CALL_LOAD, "vload*"},
    {SWT_CALL_STORE, "vstore*"},
    {SWT_CALL_COPY, "memcpy memmove"},
    {SWT_CALL_FILL, "memset"},
    {SWT_CALL_IMAGE_READ, "read_imagef read_imageh read_imagei read_imageui"},
    {SWT_CALL_IMAGE_WRITE, "write_imagef write_imageh write_imagei write_imageui"},
    {SWT_CALL_MULTIPLY_ADD, "fma fmuladd mad mad24 mad_hi mad_sat dot mix"},
    {SWT_CALL_DIVISION, "native_divide half_divide native_recip half_recip fmod remainder remquo"},
    {SWT_CALL_CONVERSION, "convert_* ceil floor rint round trunc"},
    {SWT_CALL_COMPARISON,
     "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isfinite "
     "isinf isnan isnormal isordered isunordered signbit any all"},
    {SWT_CALL_ARITHMETIC,
     "abs abs_diff add_sat sub_sat hadd rhadd clamp clz ctz max min mul24 mul_hi rotate upsample popcount "
     "select "
     "bitselect copysign fabs fdim fmax fmin maxmag minmag nan nextafter degrees radians sign step cross "
     "smax smin umax umin sadd ssub smul uadd usub umul fshl fshr ctlz cttz ctpop bswap bitreverse maxnum "
     "minnum "
     "vector is"},
    {SWT_CALL_MATH, "acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt cos cosh cospi "
                    "erf erfc exp exp2 "
                    "exp10 expm1 fract frexp hypot ilogb ldexp lgamma lgamma_r log log2 log10 log1p logb "
                    "modf pow pown powr rootn "
                    "rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi tgamma smoothstep distance length "
                    "normalize fast_distance "
                    "fast_length fast_normalize native_* half_*"},
    {SWT_CALL_OTHER, "shuffle shuffle2 prefetch get_image_*"},
    {SWT_CALL_FREE, "lifetime assume expect experimental invariant __translate_sampler_initializer"},
};

static bool is_listed(const char *name, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, " *");
        if (strncmp(name, words, length) == 0 && (words[length] == '*' || !name[length]))
            return true;
        words += length + strspn(words + length, " *");
    }
    return false;
}

/* Built-in functions are overloaded, and so mangled: a plain "sin" is somebody's own. */
static char *plain_name(const char *symbol)
{
    if (g_str_has_prefix(symbol, "llvm."))
        return g_strndup(symbol + strlen("llvm."), strcspn(symbol + strlen("llvm."), "."));
    if (!g_str_has_prefix(symbol, "_Z"))
        return g_strdup(g_str_has_prefix(symbol, "__") ? symbol : "");
    char *name = NULL;
    size_t length = strtoul(symbol + strlen("_Z"), &name, 10);
    return g_strndup(name, MIN(length, strlen(name)));
}

static SwtCallee *identify(const char *symbol)
{
    SwtCallee *callee = g_new(SwtCallee, 1);
    *callee = (SwtCallee){SWT_CALL_OPAQUE, plain_name(symbol)};
    for (size_t index = 0; index < G_N_ELEMENTS(builtins) && callee->kind == SWT_CALL_OPAQUE; index++)
        if (is_listed(callee->name, builtins[index].names))
            callee->kind = builtins[index].kind;
    return callee;
}

bool swt_call_commutes(LLVMValueRef call)
{
    return LLVMIsACallInst(call) && !LLVMGetFirstUse(call) && swt_ir_kind(call) == LLVMIntegerTypeKind &&
           g_regex_match_simple("^atom(ic|ic_fetch)?_(add|sub|inc|dec|min|max|and|or|xor)(_explicit)?$",
                                swt_callee_of(call).name, G_REGEX_RAW, 0);
}

SwtCallee swt_callee_of(LLVMValueRef call)
{
    static GHashTable *known;
    LLVMValueRef function = LLVMIsAFunction(LLVMGetCalledValue(call));
    if (!function || !LLVMIsDeclaration(function))
        return (SwtCallee){function ? SWT_CALL_DEFINED : SWT_CALL_OPAQUE, ""};
    known = known ?: g_hash_table_new(g_str_hash, g_str_equal);
    const char *symbol = swt_ir_name(function);
    SwtCallee *callee = g_hash_table_lookup(known, symbol);
    if (!callee) {
        callee = identify(symbol);
        g_hash_table_insert(known, g_strdup(symbol), callee);
    }
    return *callee;
}
