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

/* The sum of `value` over the earlier items of a team: `size` neighbours, a power of two. The whole group
 * calls it, with a barrier between calls. `scratch` has two words for each item. */
INLINE uint team_scan(uint value, uint size, local uint *scratch, uint *total)
{
    uint sum = 0;
#if inline_ptx
    const uint run = min(size, 32u);
    sum = value;
    for (uint step = 1; step < run; step *= 2) {
        uint earlier;
        __asm__ volatile("shfl.sync.up.b32 %0, %1, %2, 0, 0xffffffff;" : "=r"(earlier) : "r"(sum), "r"(step));
        sum += (ITEM & (run - 1)) >= step ? earlier : 0;
    }
    sum -= value;
#else
    const uint run = min(size, 16u);
    scratch[GROUP_SIZE + ITEM] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint item = ITEM & -run; item < ITEM; item++)
        sum += scratch[GROUP_SIZE + item];
#endif
    if ((ITEM & (run - 1)) == run - 1)
        scratch[ITEM & -run] = sum + value;
    barrier(CLK_LOCAL_MEM_FENCE);
    *total = 0;
    for (uint item = ITEM & -size; item < (ITEM & -size) + size; item += run) {
        sum += item + run <= ITEM ? scratch[item] : 0;
        *total += scratch[item];
    }
    return sum;
}
