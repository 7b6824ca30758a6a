kernel void train_star(global float *out, global const float *in, SIZES)
{
    if (X < 1 || Y < 1 || Z < 1 || X > width - 2 || Y > height - 2 || Z > depth - 2)
        return;
    out[CELL(X, Y, Z)] = in[CELL(X - 1, Y, Z)] + in[CELL(X + 1, Y, Z)] + in[CELL(X, Y - 1, Z)] +
                         in[CELL(X, Y + 1, Z)] + in[CELL(X, Y, Z - 1)] + in[CELL(X, Y, Z + 1)];
}

kernel void train_cube(global double *out, global const double *in, SIZES)
{
    if (X > width - 3 || Y > height - 3 || Z > depth - 3)
        return;
    double sum = 0;
    for (int corner = 0; corner < 27; corner++)
        sum += in[CELL(X + corner % 3, Y + corner / 3 % 3, Z + corner / 9)];
    out[CELL(X, Y, Z)] = sum;
}

kernel void train_update(global double *out, global const double *in, SIZES)
{
    for (int part = 0; IS_INSIDE && part < length; part++)
        out[length * CELL(X, Y, Z) + part] += in[length * CELL(X, Y, Z) + part];
}

kernel void train_flux(global double *out, global const double *in, SIZES)
{
    if (!IS_INSIDE)
        return;
    global const double *own = in + 4 * CELL(X, Y, Z), *above = in + 4 * CELL(X, Y, min(Z + 1, depth - 1)),
                        *beside = in + 4 * CELL(X, min(Y + 1, height - 1), Z);
    double inverse = 1 / (1 + own[0]), energy = inverse * (own[1] * own[1] + own[2] * own[2]);
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            out[16 * CELL(X, Y, Z) + 4 * row + column] =
                inverse * (above[row] - own[column]) * (beside[column] - energy * own[row]);
}

kernel void train_turn(global float *out, global const float *in, SIZES)
{
    if (IS_INSIDE)
        out[(X * height + Y) * depth + Z] = in[CELL(X, Y, Z)];
}

kernel void train_batch(global float *out, global const float *left, global const float *right, SIZES)
{
    float sum = 0;
    for (int step = 0; step < length; step++)
        sum += left[(Z * height + Y) * length + step] * right[step * width + X];
    out[CELL(X, Y, Z)] = sum;
}
