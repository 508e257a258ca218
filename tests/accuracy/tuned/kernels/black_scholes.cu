// Black-Scholes prices of European calls and puts.
__device__ float normal_cdf(float d)
{
    float k = __fdividef(1, 1 + 0.2316419f * fabsf(d));
    float tail = 0.39894228f * __expf(-0.5f * d * d) * k * (0.3193815f + k * (-0.3565638f + k * (1.781478f + k * (-1.821256f + k * 1.330274f))));
    return 0.5f + copysignf(0.5f - tail, d);
}

extern "C" __global__ void black_scholes(float *call, float *put, const float *price, const float *strike, const float *years, int n, float rate, float sigma)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float s = price[i], x = strike[i], t = years[i], spread = sigma * t * rsqrtf(t);
        float d = __fdividef(__logf(__fdividef(s, x)) + (rate + 0.5f * sigma * sigma) * t, spread);
        float p1 = normal_cdf(d), p2 = normal_cdf(d - spread), present = x * __expf(-rate * t);
        call[i] = s * p1 - present * p2;
        put[i] = present * (1 - p2) - s * (1 - p1);
    }
}
