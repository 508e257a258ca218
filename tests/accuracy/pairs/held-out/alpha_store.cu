// Writes one channel of an RGBA image of floats.
extern "C" __global__ void alpha_store(float *image, const float *alpha)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float value = alpha[i];
    image[FIXED ? i : i * 4 + 3] = value * value; // here
}
