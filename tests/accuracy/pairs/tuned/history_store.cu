// Each thread saves every step of its own series.
extern "C" __global__ void history_store(float *history, int steps)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
    float x = i * 1e-6f;
    for (int step = 0; step < steps; step++) {
        x = 3.7f * x * (1 - x);
        history[FIXED ? step * threads + i : i * steps + step] = x; // here
    }
}
