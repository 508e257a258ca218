// Takes one channel of interleaved RGB floats.
extern "C" __global__ void pixel_green(float *green, const float *pixels)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = pixels[FIXED ? i : 3 * i + 1]; // here
    green[i] = value * value;
}
