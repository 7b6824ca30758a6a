/* The part of OpenCL C that checker.cl uses, in CUDA. It includes nothing, so it builds fast and anywhere. */
typedef unsigned char uchar;
typedef unsigned short ushort, half;
typedef unsigned int uint;
typedef unsigned long ulong;

#define __kernel extern "C" __attribute__((global))
#define __global
#define UINT_MAX 0xFFFFFFFFU
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define get_global_id(axis) ((ulong)blockIdx.x * blockDim.x + threadIdx.x)
#define get_global_size(axis) ((ulong)gridDim.x * blockDim.x)
#define as_uint __float_as_uint
#define as_ulong (ulong) __double_as_longlong
#define as_double __longlong_as_double
#define atomic_add atomicAdd
#define atomic_min atomicMin
#define atomic_max atomicMax

inline float vload_half(ulong index, const half *start)
{
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(start[index]));
    return value;
}

inline void vstore_half(float value, ulong index, half *start)
{
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(start[index]) : "f"(value));
}

inline uint4 operator^(uint4 a, uint4 b) { return {a.x ^ b.x, a.y ^ b.y, a.z ^ b.z, a.w ^ b.w}; }
inline uint4 operator*(uint4 a, uint b) { return {a.x * b, a.y * b, a.z * b, a.w * b}; }
inline void operator|=(uint4 &a, uint4 b) { a = {a.x | b.x, a.y | b.y, a.z | b.z, a.w | b.w}; }
inline void operator+=(uint4 &a, uint4 b) { a = {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
