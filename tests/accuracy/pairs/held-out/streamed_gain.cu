// Streams an array of gains that repeats every 1,024 elements.
extern "C" __global__ void streamed_gain(float *out, const float *in, const float *gains, int period)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float value = in[i];
    float gain = gains[FIXED ? i & period : i]; // here
    out[i] = value * gain;
}
