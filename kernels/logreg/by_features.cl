/* For many features or small batches: TEAM_SIZE items share a row, VECTOR features at a time. The data is row
 * by row, WIDTH numbers each, with a 1 for the bias. */
#if SCHEME_features
#define ROW_SLOTS (WIDTH / VECTOR)
#define TURNS CEILING(ROW_SLOTS, TEAM_SIZE)
#define MEMBER (ITEM % TEAM_SIZE)
#define EACH_SLOT(turn, slot)                                             \
    _Pragma("unroll 32") for (uint turn = 0, slot = MEMBER; turn < TURNS; \
                              turn++, slot += TEAM_SIZE) if (slot < ROW_SLOTS)

/* A processor would wait for each row's series in turn, so it takes a block of rows through each stage. */
#define BLOCK (device_is_processor && TEAM_SIZE == 1 ? 16 : 1)
#define EACH_IN_BLOCK(place, row) for (uint place = 0, row = own; place < count; place++, row += TEAMS)

/* Every item of the group takes part, and gets its team's sum. */
INLINE real team_sum(real value, __local real *scratch)
{
#if TEAM_SIZE > 1
    enum { HELPERS = TEAM_SIZE < 64 ? 2 : 16 };
    __local real *first = scratch + ITEM - MEMBER, *second = first + GROUP_SIZE;
    first[MEMBER] = value;
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
    if (MEMBER < HELPERS) {
        for (uint other = HELPERS; other < TEAM_SIZE; other += HELPERS)
            value += first[MEMBER + other];
        second[MEMBER] = value;
    }
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
    value = 0;
    for (uint helper = 0; helper < HELPERS; helper++)
        value += second[helper];
#endif
    return value;
}

INLINE void sweep_rows(Sweep sweep, Purpose purpose)
{
    uint share = CEILING(sweep.end - sweep.begin, sweep.chunks);
    uint first = sweep.begin + sweep.chunk * share, last = min(sweep.end, first + share);
    __local Vector *weights = (__local Vector *)sweep.model,
                   *lost_weights = (__local Vector *)LOST(sweep.model);
    Vector gradient[TURNS];
    EACH_SLOT(turn, slot)
        gradient[turn] = 0;
    real loss_sum = 0, squared_sum = 0, lost[2] = {0, 0};

    for (; first < last; first += BLOCK * TEAMS) {
        uint wanted = first + ITEM / TEAM_SIZE, own = min(wanted, last - 1),
             count = BLOCK == 1 ? 1 : min((uint)BLOCK, CEILING(last - own, TEAMS));
        __global const Vector *values = (__global const Vector *)sweep.data;
        real scores[BLOCK], labels[BLOCK], errors[BLOCK], losses[BLOCK], loss = 0, squares = 0;
        EACH_IN_BLOCK(place, row) {
            Vector products = 0;
            EACH_SLOT(turn, slot)
                products += weights[slot] * values[(size_t)row * ROW_SLOTS + slot];
            scores[place] = team_sum(LANE_SUM(products), sweep.scratch);
            labels[place] = sweep.labels[row];
        }
        for (uint place = 0; place < count; place++)
            errors[place] = residual(scores[place], labels[place], &losses[place]);
        EACH_IN_BLOCK(place, row) {
            real error = wanted == own ? errors[place] : 0;
            if (purpose != SCORE) {
                EACH_SLOT(turn, slot)
                    gradient[turn] += error * values[(size_t)row * ROW_SLOTS + slot];
            }
            loss += wanted == own ? losses[place] : 0;
            squares += error * error;
        }
        if (purpose == SCORE || is_full_batch) {
            ADD_CAREFULLY(real, loss_sum, lost[0], loss);
            ADD_CAREFULLY(real, squared_sum, lost[1], squares);
        }
    }
    EACH_SLOT(turn, slot) {
        if (purpose == APPLY && TEAMS == 1 && IS_CAREFUL) {
            ADD_CAREFULLY(Vector, weights[slot], lost_weights[slot], -sweep.scale * gradient[turn]);
        } else if (purpose == APPLY && TEAMS == 1) {
            weights[slot] -= sweep.scale * gradient[turn];
        } else {
            real sums[VECTOR];
            STORE(gradient[turn], 0, sums);
            for (uint lane = 0; lane < VECTOR; lane++)
                hand_in(sweep, purpose, slot * VECTOR + lane, sums[lane]);
        }
    }
    if (MEMBER == 0) {
        hand_in(sweep, purpose, LOSS, loss_sum);
        hand_in(sweep, purpose, SQUARED_ERROR, squared_sum);
    }
    add_teams(sweep, purpose);
}
#endif
