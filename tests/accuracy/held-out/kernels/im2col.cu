// The padded patches of square feature maps unrolled into the columns of a matrix.
extern "C" __global__ void im2col(float *columns, const float *maps, int planes, int side, int filter, int stride, int out_side)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, area = out_side * out_side;
    if (i >= planes * area)
        return;
    int plane = i / area, spot = i % area;
    int y0 = spot / out_side * stride - filter / 2, x0 = spot % out_side * stride - filter / 2;
    float *out = columns + (size_t)plane * filter * filter * area + spot;
    for (int y = y0; y < y0 + filter; y++)
        for (int x = x0; x < x0 + filter; x++, out += area)
            *out = y >= 0 && y < side && x >= 0 && x < side ? maps[(plane * side + y) * side + x] : 0;
}
