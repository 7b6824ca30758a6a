/* Intersects bitmaps, WIDTH words at a time. */
#if METHOD_bitmap

#if WIDTH == 1
typedef ulong Words;
#define TOTAL(words) (words)
#elif WIDTH == 2
typedef ulong2 Words;
#define TOTAL(words) ((words).s0 + (words).s1)
#else
typedef ulong4 Words;
#define TOTAL(words) ((words).s0 + (words).s1 + (words).s2 + (words).s3)
#endif

INLINE void count(global const ushort *items, uint size, uint extensions, Sets sets, uint *sums)
{
    uint stride = sets.bitmap_bytes / sizeof(Words);
    Slice slice = slice_of(stride / (THREADS * UNROLL));
    for (uint round = slice.begin; round < slice.end; round++) {
        global const Words *column = (global const Words *)sets.bitmaps + position(slice, round, UNROLL);
        Words shared[UNROLL];
#pragma unroll
        for (uint index = 0; index < UNROLL; index++)
            shared[index] = column[(size_t)items[0] * stride + index * STEP];
        for (uint item = 1; item < size; item++) {
            global const Words *words = column + (size_t)items[item] * stride;
#pragma unroll
            for (uint index = 0; index < UNROLL; index++)
                shared[index] &= words[index * STEP];
        }
#pragma unroll
        for (uint extension = 0; extension < EXTENSIONS; extension++) {
            if (extension >= extensions)
                continue;
            global const Words *words = column + (size_t)items[size + extension] * stride;
            Words bits = 0;
#pragma unroll
            for (uint index = 0; index < UNROLL; index++)
                bits += popcount(shared[index] & words[index * STEP]);
            sums[extension] += TOTAL(bits);
        }
    }
}
#endif
