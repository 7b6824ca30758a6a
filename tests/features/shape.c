/* Whether a kernel depends on its work-group. A wrong "no" would change an application's results. */
#include "features/conditions.h"
#include "tests/features/support.h"

typedef struct {
    const char *reason; /* NULL for a kernel that does not depend on it */
    const char *body, *attributes, *arguments;
} Case;

static const char helpers[] =
    "int inner(void) { return get_local_id(0); }\n"
    "__attribute__((noinline)) int outer(int x) { return x ? inner() : 0; }\n"
    "inline int inlined(void) { return get_group_id(1); }\n"
    "float pure(float x) { return x * x; }\n"
    "void recursive(global float *out, int i) { if (i) recursive(out, i / 2); out[i] += 1; }\n"
    "int elsewhere(int);\n"
    "__attribute__((overloadable)) int vendor_lane(void);\n"
    "#define PASTE(a, b) a##b\n"
    "kernel void sharing(global float *out) { local float s; s = 1; out[get_global_id(0)] = s; }\n";

static void check_cases(const Case *cases, size_t count, const char *options)
{
    g_autoptr(GString) source = g_string_new(helpers);
    for (size_t index = 0; index < count; index++)
        g_string_append_printf(
            source,
            "kernel %s void k%zu(global float *out, global const float *in, global int *index, int n%s) {\n"
            "int i = get_global_id(0);\n%s\n}\n",
            cases[index].attributes ?: "", index, cases[index].arguments ?: "", cases[index].body);
    const cJSON *answer = analyse(source->str, options);
    for (size_t index = 0; index < count; index++) {
        g_test_message("%s", cases[index].body);
        g_assert_cmpfloat(kernel_feature(answer, index + 1, "depends_on_group_shape"), ==,
                          cases[index].reason != NULL);
        g_assert_true(!cases[index].reason || kernel_feature(answer, index + 1, cases[index].reason) == 1);
    }
}

#define GEOMETRY .reason = "uses_group_geometry", .body =
#define LOCAL .reason = "uses_local_memory", .body =
#define SYNCHRONISES .reason = "synchronises", .body =
#define OPAQUE .reason = "has_opaque_code", .body =
#define RACE .reason = "may_race", .body =

static void test_dependent(void)
{
    static const Case cases[] = {
        {GEOMETRY "out[i] = get_local_size(0);"},
        {GEOMETRY "out[i] = get_num_groups(0);"},
        {GEOMETRY "out[i] = PASTE(get_lo, cal_id)(0);"},
        {GEOMETRY "out[i] = outer(n);"},
        {GEOMETRY "out[i] = inlined();"},
        {GEOMETRY "int unused = get_group_id(0); out[i] = 1;"},
        {GEOMETRY "if (n == 12345) out[i] = get_local_id(2);"},
        {LOCAL "local float s[4]; s[1] = i; out[i] = s[1];"},
        {LOCAL "out[i] = 1;", .arguments = ", local float *unused"},
        {LOCAL "sharing(out);"},
        {SYNCHRONISES "barrier(CLK_GLOBAL_MEM_FENCE);"},
        {SYNCHRONISES "out[i] = atomic_inc(index);"},
        {SYNCHRONISES "out[i] = atom_add(index, 1);"},
        {SYNCHRONISES "out[i] = __sync_fetch_and_add(index, 1);"},
        {SYNCHRONISES "out[i] = *(volatile global int *)index;"},
        {OPAQUE "int lane; __asm__(\"mov.u32 %0, %%laneid;\" : \"=r\"(lane)); out[i] = lane;"},
        {OPAQUE "long now; asm volatile(\"mov.u64 %0, %%clock64;\" : \"=l\"(now)); out[i] = now;"},
        {.body = "atomic_inc(index); mem_fence(CLK_GLOBAL_MEM_FENCE); out[i] = 1;"},
        {RACE "out[i] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); index[i] = out[i + 1];"},
        {OPAQUE "out[i] = elsewhere(i);"},
        {OPAQUE "out[i] = vendor_lane();"},
        {OPAQUE "printf(\"%d\", i);"},
        {.reason = "requires_group_size",
         .body = "out[i] = 1;",
         .attributes = "__attribute__((reqd_work_group_size(8, 1, 1)))"},
        {OPAQUE "int own = i; index[i] = (size_t)&own;"},
    };
    static const Case newer[] = {
        {GEOMETRY "out[i] = get_local_linear_id();"},
        {GEOMETRY "out[i] = get_enqueued_local_size(0);"},
        {GEOMETRY "out[i] = get_sub_group_local_id();"},
        {SYNCHRONISES "out[i] = work_group_reduce_add(in[i]);"},
        {SYNCHRONISES "out[i] = sub_group_broadcast(in[i], 0);"},
        {SYNCHRONISES "out[i] = atomic_load((global atomic_int *)index);"},
        {LOCAL "local float s; float *generic_pointer = &s; out[i] = *generic_pointer;"},
        {GEOMETRY "int (^block)(void) = ^{ return (int)get_local_id(0); }; out[i] = block();"},
        {RACE "write_imagef(image, (int2)(i, 0), read_imagef(image, (int2)(i + 1, 0)));",
         .arguments = ", read_write image2d_t image"},
        {.body = "float *generic_pointer = out; generic_pointer[i] = 1;"},
    };
    if (!need_analyser())
        return;
    check_cases(cases, G_N_ELEMENTS(cases), "");
    check_cases(newer, G_N_ELEMENTS(newer), "-cl-std=CL2.0");
}

static void test_races(void)
{
    static const Case cases[] = {
        {RACE "out[0] += in[i];"},
        {RACE "out[i / 2] = in[i];"},
        {RACE "out[i / 64] = in[i];"},
        {RACE "out[i % 8] = in[i];"},
        {RACE "out[i & 255] += in[i];"},
        {RACE "out[index[i]] = in[i];"},
        {RACE "out[i] = out[index[i]];"},
        {RACE "if (i > 0) out[i] += out[i - 1];"},
        {RACE "out[i] = out[i + 37];"},
        {RACE "out[i] = out[i ^ 16];"},
        {RACE "out[i] = out[n - 1 - i];"},
        {RACE "out[i] = 1; out[i + 1] = 2;"},
        {RACE "if (i == 0) out[0] = 5; else out[i] = out[0];"},
        {RACE "if (i == 0) index[0] = 5; out[i] = index[0];"},
        {RACE "if (in[i] > 0) index[0] = i;"},
        {RACE "int j = get_global_id(1); out[j * n + i] = out[i * n + j];"},
        {RACE "int j = get_global_id(1); out[i] += in[j];"},
        {RACE "for (int k = 0; k < 5; k++) out[4 * i + k] = in[i];"},
        {RACE "for (int k = 0; k < index[i]; k++) out[4 * i + k] = in[i];"},
        {RACE "for (int k = 0; k != 9; k++) if (k == 8) out[i + 1] = in[k]; else out[i] = in[k];"},
        {RACE "for (int k = 1; k < 8; k *= 2) out[3 * i + k] = in[i];"},
        {RACE "for (global float *p = out + 4 * i; p <= out + 4 * i + 4; p++) *p = in[i];"},
        {RACE "int k = 0; while (in[k] > 0) k++; out[i * k] = in[i];"},
        {RACE "if (i < 8) out[0] += in[i];"},
        {RACE "if (i == 5 || i == 900) out[0] = in[i];"},
        {RACE "out[i == 777 ? 3 : i] = in[i];"},
        {RACE "switch (i) { case 7: out[0] = in[1]; break; case 600: out[0] = in[2]; break; case 9: index[1] "
              "= n; }"},
        {RACE "out[i * index[0]] = in[i];"},
        {RACE "out[min(i, n - 2)] = in[i];"},
        {RACE "out[(uint)i << 23 >> 1] = in[i];"},
        {RACE "int own[2] = {0}; own[n & 1] = -i; out[i + own[n >> 1 & 1]] = in[i];"},
        {RACE "global float *p = in[0] > 0 ? out : (global float *)index; p[i] = in[i]; index[i + 1] = i;"},
        {RACE "*(global float *)((size_t)(out + i) & ~7UL) = in[i];"},
        {RACE "((global short *)out)[i] = i; ((global char *)out)[2 * i + 2] = i;"},
        {RACE "vstore3((float3)in[i], 0, out + 2 * i);"},
        {RACE "out[i] = sincos(in[i], out + 2048);"},
        {RACE "__builtin_memset((global char *)out + 4 * i, i, i == 500 ? 8 : 4);"},
        {RACE "index[0] = in[i] > 0 ? 1 : 2;"},
        {RACE "index[0] = 1; out[i] = 0; if (in[i] > 0) index[0] = 2;"},
        {RACE "recursive(out, i);"},
        {RACE "int k = 0; if (in[i] > 0) goto late; early: out[i + k] = in[k]; late: if (++k < in[0]) goto "
              "early;"},
        {RACE "write_imagef(image, (int2)(i / 2, 0), (float4)in[i]);",
         .arguments = ", write_only image2d_t image"},
        {RACE "write_imagef(image, (int2)(index[i], 0), (float4)in[i]);",
         .arguments = ", write_only image2d_t image"},
    };
    if (need_analyser())
        check_cases(cases, G_N_ELEMENTS(cases), "");
}

static void test_independent(void)
{
    static const Case cases[] = {
        {.body = "if (i < n) out[i] += pure(in[i]) + in[i + 1];"},
        {.body = "/* get_local_id(0) */ float local_id = 1, barrier = 2; out[i] = local_id + barrier;"},
        {.body =
             "for (int k = i; k < n; k += get_global_size(0)) out[k] = in[index[k]] + get_global_offset(0);"},
        {.body = "vstore4(native_exp(vload4(i, in)) + convert_float4(abs(vload4(i, index))), i, out);"},
        {.body = "int j = get_global_id(1); for (int k = 0; k < n; k++) out[j * n + i] += in[k];"},
        {.body = "for (int k = 1; k < n; k++) out[i * n + k] += out[i * n + k - 1];"},
        {.body = "int j = get_global_id(1); if (i > 0 && j > 0) out[j * n + i] -= out[j * n] * out[i];"},
        {.body = "if (i == 0) index[0] = n; out[i] = 1;"},
        {.body = "for (int k = 0; k < 4; k++) out[4 * i + k] = in[i];"},
        {.body = "for (int k = 3; k >= 0 && in[k] > 0; k--) out[k * n + i] = in[i];"},
        {.body = "for (global float *p = out + 4 * i; p != out + 4 * i + 4; p++) *p = in[i];"},
        {.body = "for (int k = i + 1; k < n; k++) out[i * n + k] = out[k * n + i] = in[k];"},
        {.body =
             "for (int l = 0; l < 3; l++) for (int k = 0; k < 8 >> l; k++) out[8 * i + (k << l)] += in[k];"},
        {.body = "out[i / 30 * 32 + i % 30] = in[i];"},
        {.body = "out[64 * i + 21] = out[64 * i + 42];"},
        {.body = "int d = n / 64, j = (i & -d) << 1 | (i & (d - 1)); out[j] = min(out[j], out[j + d]);"},
        {.body = "out[i ^ 1] = in[i];"},
        {.body = "out[index[0] + i] = in[i];"},
        {.body = "out[mad24(i, 2, 1)] = out[2 * min(i, 5)];"},
        {.body = "out[get_global_id(0)] = sincos(in[i], out + n + i);"},
        {.body = "if (in[i] > 0) index[0] = 1;"},
        {.body = "int2 at = (int2)(i, get_global_id(1)); write_imagef(image, 2 * at + (int2)(1, 0), "
                 "(float4)in[i]);",
         .arguments = ", write_only image2d_t image"},
        {.body = "volatile float own = in[i]; out[2 * i] = own; out[2 * i + 1] = own;"},
        {.body = "sampler_t s = CLK_FILTER_NEAREST; out[i] = read_imagef(image, s, (int2)(i, "
                 "get_image_width(image))).x;",
         .arguments = ", read_only image2d_t image"},
    };
    if (need_analyser())
        check_cases(cases, G_N_ELEMENTS(cases), "");
}

static void test_device_conditions(void)
{
    static const char *const following[] = {
        "#ifdef __NV_CL_C_VERSION\nint x;\n#endif\n",
        "#if defined(cl_khr_subgroups)\n#else\n#define WIDE 1\n#endif\n",
        "#if A\n#elif __OPENCL_VERSION__ >= 200\nint x;\n#endif\n",
        "#define ON_AMD __AMDGCN__\n#define FAST ON_AMD\n#if FAST\nint x;\n#endif\n",
        "#define JOIN(a, b) a##b\n#if JOIN(c, l_khr_fp64)\nint x;\n#endif\n",
        "#ifdef cl_khr_fp64\n#if A\n#endif\nint x;\n#endif\n",
        "#ifndef __NVPTX__\n#define __NVPTX__ 0\n#endif\n#if __NVPTX__\nint x;\n#endif\n",
        "int f(void) { if (__OPENCL_VERSION__ > 120) return 1; }\n",
        "#if GIVEN\nint x;\n#endif\n",
        "#include \"unseen.h\"\n",
        "#ifndef __NVPTX__\n#define __NVPTX__\n#else\nint x;\n#endif\n",
        "#define JOIN(a, b) a %:%: b\n#if JOIN(c, l_khr_fp64)\nint x;\n#endif\n",
        "int f(void) { if (IS_SET(__NVPTX__)) return 1; }\n",
        "#define HALVES cl_khr_fp16\nint x = HALVES;\n",
        "%:ifdef __NVPTX__\nint x;\n%:endif\n",
    };
    static const char *const others[] = {
        ("#if defined(cl_khr_fp64)\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#else\n#error "
         "no\n#endif\nint x;\n"),
        "#ifndef _HEADER_H_\n\n#define _HEADER_H_\nint x;\n#endif\n",
        "#ifdef __cplusplus\nint x;\n#endif\n#if TILE > 4\n__kernel void k(void);\n#endif\n",
        "#define cl_khr_fp16\nint x;\n",
        "// #ifdef __NVPTX__\nint x;\n#if\n#endif\n#endif\n",
    };
    for (size_t index = 0; index < G_N_ELEMENTS(following); index++)
        g_assert_true(swt_source_follows_device(following[index], "-D GIVEN=__NVPTX__"));
    for (size_t index = 0; index < G_N_ELEMENTS(others); index++)
        g_assert_false(swt_source_follows_device(others[index], "-DTILE=8"));
    static const char *const unread[] = {"-include unseen.h", "-Wp,-DGROUPED", "'-DGROUPED'",
                                         "--define-macro GROUPED", "-x clc++"};
    for (size_t index = 0; index < G_N_ELEMENTS(unread); index++)
        g_assert_true(swt_source_follows_device("int x;", unread[index]));
    g_assert_false(
        swt_source_follows_device("int x = __LINE__;", "-w -Werror -O3 -g -cl-nv-verbose -I . -U X"));
}

static void test_options_and_headers(void)
{
    if (!need_analyser())
        return;
    test_write("parts/id.h",
               "#pragma once\n#ifdef GROUPED\n#define ID get_local_id(0)\n#else\n#define ID 0\n#endif\n");
    const char *source = "#include <id.h>\nkernel void k(global int *out) { out[get_global_id(0)] = ID; }";
    g_assert_cmpfloat(
        test_number(analyse(source, "-I parts -cl-nv-verbose"), "static.depends_on_group_shape"), ==, 0);
    g_assert_cmpfloat(test_number(analyse(source, "-I parts -D GROUPED"), "static.depends_on_group_shape"),
                      ==, 1);
    const cJSON *hidden = analyse(
        "kernel void k(global int *out) {\n#ifdef __NVPTX__\nout[0] = get_local_id(0);\n#endif\n}", "");
    g_assert_cmpfloat(test_number(hidden, "static.depends_on_group_shape"), ==, 1);
    const cJSON *named = analyse(
        "#define HEADER \"parts/id.h\"\n#include HEADER\nkernel void k(global int *out) { out[0] = ID; }",
        "");
    g_assert_cmpfloat(test_number(named, "static.has_device_conditions"), ==, 1);
}

static void test_wide_argument(void)
{
    if (!need_analyser())
        return;
    test_write("k.cl", "kernel void k(global int *out, ulong limit) { size_t i = get_global_id(0); if (i < "
                       "limit) out[i %% 2048] += i; }");
    test_write(
        "k.json",
        "{\"ConfigurationSpace\": {\"TuningParameters\": [{\"Name\": \"V\", \"Type\": \"int\", \"Values\": "
        "[64]}]},"
        "\"KernelSpecification\": {\"Language\": \"OpenCL\", \"KernelName\": \"k\", \"KernelFile\": \"k.cl\","
        "\"GlobalSize\": {\"X\": \"4096\"}, \"LocalSize\": {\"X\": \"V\"}, \"Arguments\": ["
        "{\"Type\": \"int32\", \"MemoryType\": \"Vector\", \"Size\": 2048},"
        "{\"Type\": \"uint64\", \"MemoryType\": \"Scalar\", \"FillValue\": 18446744073709551615}]}}");
    g_assert_cmpfloat(test_number(test_run(0, "features k.json --no-probes --json")->json, "static.may_race"),
                      ==, 1);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/shape/dependent", test_dependent);
    test_add("/shape/races", test_races);
    test_add("/shape/independent", test_independent);
    test_add("/shape/device-conditions", test_device_conditions);
    test_add("/shape/options-and-headers", test_options_and_headers);
    test_add("/shape/wide-argument", test_wide_argument);
    return g_test_run();
}
