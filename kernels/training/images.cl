kernel void train_tint(write_only image2d_t out, read_only image2d_t in, SIZES)
{
    const sampler_t sampler = NEAREST;
    write_imagef(out, (int2)(X, Y), 0.75f * read_imagef(in, sampler, (int2)(X, Y)));
}

kernel void train_edges(write_only image2d_t out, read_only image2d_t in, SIZES)
{
    const sampler_t sampler = NEAREST;
    float4 across = read_imagef(in, sampler, (int2)(X + 1, Y)) - read_imagef(in, sampler, (int2)(X - 1, Y));
    float4 down = read_imagef(in, sampler, (int2)(X, Y + 1)) - read_imagef(in, sampler, (int2)(X, Y - 1));
    write_imagef(out, (int2)(X, Y), sqrt(across * across + down * down));
}

kernel void train_blur(write_only image2d_t out, read_only image2d_t in, SIZES)
{
    const sampler_t sampler = NEAREST;
    float4 sum = 0;
    for (int row = 0; row < length; row++)
        for (int column = 0; column < length; column++)
            sum += read_imagef(in, sampler, (int2)(X + column, Y + row));
    write_imagef(out, (int2)(X, Y), sum / (length * length));
}

kernel void train_rotate(write_only image2d_t out, read_only image2d_t in, SIZES)
{
    const sampler_t sampler = NEAREST;
    int2 source = (int2)(Y * width / height, X * height / width);
    write_imagef(out, (int2)(X, Y), read_imagef(in, sampler, source));
}
