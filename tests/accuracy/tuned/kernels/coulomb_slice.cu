// The Coulomb potential on a slice of a grid, four points a thread, atoms in constant memory.
__constant__ float4 atoms[1024] = {{1, 2, 3, 1}, {2, 1, 4, -1}};

extern "C" __global__ void coulomb_slice(float *energy, int count, float spacing)
{
    int x = blockIdx.x * blockDim.x * 4 + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum[4] = {};
    for (int a = 0; a < count; a++) {
        float dy = y * spacing - atoms[a].y, dz = 0.5f - atoms[a].z, rest = dy * dy + dz * dz;
        for (int j = 0; j < 4; j++) {
            float dx = (x + j * blockDim.x) * spacing - atoms[a].x;
            sum[j] += atoms[a].w * rsqrtf(dx * dx + rest);
        }
    }
    for (int j = 0; j < 4; j++)
        energy[y * gridDim.x * blockDim.x * 4 + x + j * blockDim.x] += sum[j];
}
