// A square root in a kernel that DRAM limits.
extern "C" __global__ void root_under_memory(float *out, const float *a, const float *b)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = a[i], y = b[i];
    float squared = x * x + y * y;
    float length = FIXED ? squared : sqrtf(squared); // here
    out[i] = length;
}
