/* What every program of the workload starts with. */
#if double_precision
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#else
typedef float real;
#endif

#define INLINE static inline __attribute__((always_inline))
#define NONE 0xffffffffu
#define ITEM ((uint)get_local_id(0))
#define GROUP_SIZE ((uint)get_local_size(0))
#define GROUP ((uint)get_group_id(0))
#define EACH_UP_TO(count, step) _Pragma("unroll") for (uint step = 0; step < (count); step++)

/* Steps are taken `batch_size` at a time, so that their loads overlap. */
#define EACH_STEP(step) EACH_UP_TO(batch_size, step)

INLINE uint floor_log2(uint value)
{
    return 31 - clz(value | 1);
}

INLINE uint ceil_log2(uint value)
{
    return value > 1 ? 32 - clz(value - 1) : 0;
}

INLINE uint lowest_bit(uint mask)
{
    return 31 - clz(mask & -mask);
}

INLINE uint bits_below(uint mask, uint bit)
{
    return popcount(mask & ((1u << bit) - 1));
}

/* The first position in [start, end) whose key is at least `key`. */
INLINE uint lower_bound(global const uint *keys, uint start, uint end, uint key)
{
    while (start < end) {
        uint middle = start + (end - start) / 2;
        if (keys[middle] < key)
            start = middle + 1;
        else
            end = middle;
    }
    return start;
}

/* Only with `inline_ptx`. */
INLINE void warp_barrier(void)
{
#if inline_ptx
    __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory");
#endif
}

/* A team is `size` neighbouring items, a power of two. The whole group calls this, with one size. */
INLINE void team_barrier(uint size)
{
#if inline_ptx
    if (size <= 32)
        warp_barrier();
    else
#endif
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

/* The sum of `value` over the earlier items of a team. It is also a team_barrier. `scratch` has two words for
 * each item, or with `inline_ptx` one for each warp. */
INLINE uint team_scan(uint value, uint size, local uint *scratch, uint *total)
{
#if inline_ptx
    const uint run = 32, segments = (32 - min(size, 32u)) << 8;
    uint sum = value;
#pragma unroll
    for (uint step = 1; step < 32; step *= 2)
        if (step < size)
            __asm__ volatile("{ .reg .pred p; .reg .b32 t; shfl.sync.up.b32 t|p, %0, %1, %2, 0xffffffff;"
                             "@p add.u32 %0, %0, t; }"
                             : "+r"(sum)
                             : "r"(step), "r"(segments));
    team_barrier(size);
    if (size <= 32) {
        __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, %3, 0xffffffff;"
                         : "=r"(*total)
                         : "r"(sum), "r"(size - 1), "r"(segments | 31));
        return sum - value;
    }
    sum -= value;
#else
    const uint run = min(size, 16u);
    uint sum = 0;
    scratch[GROUP_SIZE + ITEM] = value;
    team_barrier(size);
    for (uint item = ITEM & -run; item < ITEM; item++)
        sum += scratch[GROUP_SIZE + item];
#endif
    if ((ITEM & (run - 1)) == run - 1)
        scratch[ITEM / run] = sum + value;
    barrier(CLK_LOCAL_MEM_FENCE);
    *total = 0;
#pragma unroll 2
    for (uint part = (ITEM & -size) / run; part < ((ITEM & -size) + size) / run; part++) {
        sum += part < ITEM / run ? scratch[part] : 0;
        *total += scratch[part];
    }
    return sum;
}

INLINE uint team_sum(uint value, uint size, local uint *scratch)
{
    uint total;
    team_scan(value, size, scratch, &total);
    return total;
}
