// One step of the Adam optimiser: four arrays read, three written.
extern "C" __global__ void adam_step(float *w, float *m, float *v, const float *g, float rate, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float gradient = g[i], first = 0.9f * m[i] + 0.1f * gradient, second = 0.999f * v[i] + 0.001f * gradient * gradient;
    m[i] = first;
    v[i] = second;
    w[i] -= rate * first * rsqrtf(second + 1e-8f);
}
