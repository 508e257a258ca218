// One of two inputs starts three elements late.
extern "C" __global__ void offset_difference(float *out, const float *a, const float *b)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float left = a[i];
    float right = b[FIXED ? i : i + 3]; // here
    out[i] = left - right;
}
