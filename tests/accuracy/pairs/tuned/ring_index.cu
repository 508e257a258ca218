// Steps round a ring whose size the compiler does not know.
extern "C" __global__ void ring_index(float *out, const float *ring, int steps, int size)
{
    float sum = 0;
    for (int step = 0; step < steps; step++) {
        int position = threadIdx.x + step * 32;
        int wrapped = FIXED ? position : position % (size + step); // here
        sum += ring[wrapped];
    }
    out[blockIdx.x * 256 + threadIdx.x] = sum;
}
