// The read starts one element past a sector's edge.
extern "C" __global__ void shifted_copy(float *out, const float *in)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = in[i + (FIXED ? 0 : 1)]; // here
    out[i] = value + 1;
}
