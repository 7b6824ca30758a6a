/* What both schemes share. The model is a row of COLUMNS numbers: the weights, the bias, zeros up to WIDTH,
 * and the summed log-loss and squared error of the last sweep. */

#if value_bytes == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define real double
#else
#define real float
#endif

#if VECTOR == 1
#define LOAD(index, pointer) (pointer)[index]
#define STORE(value, index, pointer) (pointer)[index] = (value)
#else
#define LOAD JOIN(vload, VECTOR)
#define STORE JOIN(vstore, VECTOR)
#endif
typedef VECTOR_OF(real) Vector;

#define SUM_1(v) (v)
#define SUM_2(v) SUM_1((v).lo + (v).hi)
#define SUM_4(v) SUM_2((v).lo + (v).hi)
#define SUM_8(v) SUM_4((v).lo + (v).hi)
#define SUM_16(v) SUM_8((v).lo + (v).hi)
#define LANE_SUM JOIN(SUM_, VECTOR)

#define CEILING(count, unit) (((count) + (unit)-1) / (unit))

#if SCHEME_rows
#define WIDTH (features + 1)
#else
#define WIDTH (CEILING(features + 1, VECTOR) * VECTOR)
#endif
#define LOSS WIDTH
#define SQUARED_ERROR (WIDTH + 1)
#define COLUMNS (WIDTH + 2)

/* Each team has a row of sums in the scratch area, behind two numbers for each item. */
#define TEAMS (GROUP_SIZE / TEAM_SIZE)
#define PITCH (COLUMNS | 1)
#define SCRATCH_SIZE (2 * GROUP_SIZE + (TEAMS > 1 ? TEAMS * PITCH : 0))
#define TEAM_SUMS(scratch) ((scratch) + 2 * GROUP_SIZE)

/* Kahan's summation: `lost` keeps what rounding took from `sum`, for the next addition. */
#define ADD_CAREFULLY(type, sum, lost, term)             \
    do {                                                 \
        type owed = (term) + (lost), total = sum + owed; \
        lost = owed - (total - sum);                     \
        sum = total;                                     \
    } while (0)

/* Small batches make millions of tiny steps. In single precision a lone group keeps their rounding errors,
 * behind the model. */
#define IS_CAREFUL (value_bytes == 4 && GROUPS == 1)
#define LOST(model) ((model) + CEILING(COLUMNS, 16) * 16)
#define MODEL_SIZE (CEILING(COLUMNS, 16) * 16 * (IS_CAREFUL ? 2 : 1))

/* What becomes of a sweep's sums. */
typedef enum { APPLY, PUBLISH, SCORE } Purpose;

typedef struct {
    __global const real *data;
    __global const uchar *labels;
    __local real *model, *scratch;
    uint begin, end;    /* the batch */
    uint chunk, chunks; /* this group's share of it */
    real scale;         /* the rate over the batch's size */
    __global real *target;
    bool is_backwards; /* to begin with the rows that the last sweep left in the cache */
} Sweep;

INLINE void deliver(Sweep sweep, Purpose purpose, uint column, real sum)
{
    if (purpose != APPLY) {
        if (purpose == PUBLISH || column >= WIDTH)
            sweep.target[column] = sum;
    } else if (column >= WIDTH) {
        sweep.model[column] = sum;
    } else if (IS_CAREFUL) {
        ADD_CAREFULLY(real, sweep.model[column], LOST(sweep.model)[column], -sweep.scale * sum);
    } else {
        sweep.model[column] -= sweep.scale * sum;
    }
}

/* Adds up the columns from `first` to `last` of a matrix, and runs `action` on each `column` and its `sum` in
 * one item. Where items are to spare, PARTS of them share a column. */
#define SPAN (COLUMNS < 32 ? COLUMNS : GROUP_SIZE < 32 ? GROUP_SIZE : 32)
#define PARTS (GROUP_SIZE / SPAN)
#if GROUP_SIZE >= 32
#define EACH_COLUMN_SUM(matrix, height, pitch, first, last, scratch, action)                   \
    for (uint base = first; base < (last); base += SPAN) {                                     \
        uint column = base + ITEM % SPAN, part = ITEM / SPAN;                                  \
        real sum = 0;                                                                          \
        _Pragma("unroll 16") for (uint turn = 0; turn < CEILING(height, PARTS); turn++)        \
        {                                                                                      \
            uint line = turn * PARTS + part;                                                   \
            sum += line < (height) && column < (last) ? (matrix)[line * (pitch) + column] : 0; \
        }                                                                                      \
        (scratch)[ITEM] = sum;                                                                 \
        SYNCHRONISE(CLK_LOCAL_MEM_FENCE);                                                      \
        if (part == 0 && column < (last)) {                                                    \
            for (uint other = 1; other < PARTS; other++)                                       \
                sum += (scratch)[other * SPAN + ITEM];                                         \
            action;                                                                            \
        }                                                                                      \
        SYNCHRONISE(CLK_LOCAL_MEM_FENCE);                                                      \
    }
#else
#define EACH_COLUMN_SUM(matrix, height, pitch, first, last, scratch, action)    \
    for (uint column = (first) + ITEM; column < (last); column += GROUP_SIZE) { \
        real sum = 0;                                                           \
        for (uint line = 0; line < (height); line++)                            \
            sum += (matrix)[line * (pitch) + column];                           \
        action;                                                                 \
    }                                                                           \
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
#endif

/* A team hands in its sum for each column, and then the whole group calls `add_teams`. */
INLINE void hand_in(Sweep sweep, Purpose purpose, uint column, real sum)
{
    if (TEAMS == 1)
        deliver(sweep, purpose, column, sum);
    else
        TEAM_SUMS(sweep.scratch)[ITEM / TEAM_SIZE * PITCH + column] = sum;
}

INLINE void add_teams(Sweep sweep, Purpose purpose)
{
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
#if TEAMS > 1
    EACH_COLUMN_SUM(TEAM_SUMS(sweep.scratch), TEAMS, PITCH, 0, COLUMNS, sweep.scratch,
                    deliver(sweep, purpose, column, sum))
#endif
}
