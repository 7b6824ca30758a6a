kernel void train_scale(global float *values, global const float *factor, SIZES)
{
    if (X < width)
        values[X] *= factor[0];
}

kernel void train_triad(global double *out, global const double *left, global const double *right, SIZES)
{
    if (X < width)
        out[X] = left[X] + 1.5 * right[X];
}

kernel void train_fill(global int *out, SIZES)
{
    out[X] = length;
}

kernel void train_blend(global float4 *out, global const float4 *left, global const float4 *right, SIZES)
{
    out[X] = mix(left[X], right[X], 0.25f);
}

kernel void train_flag(global uchar *out, global const uchar *marks, global const int *levels, SIZES)
{
    if (X < width && marks[X] < 20)
        out[X] = levels[X] > length;
}

kernel void train_records(global float *out, global const float *records, SIZES)
{
    if (X >= width)
        return;
    global const float *record = records + 6 * X;
    out[X] = sqrt(record[0] * record[0] + record[1] * record[1] + record[2] * record[2]) / (1 + record[5]);
}

kernel void train_column(global float *matrix, global const float *pivot, SIZES)
{
    if (X < width)
        matrix[X * length + 1] /= 1 + pivot[X];
}

kernel void train_chunks(global double *out, global const double *in, SIZES)
{
    for (int index = X * length; index < (X + 1) * length; index++)
        out[index] = 0.5 * out[index] + in[index];
}

kernel void train_sweep(global float *out, global const float *in, SIZES)
{
    for (int index = X; index < width * length; index += get_global_size(0))
        out[index] += in[index] * in[index];
}

kernel void train_draws(global float *out, SIZES)
{
    ulong state = X;
    float sum = 0;
    for (int draw = 0; draw < length; draw++) {
        state = state * 6364136223846793005UL + 1442695040888963407UL;
        float number = (float)(state >> 40) * 0x1p-24f;
        if (number > 0.3f)
            sum += log(number);
    }
    out[X] = sum;
}

kernel void train_functions(global float *out, global const float *left, global const float *right, SIZES)
{
    if (X >= width)
        return;
    float spread = log(1 + left[X]) / sqrt(1 + right[X]);
    out[X] = exp(-spread * spread) * cos(right[X]) + 1 / (1 + exp(spread));
}

kernel void train_bodies(global float4 *forces, global const float4 *bodies, SIZES)
{
    float4 own = bodies[X], force = 0;
    for (int other = 0; other < length; other++) {
        float4 gap = bodies[other] - own;
        float inverse = rsqrt(dot(gap.xyz, gap.xyz) + 0.01f);
        force += gap * inverse * inverse * inverse;
    }
    forces[X] = force;
}

kernel void train_gather(global float *out, global const float *in, global const int *places, SIZES)
{
    if (X < width)
        out[X] = in[places[X]];
}

kernel void train_sparse_rows(global double *out, global const double *values, global const int *columns,
                              SIZES)
{
    if (X >= width)
        return;
    int first = X * length, end = first + 1 + columns[first] % length;
    double sum = 0;
    for (int entry = first; entry < end; entry++)
        sum += values[entry] * values[columns[entry]];
    out[X] = sum;
}

kernel void train_neighbours(global float *out, global const float *state, global const int *links, SIZES)
{
    if (X >= width)
        return;
    float sums[4] = {0}, own = state[X];
    for (int side = 0; side < 4; side++) {
        int other = links[side * width + X];
        float speed = sqrt(own * own + state[other]), ratio = state[width + other] / (1 + speed);
        for (int part = 0; other % 8 && part < 4; part++)
            sums[part] += ratio * (state[part * width + other] - state[part * width + X]) + speed * own;
    }
    for (int part = 0; part < 4; part++)
        out[part * width + X] = sums[part];
}

kernel void train_bisect(global int *out, global const float *keys, global const float *wanted, SIZES)
{
    int low = 0, high = length;
    while (low < high) {
        int middle = (low + high) / 2;
        if (keys[middle] + middle < wanted[X] * length)
            low = middle + 1;
        else
            high = middle;
    }
    out[X] = low;
}

kernel void train_nearest(global int *out, global const float *points, global const float *centres, SIZES)
{
    if (X >= width)
        return;
    float least = INFINITY;
    for (int centre = 0; centre < 6; centre++) {
        float sum = 0;
        for (int axis = 0; axis < length; axis++) {
            float gap = points[axis * width + X] - centres[centre * length + axis];
            sum += gap * gap;
        }
        if (sum < least) {
            least = sum;
            out[X] = centre;
        }
    }
}

kernel void train_row_products(global float *out, global const float *matrix, global const float *vector,
                               SIZES)
{
    if (X >= width)
        return;
    float sum = 0;
    for (int column = 0; column < length; column++)
        sum += matrix[X * length + column] * vector[column];
    out[X] = sum;
}

kernel void train_row_totals(global float *out, global const float *matrix, SIZES)
{
    for (int column = 0; X < width && column < length; column++)
        out[X] += fabs(matrix[X * length + column]);
}

kernel void train_column_products(global float *out, global const float *matrix, global const float *vector,
                                  SIZES)
{
    if (X >= width)
        return;
    float sum = 0;
    for (int row = 0; row < length; row++)
        sum += matrix[row * width + X] * vector[row];
    out[X] = sum;
}

kernel void train_column_totals(global float *out, global const float *matrix, SIZES)
{
    for (int row = 0; X < width && row < length; row++)
        out[X] += matrix[row * width + X] * matrix[row * width + X];
}

kernel void train_triangle(global float *out, global const float *matrix, SIZES)
{
    for (int other = 0; X < width && other < X; other++) {
        float sum = 0;
        for (int row = 0; row < length; row++)
            sum += matrix[row * width + X] * matrix[row * width + other];
        out[X * width + other] = sum;
    }
}

kernel void train_row_recurrence(global float *rows, global const float *weights, SIZES)
{
    for (int place = X * length + 1; X < width && place < (X + 1) * length; place++)
        rows[place] -= rows[place - 1] * weights[place] / (1 + weights[place - 1]);
}

kernel void train_filter(global float *out, global const float *signal, global const float *taps, SIZES)
{
    float sum = 0;
    for (int tap = 0; tap < length; tap++)
        sum += signal[X + tap] * taps[tap];
    out[X] = sum;
}

kernel void train_smooth(global float *out, global const float *in, SIZES)
{
    if (X > 0 && X < width - 1)
        out[X] = 0.25f * (in[X - 1] + in[X + 1]) + 0.5f * in[X];
}
