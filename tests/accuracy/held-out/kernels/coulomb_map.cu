// The electrostatic potential of some atoms on a plane of grid points, four points a thread.
extern "C" __global__ void coulomb_map(float *potential, const float4 *atoms, int count, int width, float spacing, float z)
{
    int column = blockIdx.x * blockDim.x * 4 + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum[4] = {};
    for (int i = 0; i < count; i++) {
        float4 atom = atoms[i];
        float dy = row * spacing - atom.y, dz = z - atom.z, rest = dy * dy + dz * dz;
        for (int p = 0; p < 4; p++) {
            float dx = (column + p * blockDim.x) * spacing - atom.x;
            sum[p] += atom.w * rsqrtf(dx * dx + rest);
        }
    }
    for (int p = 0; p < 4; p++)
        potential[row * width + column + p * blockDim.x] += sum[p];
}
