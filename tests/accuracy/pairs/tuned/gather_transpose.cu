// A transpose that reads down the columns.
extern "C" __global__ void gather_transpose(float *out, const float *in, int n)
{
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    float value = in[FIXED ? y * n + x : x * n + y]; // here
    out[y * n + x] = value;
}
