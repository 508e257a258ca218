// A state-space layer's recurrence over time, a channel of 16 states a thread.
extern "C" __global__ void selective_scan(float *y, const float *x, const float *delta, const float *a, const float *b, const float *c, int length, int channels)
{
    int channel = blockIdx.x * blockDim.x + threadIdx.x;
    float state[16] = {}, decay[16];
    for (int s = 0; s < 16; s++)
        decay[s] = -a[channel * 16 + s];
    for (int t = 0; t < length; t++) {
        size_t token = (size_t)blockIdx.y * length + t, at = token * channels + channel;
        float dt = delta[at], push = dt * x[at], sum = 0;
        for (int s = 0; s < 16; s++) {
            state[s] = __expf(dt * decay[s]) * state[s] + push * b[token * 16 + s];
            sum += state[s] * c[token * 16 + s];
        }
        y[at] = sum;
    }
}
