kernel void train_add(global float *out, global const float *left, global const float *right, SIZES)
{
    if (X < width && Y < height)
        out[Y * width + X] += left[Y * width + X] - right[Y * width + X];
}

kernel void train_add_across(global float *out, global const float *in, SIZES)
{
    if (X < width && Y < height)
        out[X * height + Y] += 2 * in[X * height + Y];
}

kernel void train_transpose(global float *out, global const float *in, SIZES)
{
    if (X < width && Y < height)
        out[X * height + Y] = in[Y * width + X];
}

kernel void train_cross(global float *out, global const float *in, SIZES)
{
    int at = Y * width + X;
    if (X > 0 && Y > 0 && X < width - 1 && Y < height - 1)
        out[at] = in[at] + 0.1f * (in[at - 1] + in[at + 1] + in[at - width] + in[at + width]);
}

kernel void train_cross_across(global double *out, global const double *in, SIZES)
{
    int at = X * height + Y;
    if (X > 0 && Y > 0 && X < width - 1 && Y < height - 1)
        out[at] = in[at] + 0.1 * (in[at - 1] + in[at + 1] + in[at - height] + in[at + height]);
}

kernel void train_window(global float *out, global const float *in, global const float *weights, SIZES)
{
    if (X + length > width || Y + length > height)
        return;
    float sum = 0;
    for (int row = 0; row < length; row++)
        for (int column = 0; column < length; column++)
            sum += in[(Y + row) * width + X + column] * weights[row * length + column];
    out[Y * width + X] = sum;
}

kernel void train_product(global float *out, global const float *left, global const float *right, SIZES)
{
    float sum = 0;
    for (int step = 0; step < length; step++)
        sum += left[Y * length + step] * right[step * width + X];
    out[Y * width + X] = sum;
}

kernel void train_product_in_place(global float *out, global const float *left, global const float *right,
                                   SIZES)
{
    for (int step = 0; X < width && Y < height && step < length; step++)
        out[Y * width + X] += left[Y * length + step] * right[step * width + X];
}

kernel void train_row_distances(global float *out, global const float *rows, SIZES)
{
    for (int step = 0; X < width && Y < height && step < length; step++)
        out[Y * width + X] += fabs(rows[Y * length + step] - rows[X * length + step]);
}

kernel void train_outer(global float *out, global const float *row, global const float *column, SIZES)
{
    if (X > length && Y > length && X < width && Y < height)
        out[Y * width + X] -= row[X] * column[Y];
}

kernel void train_standardise(global float *out, global const float *means, global const float *spreads,
                              SIZES)
{
    if (X < width && Y < height)
        out[Y * width + X] = (out[Y * width + X] - means[X]) / sqrt(1 + spreads[X]);
}

kernel void train_escape(global int *out, SIZES)
{
    float2 start = (float2)(3.0f * X / width - 2, 2.0f * Y / height - 1), point = start;
    int steps = 0;
    for (; steps < length && dot(point, point) < 4; steps++)
        point = (float2)(point.x * point.x - point.y * point.y, 2 * point.x * point.y) + start;
    out[Y * width + X] = steps;
}

kernel void train_threshold(global uchar *out, global const uchar *in, SIZES)
{
    for (int row = Y * length; X < width && row < (Y + 1) * length; row++)
        vstore4(max(vload4(mad24(row, width, X), in), (uchar4)50), mad24(row, width, X), out);
}

kernel void train_grey(global uchar *out, global const uchar *colours, SIZES)
{
    global const uchar *pixel = colours + 3 * mad24(Y, width, X);
    if (X < width && Y < height)
        out[mad24(Y, width, X)] = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) >> 8;
}

kernel void train_warp(global uchar *out, global const uchar *in, SIZES)
{
    float across = 0.8f * X + 0.1f * Y, down = 0.8f * Y + 0.05f * X;
    int left = min((int)across, width - 2), top = min((int)down, height - 2);
    global const uchar *near = in + top * width + left;
    float upper = mix((float)near[0], (float)near[1], across - left);
    float lower = mix((float)near[width], (float)near[width + 1], across - left);
    if (X < width && Y < height)
        out[Y * width + X] = convert_uchar_sat_rte(mix(upper, lower, down - top));
}

kernel void train_pillars(global double *cells, global const double *weights, SIZES)
{
    for (int level = 1; X < width && Y < height && level < length; level++) {
        int at = 4 * CELL(X, Y, level), below = 4 * CELL(X, Y, level - 1);
        double factor = 1 / (1 + weights[at]);
        for (int part = 0; part < 4; part++)
            cells[at + part] = factor * (cells[at + part] - weights[below + part] * cells[below + part]);
    }
}

kernel void train_beams(global double *out, global const double *in, SIZES)
{
    int start = (Y * width + X) * length;
    for (int at = start + 1; X < width && Y < height && at < start + length - 1; at++)
        out[at] += in[at - 1] - 2 * in[at] + in[at + 1];
}

kernel void train_beams_across(global double *out, global const double *in, SIZES)
{
    if (X < 1 || Y < 1 || X > width - 2 || Y > height - 2)
        return;
    int start = (X * height + Y) * length, plane = height * length;
    for (int at = start; at < start + length; at++)
        out[at] = in[at - length] + in[at + length] + in[at - plane] + in[at + plane] - 4 * in[at];
}

kernel void train_private_rows(global double *out, global const double *in, SIZES)
{
    if (X >= width || Y >= height)
        return;
    double sums[128];
    int start = (Y * width + X) * length;
    sums[0] = 0;
    for (int at = 0; at < length; at++)
        sums[at + 1] = sums[at] + in[start + at];
    for (int at = 0; at < length; at++)
        out[start + at] = sums[length - at] - sums[at / 2];
}

kernel void train_small_systems(global double *out, global const double *in, SIZES)
{
    if (X >= width || Y >= height)
        return;
    double matrix[6][6];
    for (int entry = 0; entry < 36; entry++)
        matrix[entry / 6][entry % 6] = in[36 * (Y * width + X) + entry] + (entry % 7 ? 0 : 8);
    for (int round = 0; round < length; round++)
#pragma unroll
        for (int pivot = 0; pivot < 6; pivot++)
#pragma unroll
            for (int row = 0; row < 6; row++) {
                double factor = row == pivot ? 0 : 0.5 * matrix[row][pivot] / matrix[pivot][pivot];
#pragma unroll
                for (int column = 0; column < 6; column++)
                    matrix[row][column] -= factor * matrix[pivot][column];
            }
    for (int row = 0; row < 6; row++)
        out[6 * (Y * width + X) + row] = matrix[row][row];
}
