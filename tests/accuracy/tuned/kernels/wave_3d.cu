// One step of the 3-D wave equation, eighth order in space, straight from global memory.
extern "C" __global__ void wave_3d(float *old, const float *now, const float *speed, int n)
{
    const float weight[5] = {-8.5417f, 1.6f, -0.2f, 0.0254f, -0.0018f};
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * n + y) * n + x;
    if (min(x, min(y, z)) < 4 || max(x, max(y, z)) >= n - 4)
        return;
    float sum = weight[0] * now[i];
#pragma unroll
    for (int r = 1; r <= 4; r++)
        sum += weight[r] * (now[i - r] + now[i + r] + now[i - r * n] + now[i + r * n] + now[i - r * n * n] + now[i + r * n * n]);
    old[i] = 2 * now[i] - old[i] + speed[i] * sum;
}
