/* The driver takes any bytes for a parameter, so the compiler is made to spell out the kernel's types. */
#include "backend/cuda/cuda.h"

/* A parameter's code: its bytes, or those that it points to, times CODES_A_BYTE; and these bits. */
enum { INTEGER = 1, REAL = 2, POINTER = 4, CODES_A_BYTE = 8 };

/* Atomic updates of reals go through volatile integers, and bytes stand for anything, so those say nothing.
 */
const char swt_cuda_signature_source[] =
    "template <class T> struct swarmtune_kind { enum { code = 0 }; };\n"
    "template <class T> struct swarmtune_kind<const T> : swarmtune_kind<T> {};\n"
    "#define KIND(T, kind) template <> struct swarmtune_kind<T> { enum { code = 8 * sizeof(T) + kind }; };\n"
    "#define INTEGERS(T) KIND(T, 1) KIND(unsigned T, 1)\n"
    "INTEGERS(short) INTEGERS(int) INTEGERS(long) INTEGERS(long long) KIND(float, 2) KIND(double, 2)\n"
    "#undef KIND\n"
    "#undef INTEGERS\n"
    "template <class T> struct swarmtune_code { enum { code = 8 * sizeof(T) | swarmtune_kind<T>::code }; };\n"
    "template <class T> struct swarmtune_code<T *> { enum { code = 4 | swarmtune_kind<T>::code }; };\n"
    "template <int... codes> struct swarmtune_codes {};\n"
    "template <class... T> __device__ swarmtune_codes<swarmtune_code<T>::code...> swarmtune_describe(void "
    "(*)(T...));\n"
    "template <class T> __global__ void swarmtune_signature() {}\n";

static bool check_argument(unsigned code, const SwtArgument *argument, size_t scalar_bytes, GError **error)
{
    const SwtScalarType *given = argument->type.scalar;
    size_t bytes = code / CODES_A_BYTE;
    bool is_real = given->kind == SWT_NUMBER_REAL, is_other_kind = code & (is_real ? INTEGER : REAL);
    const char *kind = code & REAL ? "real" : code & INTEGER ? "integer" : "value";
    if (scalar_bytes && code & POINTER)
        return swt_fail(error, SWT_ERROR_INPUT, "it is a scalar, but the kernel takes a buffer");
    if (!scalar_bytes && !(code & POINTER))
        return swt_fail(error, SWT_ERROR_INPUT, "it is a buffer, but the kernel takes a scalar");
    if (scalar_bytes)
        return (scalar_bytes == bytes && (!is_other_kind || given->bytes == 1)) ||
               swt_fail(error, SWT_ERROR_INPUT, "its type is %s, but the kernel takes a %zu-byte %s",
                        given->name, bytes, kind);
    return !bytes || !swt_argument_type_matters(argument) || (given->bytes == bytes && !is_other_kind) ||
           swt_fail(error, SWT_ERROR_INPUT,
                    "the Type of '%s' is %s, but the kernel takes a buffer of %zu-byte %ss", argument->name,
                    given->name, bytes, kind);
}

bool swt_cuda_check_signature(const char *signature, const SwtProblem *problem, const SwtLaunch *launch,
                              GError **error)
{
    g_auto(GStrv) parts = g_strsplit(signature, "Li", -1); /* the number 36 is mangled as Li36E */
    size_t count = g_strv_length(parts) - 1;
    if (count != problem->passed_count)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "Arguments: kernel '%s' takes %zu arguments, but the file gives %zu",
                        launch->kernel_name, count, problem->passed_count);
    for (size_t index = 0; index < count; index++) {
        if (!check_argument((unsigned)g_ascii_strtoull(parts[index + 1], NULL, 10),
                            &problem->arguments[index], launch->values[index].bytes, error)) {
            g_prefix_error(error, "Arguments[%zu]: ", index);
            return false;
        }
    }
    return true;
}
