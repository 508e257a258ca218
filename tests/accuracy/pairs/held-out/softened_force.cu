// A logarithm in each interaction.
extern "C" __global__ void softened_force(float *out, const float4 *bodies, int count)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = i * 1e-3f, y = threadIdx.x, z = blockIdx.x, energy = 0;
    for (int k = 0; k < count; k++) {
        float4 body = bodies[k];
        float squared = (body.x - x) * (body.x - x) + (body.y - y) * (body.y - y) + (body.z - z) * (body.z - z) + 1;
        float potential = FIXED ? squared : logf(squared); // here
        energy += body.w * potential;
    }
    out[i] = energy;
}
