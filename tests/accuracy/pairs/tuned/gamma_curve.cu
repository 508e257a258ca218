// Raises each pixel to a power.
extern "C" __global__ void gamma_curve(float *out, const float *in, float gamma)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float value = in[i] * 0.5f;
    float first = FIXED ? value : powf(powf(value, gamma) + 1, gamma); // here
    out[i] = first * 255;
}
