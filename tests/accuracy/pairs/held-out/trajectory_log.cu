// Each thread logs its own path in a row of its own.
extern "C" __global__ void trajectory_log(float *log, int steps, int threads)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = i * 1e-6f;
    for (int step = 0; step < steps; step++) {
        x = 3.7f * x * (1 - x);
        log[FIXED ? step * threads + i : i * steps + step] = x; // here
    }
}
