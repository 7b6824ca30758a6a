/* The sums of the loss and its gradient for three classes or more. The data is in tiles as for the scheme
 * `rows`, with a 1 for the bias. A slot is VECTOR rows. `errors` has a line of slots for each class, one for
 * the loss and one for the squared error. `model` is the weights, class by class, and then the classes' own.
 */
#define TILE_SLOTS ((device_is_processor ? PROCESSOR_TILE_ROWS : GPU_TILE_ROWS) / VECTOR)
#define LINES (classes + 2)
#define VALUE(slot, column) \
    data[((size_t)(slot) / TILE_SLOTS * WIDTH + (column)) * TILE_SLOTS + (slot) % TILE_SLOTS]
#define EACH(kind, count) _Pragma("unroll 16") for (uint kind = 0; kind < (count); kind++)
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

/* The rows that fill the last slot have a label that is no class, and so no weight. */
KERNEL void find_errors(__global const Vector *restrict data,
                        __global const VECTOR_OF(uchar) *restrict labels, __global const real *restrict model,
                        __global Vector *restrict errors, uint slot_count)
{
    uint slot = get_global_id(0);
    if (slot < slot_count) {
        Vector scores[classes], label = CONVERT(real, labels[slot]);
        EACH(kind, classes)
        scores[kind] = 0;
        for (uint column = 0; column < WIDTH; column++) {
            Vector value = VALUE(slot, column);
            EACH(kind, classes)
            scores[kind] += model[kind * WIDTH + column] * value;
        }
        Vector most = scores[0], own = 0, weight = 0, total = 0, squares = 0;
        EACH(kind, classes)
        {
            most = scores[kind] > most ? scores[kind] : most;
            own = label == (real)kind ? scores[kind] : own;
            weight = label == (real)kind ? (Vector)model[classes * WIDTH + kind] : weight;
        }
        EACH(kind, classes)
        total += scores[kind] = decay(scores[kind] - most);
        EACH(kind, classes)
        {
            Vector error = scores[kind] / total - (label == (real)kind ? (Vector)1 : (Vector)0);
            squares += error * error;
            errors[(size_t)kind * slot_count + slot] = weight * error;
        }
        errors[(size_t)classes * slot_count + slot] = weight * (most - own + log(total));
        errors[(size_t)(classes + 1) * slot_count + slot] = weight * squares / 2;
    }
}

/* A group multiplies one column by each line, over a chunk of the slots. */
KERNEL void add_products(__global const Vector *restrict data, __global const Vector *restrict errors,
                         __global real *restrict sums, uint slot_count)
{
    __local real scratch[GROUP_SIZE];
    uint column = get_group_id(0) % WIDTH,
         first = get_group_id(0) / WIDTH * SOFTMAX_TURNS * GROUP_SIZE + ITEM;
    Vector totals[LINES];
    EACH(line, LINES)
    totals[line] = 0;
    for (uint slot = first; slot < min(first + SOFTMAX_TURNS * GROUP_SIZE, slot_count); slot += GROUP_SIZE) {
        Vector value = VALUE(slot, column);
        EACH(line, LINES)
        totals[line] += value * errors[(size_t)line * slot_count + slot];
    }
    for (uint line = 0; line < LINES; line++) {
        scratch[ITEM] = LANE_SUM(totals[line]);
        SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
        if (ITEM == 0) {
            real sum = 0;
            for (uint other = 0; other < GROUP_SIZE; other++)
                sum += scratch[other];
            sums[get_group_id(0) * LINES + line] = sum;
        }
        SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
    }
}
