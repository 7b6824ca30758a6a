/* Each output is a weighted sum of the TAPS inputs from its own position on. */
#define TAPS 33

__constant__ float weights[TAPS];

template <int OUTPUTS_A_THREAD>
__global__ void smooth(float *__restrict__ out, const float *__restrict__ in, int count)
{
    constexpr int TILE = block_size_x * OUTPUTS_A_THREAD;
    const int first = blockIdx.x * TILE;
#if use_shared
    extern __shared__ float tile[];
    for (int index = threadIdx.x; index < TILE + TAPS - 1; index += block_size_x)
        tile[index] = first + index < count + TAPS - 1 ? in[first + index] : 0;
    __syncthreads();
#else
    const float *tile = in + first;
#endif
#pragma unroll
    for (int step = 0; step < OUTPUTS_A_THREAD; step++) {
        const int index = step * block_size_x + threadIdx.x;
        if (first + index >= count)
            return;
        float sum = 0;
#pragma unroll loop_unroll_factor_taps
        for (int tap = 0; tap < TAPS; tap++)
            sum += weights[tap] * tile[index + tap];
        out[first + index] = sum;
    }
}
