// Every fourth element is scaled.
extern "C" __global__ void strided_scale(float *out, const float *in)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = in[i * (FIXED ? 1 : 4)]; // here
    out[i] = 3 * value;
}
