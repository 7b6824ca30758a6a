#include "problem/source/host_headers.h"

#include <glib.h>

/* The types are those of the toolkit's own headers, which a kernel may include as well. */
static const char INTEGERS[] =
    "typedef signed char int8_t; typedef unsigned char uint8_t;\n"
    "typedef short int16_t; typedef unsigned short uint16_t;\n"
    "typedef int int32_t; typedef unsigned uint32_t;\n"
    "typedef long long int64_t; typedef unsigned long long uint64_t;\n"
    "typedef int64_t intptr_t; typedef uint64_t uintptr_t;\n"
    "namespace std { using ::int8_t; using ::uint8_t; using ::int16_t; using ::uint16_t;\n"
    "using ::int32_t; using ::uint32_t; using ::int64_t; using ::uint64_t; using ::size_t; }\n"
    "#define INT8_MAX 127\n#define INT8_MIN (-128)\n#define UINT8_MAX 255\n"
    "#define INT16_MAX 32767\n#define INT16_MIN (-32768)\n#define UINT16_MAX 65535\n"
    "#define INT32_MAX 0x7fffffff\n#define INT32_MIN (-INT32_MAX - 1)\n#define UINT32_MAX 0xffffffffU\n"
    "#define INT64_MAX 0x7fffffffffffffffLL\n#define INT64_MIN (-INT64_MAX - 1)\n"
    "#define UINT64_MAX 0xffffffffffffffffULL\n";

static const char LIMITS[] =
    "#define CHAR_BIT 8\n#define UCHAR_MAX 255\n"
    "#define SHRT_MAX 32767\n#define SHRT_MIN (-32768)\n#define USHRT_MAX 65535\n"
    "#define INT_MAX 0x7fffffff\n#define INT_MIN (-INT_MAX - 1)\n#define UINT_MAX 0xffffffffU\n"
    "#define LONG_MAX 0x7fffffffffffffffL\n#define LONG_MIN (-LONG_MAX - 1)\n"
    "#define ULONG_MAX 0xffffffffffffffffUL\n#define LLONG_MAX 0x7fffffffffffffffLL\n"
    "#define LLONG_MIN (-LLONG_MAX - 1)\n#define ULLONG_MAX 0xffffffffffffffffULL\n";

static const char REALS[] =
    "#define FLT_MAX 3.40282347e+38F\n#define FLT_MIN 1.17549435e-38F\n#define FLT_EPSILON 1.19209290e-7F\n"
    "#define DBL_MAX 1.7976931348623157e+308\n#define DBL_MIN 2.2250738585072014e-308\n"
    "#define DBL_EPSILON 2.2204460492503131e-16\n";

static const char MATHEMATICS[] =
    "#define M_PI 3.14159265358979323846\n#define M_PI_2 1.57079632679489661923\n"
    "#define M_E 2.7182818284590452354\n#define M_LN2 0.69314718055994530942\n"
    "#define M_SQRT2 1.41421356237309504880\n#define M_SQRT1_2 0.70710678118654752440\n"
    "#ifdef __CUDACC__\n"
    "#define INFINITY __int_as_float(0x7f800000)\n#define NAN __int_as_float(0x7fffffff)\n"
    "namespace std { using ::abs; using ::fabs; using ::sqrt; using ::exp; using ::log; using ::pow;\n"
    "using ::sin; using ::cos; using ::tan; using ::atan2; using ::tanh; using ::floor; using ::ceil;\n"
    "using ::round; using ::fma; using ::fmin; using ::fmax; using ::fmod; using ::isnan; using ::isinf; }\n"
    "#endif\n";

/* The whole of CUB has host code, so these are the parts that a kernel can call. */
static const char CUB[] =
    "#ifdef __CUDACC__\n"
    "#include <cub/block/block_adjacent_difference.cuh>\n#include <cub/block/block_discontinuity.cuh>\n"
    "#include <cub/block/block_histogram.cuh>\n#include <cub/block/block_load.cuh>\n"
    "#include <cub/block/block_merge_sort.cuh>\n#include <cub/block/block_radix_sort.cuh>\n"
    "#include <cub/block/block_reduce.cuh>\n#include <cub/block/block_scan.cuh>\n"
    "#include <cub/block/block_store.cuh>\n#include <cub/warp/warp_load.cuh>\n"
    "#include <cub/warp/warp_merge_sort.cuh>\n#include <cub/warp/warp_store.cuh>\n"
    "#endif\n";

static const struct {
    const char *pattern, *text;
} HEADERS[] = {
    {"stdint.h|cstdint|inttypes.h|cuda.h", INTEGERS},
    {"math.h|cmath", MATHEMATICS},
    {"float.h|cfloat", REALS},
    {"limits.h|climits", LIMITS},
    {"cub/cub.cuh", CUB},
    {"c?(stdio|stdlib|stddef|assert)|(stdio|stdlib|stddef|stdbool|string|assert).h|cstring|"
     "cuda_runtime(_api)?.h|device_launch_parameters.h",
     "" /* the compiler has printf, assert, memcpy, size_t and threadIdx built in */},
};

const char *swt_host_header(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(HEADERS); i++) {
        g_autofree char *whole = g_strdup_printf("^(%s)$", HEADERS[i].pattern);
        if (g_regex_match_simple(whole, name, G_REGEX_RAW, 0))
            return HEADERS[i].text;
    }
    return NULL;
}
