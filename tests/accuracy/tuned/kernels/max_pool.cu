// 2x2 max pooling of square planes, from a flat index.
extern "C" __global__ void max_pool(float *out, const float *in, int side)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % side, y = i / side % side, plane = i / (side * side);
    const float *corner = in + (size_t(plane) * 2 * side + 2 * y) * 2 * side + 2 * x;
    out[i] = fmaxf(fmaxf(corner[0], corner[1]), fmaxf(corner[2 * side], corner[2 * side + 1]));
}
