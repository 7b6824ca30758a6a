/* For few features: an item takes whole rows, VECTOR at a time. The data is in tiles of TILE_ROWS rows, feature
 * by feature, so that neighbouring lanes and items read neighbouring numbers. */
#if SCHEME_rows
#define TILE_SLOTS (TILE_ROWS / VECTOR)

/* A processor has registers that are vectors; elsewhere each lane would cost one. */
#if device_is_processor
typedef Vector Total;
#define TO_TOTAL(v) (v)
#define FROM_TOTAL(v) LANE_SUM(v)
#else
typedef real Total;
#define TO_TOTAL(v) LANE_SUM(v)
#define FROM_TOTAL(v) (v)
#endif

__constant real LANE_NUMBERS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

INLINE void sweep_rows(Sweep sweep, Purpose purpose)
{
    uint first = sweep.begin / VECTOR, last = CEILING(sweep.end, VECTOR);
    uint share = CEILING(CEILING(last - first, sweep.chunks), 8) * 8;
    first += sweep.chunk * share;
    last = min(last, first + share);
    Total totals[COLUMNS], lost[2] = {0, 0};
#pragma unroll
    for (uint column = 0; column < COLUMNS; column++)
        totals[column] = 0;

    for (uint slot = first + ITEM; slot < last; slot += GROUP_SIZE) {
        __global const Vector *values = (__global const Vector *)sweep.data +
                                        (size_t)(slot / TILE_SLOTS) * TILE_SLOTS * features + slot % TILE_SLOTS;
        Vector label = JOIN(convert_, VECTOR_OF(real))(((__global const VECTOR_OF(uchar) *)sweep.labels)[slot]);
        Vector scores[2] = {(Vector)sweep.model[features], (Vector)0}, loss;
#pragma unroll
        for (uint column = 0; column < features; column++)
            scores[column % 2] += sweep.model[column] * values[column * TILE_SLOTS];
        Vector error = residual(scores[0] + scores[1], label, &loss);

        Vector lane = LOAD(0, LANE_NUMBERS);
        real from = (int)(sweep.begin - slot * VECTOR), to = (int)(sweep.end - slot * VECTOR);
        error = lane >= from && lane < to ? error : 0;
#pragma unroll
        for (uint column = 0; column < features; column++)
            totals[column] += purpose == SCORE ? 0 : TO_TOTAL(error * values[column * TILE_SLOTS]);
        totals[features] += TO_TOTAL(error);
        if (purpose == SCORE || is_full_batch) {
            loss = lane < to ? loss : 0;
            ADD_CAREFULLY(Total, totals[LOSS], lost[0], TO_TOTAL(loss));
            ADD_CAREFULLY(Total, totals[SQUARED_ERROR], lost[1], TO_TOTAL(error * error));
        }
    }
#pragma unroll
    for (uint column = 0; column < COLUMNS; column++)
        hand_in(sweep, purpose, column, FROM_TOTAL(totals[column]));
    add_teams(sweep, purpose);
}
#endif
