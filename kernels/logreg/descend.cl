/* The steps of the descent, one for each batch. `records` gets the model after each iteration. `exchange` has
 * two halves, which steps write in turn: the model that the step began with, then each group's sums. */
#define HALF ((GROUPS + 1) * COLUMNS)
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

/* The same as Steps in logreg.c. */
typedef struct {
    uint row_count, batch_rows, batch_count;
    uint sweeping_iterations;     /* a step beyond these only settles the one before it */
    uint fading_iterations;       /* over which the rate falls to 0; or 0 for a constant rate */
    uint iteration, batch, count; /* the first step of this launch, and their number */
    uint first_row;
} Steps;

INLINE Steps advanced(Steps steps, uint count)
{
    uint batch = steps.batch + count;
    steps.iteration += is_full_batch ? count : batch / steps.batch_count;
    steps.batch = is_full_batch ? 0 : batch % steps.batch_count;
    return steps;
}

INLINE Steps preceding(Steps steps)
{
    steps.iteration -= steps.batch == 0;
    steps.batch = (steps.batch ? steps.batch : steps.batch_count) - 1;
    return steps;
}

INLINE Sweep aimed(Sweep sweep, Steps steps, real rate)
{
    sweep.begin = steps.first_row + steps.batch * steps.batch_rows;
    sweep.end = min(sweep.begin + steps.batch_rows, steps.row_count);
    sweep.is_backwards = is_full_batch && steps.iteration % 2;
    if (!is_full_batch && steps.fading_iterations)
        rate *= (real)(steps.fading_iterations - steps.iteration) / steps.fading_iterations;
    sweep.scale = rate / max(sweep.end - sweep.begin, 1u);
    return sweep;
}

#define EACH_COLUMN(column) for (uint column = ITEM; column < COLUMNS; column += GROUP_SIZE)

#if GROUPS == 1
INLINE void take_steps(Sweep sweep, Steps steps, real rate, __global real *exchange, __global real *records,
                       volatile __global uint *counters, __local uint *ticket)
{
    for (uint place = ITEM; place < MODEL_SIZE; place += GROUP_SIZE)
        sweep.model[place] = place < COLUMNS && (steps.iteration || steps.batch) ? exchange[place] : 0;
    for (uint step = 0; step < steps.count; step++) {
        SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
        sweep_rows(aimed(sweep, steps, rate), APPLY);
        if (++steps.batch == steps.batch_count) {
            EACH_COLUMN(column)
                records[steps.iteration * COLUMNS + column] = sweep.model[column];
            steps.batch = 0;
            steps.iteration++;
        }
    }
    EACH_COLUMN(column)
        exchange[column] = sweep.model[column];
}
#else
#if LAUNCHES_chained
#define SHARED volatile __global /* read past caches that other groups do not see */
#else
#define SHARED __global
#endif

INLINE uint half_of(Steps steps)
{
    return (steps.iteration * steps.batch_count + steps.batch) % 2;
}

/* Applies the sums of the step before to some columns of the model. One group `keeps` the outcome. */
INLINE void settle(Sweep sweep, Steps steps, real rate, __global real *exchange, __global real *records,
                   uint first, uint last, bool keeps)
{
    SHARED const real *before = exchange + (1 - half_of(steps)) * HALF;
    real scale = aimed(sweep, preceding(steps), rate).scale;
    for (uint column = first + ITEM; column < last; column += GROUP_SIZE)
        sweep.model[column] = before[column];
#if COLUMNS > 32
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
#endif
    EACH_COLUMN_SUM(before + COLUMNS, GROUPS, COLUMNS, first, last, sweep.scratch, {
        real value = column < WIDTH ? sweep.model[column] - scale * sum : sum;
        value = steps.iteration || steps.batch ? value : 0;
        sweep.model[column] = value;
        if (keeps)
            exchange[half_of(steps) * HALF + column] = value;
        if (keeps && steps.batch == 0 && steps.iteration > 0)
            records[(steps.iteration - 1) * COLUMNS + column] = value;
    })
}

INLINE void take_step(Sweep sweep, Steps steps, real rate, __global real *exchange, __global real *records)
{
    __global real *own = exchange + half_of(steps) * HALF;
#if LAUNCHES_split
    EACH_COLUMN(column)
        sweep.model[column] = own[column];
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
#else
    settle(sweep, steps, rate, exchange, records, 0, COLUMNS, sweep.chunk == 0);
#endif
    sweep = aimed(sweep, steps, rate);
    sweep.end = steps.iteration < steps.sweeping_iterations ? sweep.end : sweep.begin;
    sweep.target = own + (1 + sweep.chunk) * COLUMNS;
    sweep_rows(sweep, PUBLISH);
}

#if LAUNCHES_chained
/* A ticket is the number of a chunk of a step, GROUPS for each step. Groups wait only for tickets that
 * running groups hold, so the launch ends however few groups fit the device at once. `counters` starts as
 * zeros. */
#define FINISHED(counters) ((counters) + COUNTER_PITCH * GROUPS)

#if device_is_processor
/* A group takes its own chunk, which its core's cache holds, and then any that is left. The system may set a
 * thread aside for milliseconds, so a group holds no ticket while it waits, and leaves after a long wait. */
INLINE uint draw_ticket(volatile __global uint *counters, uint step_count)
{
    enum { PATIENCE = 1 << 20 };
    for (uint looks = 0, seen = UINT_MAX; looks < PATIENCE; looks++) {
        uint step = *FINISHED(counters) / GROUPS;
        if (step >= step_count)
            break;
        for (uint offset = 0; step != seen && offset < GROUPS; offset++) {
            uint chunk = (get_group_id(0) + offset) % GROUPS;
            volatile __global uint *taken = counters + COUNTER_PITCH * chunk;
            if (*taken == step && atomic_cmpxchg(taken, step, step + 1) == step)
                return step * GROUPS + chunk;
        }
        seen = step;
    }
    return UINT_MAX;
}
#else
INLINE uint draw_ticket(volatile __global uint *counters, uint step_count)
{
    uint own = atomic_inc(counters);
    while (*FINISHED(counters) < min(own / GROUPS, step_count) * GROUPS)
        continue;
    return own;
}
#endif

INLINE void take_steps(Sweep sweep, Steps steps, real rate, __global real *exchange, __global real *records,
                       volatile __global uint *counters, __local uint *ticket)
{
    for (uint has_worked = 0;; has_worked = 1) {
        if (ITEM == 0) { /* one block: compilers thread a second one past the barriers */
            FENCE_DEVICE();
            atomic_add(FINISHED(counters), has_worked);
            *ticket = draw_ticket(counters, steps.count);
            FENCE_DEVICE();
        }
        SYNCHRONISE(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        uint own = *ticket;
        if (own / GROUPS >= steps.count)
            break;
        sweep.chunk = own % GROUPS;
        take_step(sweep, advanced(steps, own / GROUPS), rate, exchange, records);
        SYNCHRONISE(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
}
#else
INLINE void take_steps(Sweep sweep, Steps steps, real rate, __global real *exchange, __global real *records,
                       volatile __global uint *counters, __local uint *ticket)
{
    take_step(sweep, steps, rate, exchange, records);
}
#endif

#if LAUNCHES_split
/* Settles a step in a launch of its own, UPDATE_COLUMNS in each group. */
KERNEL void update(__global real *exchange, __global real *records, Steps steps, real rate)
{
    __local real model[COLUMNS], scratch[GROUP_SIZE];
    uint first = get_group_id(0) * UPDATE_COLUMNS;
    settle((Sweep){.model = model, .scratch = scratch}, steps, rate, exchange, records, first,
           min(first + UPDATE_COLUMNS, (uint)COLUMNS), true);
}
#endif
#endif

KERNEL void descend(__global const real *restrict data, __global const uchar *restrict labels,
                    __global real *exchange, __global real *records, volatile __global uint *counters,
                    Steps steps, real rate)
{
    __local real model[MODEL_SIZE] __attribute__((aligned(64))), scratch[SCRATCH_SIZE];
    __local uint ticket;
    Sweep sweep = {data, labels, model, scratch, .chunk = get_group_id(0), .chunks = GROUPS};
    take_steps(sweep, steps, rate, exchange, records, counters, &ticket);
}

#if !is_full_batch
/* Each group scores one iteration's model. As in full-batch descent, the next record gets the sums. */
KERNEL void score(__global const real *restrict data, __global const uchar *restrict labels,
                  __global real *records, uint row_count)
{
    __local real model[MODEL_SIZE] __attribute__((aligned(64))), scratch[SCRATCH_SIZE];
    __global real *record = records + get_group_id(0) * COLUMNS;
    for (uint column = ITEM; column < WIDTH; column += GROUP_SIZE)
        model[column] = record[column];
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
    sweep_rows((Sweep){data, labels, model, scratch, 0, row_count, 0, 1, 0, record + COLUMNS}, SCORE);
}
#endif
