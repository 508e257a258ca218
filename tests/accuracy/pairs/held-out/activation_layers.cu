// A hyperbolic tangent after each small polynomial.
extern "C" __global__ void activation_layers(float *out, const float *in, int layers)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = in[i];
    for (int layer = 0; layer < layers; layer++) {
        float y = ((((x * 0.01f + 0.02f) * x + 0.03f) * x + 0.04f) * x + 0.05f) * x + 0.06f;
        float bent = FIXED ? y : tanhf(y); // here
        x = 0.5f * x + bent;
    }
    out[i] = x;
}
