/* For few features: an item takes whole rows, VECTOR at a time. The data is in tiles of TILE_ROWS rows,
 * feature by feature, so that neighbouring lanes and items read neighbouring numbers. */
#if SCHEME_rows
#define TILE_ROWS (device_is_processor ? PROCESSOR_TILE_ROWS : GPU_TILE_ROWS)
#define TILE_SLOTS (TILE_ROWS / VECTOR)

/* A processor has registers that are vectors, but too few for the weights, the series and the gradient at
 * once. So it takes a block of slots, which its first cache holds, through each stage in turn. */
#if device_is_processor
typedef Vector Total;
#define BLOCK 16
#define SHARE_UNIT 1
#define ADD_PRODUCT(total, left, right) total += (left) * (right)
#define TO_TOTAL(v) (v)
#define FROM_TOTAL(v) LANE_SUM(v)
#else
typedef real Total;
#define BLOCK 1
#define SHARE_UNIT 32
#define ADD_PRODUCT(total, left, right) total += LANE_SUM((left) * (right))
#define TO_TOTAL(v) LANE_SUM(v)
#define FROM_TOTAL(v) (v)
#endif

#define EACH_IN_BLOCK(place, slot)                                                                       \
    _Pragma("nounroll") for (uint place = 0, slot = start; place < BLOCK && (place == 0 || slot < last); \
                             place++, slot += GROUP_SIZE)

__constant real LANE_NUMBERS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* A slot is VECTOR rows. Its features are TILE_SLOTS apart. */
INLINE __global const Vector *values_at(Sweep sweep, uint slot)
{
    return (__global const Vector *)sweep.data + (size_t)(slot / TILE_SLOTS) * TILE_SLOTS * features +
           slot % TILE_SLOTS;
}

INLINE Vector scores_at(Sweep sweep, uint slot)
{
    Vector scores[2] = {(Vector)sweep.model[features], (Vector)0};
#pragma unroll
    for (uint column = 0; column < features; column++)
        scores[column % 2] += sweep.model[column] * values_at(sweep, slot)[column * TILE_SLOTS];
    return scores[0] + scores[1];
}

/* Rows outside the batch have no error and no loss. */
INLINE Vector errors_at(Sweep sweep, uint slot, Vector scores, Vector *loss)
{
    Vector label = CONVERT(real, ((__global const VECTOR_OF(uchar) *)sweep.labels)[slot]);
    Vector error = residual(scores, label, loss);
    if (slot * VECTOR < sweep.begin || (slot + 1) * VECTOR > sweep.end) {
        Vector lane = LOAD(0, LANE_NUMBERS);
        real from = (int)(sweep.begin - slot * VECTOR), to = (int)(sweep.end - slot * VECTOR);
        error = lane >= from && lane < to ? error : 0;
        *loss = lane >= from && lane < to ? *loss : 0;
    }
    return error;
}

INLINE void sweep_rows(Sweep sweep, Purpose purpose)
{
    uint first = sweep.begin / VECTOR, last = CEILING(sweep.end, VECTOR);
    uint share = CEILING(CEILING(last - first, sweep.chunks), SHARE_UNIT) * SHARE_UNIT;
    first += sweep.chunk * share;
    last = min(last, first + share);
    Total totals[COLUMNS], lost[2] = {0, 0};
#pragma unroll
    for (uint column = 0; column < COLUMNS; column++)
        totals[column] = 0;

    uint rounds = first + ITEM < last ? CEILING(last - first - ITEM, BLOCK * GROUP_SIZE) : 0;
    for (uint turn = 0; turn < rounds; turn++) {
        uint start = first + ITEM + (sweep.is_backwards ? rounds - 1 - turn : turn) * BLOCK * GROUP_SIZE;
        Vector block[BLOCK], losses = 0, squares = 0;
        EACH_IN_BLOCK(place, slot)
            block[place] = scores_at(sweep, slot);
        EACH_IN_BLOCK(place, slot) {
            Vector loss, error = block[place] = errors_at(sweep, slot, block[place], &loss);
            losses += loss;
            squares += error * error;
        }
        if (purpose == SCORE || is_full_batch) {
            ADD_CAREFULLY(Total, totals[LOSS], lost[0], TO_TOTAL(losses));
            ADD_CAREFULLY(Total, totals[SQUARED_ERROR], lost[1], TO_TOTAL(squares));
        }
        if (purpose == SCORE)
            continue;
        EACH_IN_BLOCK(place, slot) {
#pragma unroll
            for (uint column = 0; column < features; column++)
                ADD_PRODUCT(totals[column], block[place], values_at(sweep, slot)[column * TILE_SLOTS]);
            totals[features] += TO_TOTAL(block[place]);
        }
    }
#pragma unroll
    for (uint column = 0; column < COLUMNS; column++)
        hand_in(sweep, purpose, column, FROM_TOTAL(totals[column]));
    add_teams(sweep, purpose);
}
#endif
