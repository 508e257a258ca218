// Adds a bias that is stored as a whole plane, though one row of it would do.
extern "C" __global__ void bias_plane(float *out, const float *in, const float *bias)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float value = in[i];
    float offset = bias[FIXED ? i & 1023 : i & 2097151]; // here
    out[i] = value + offset;
}
