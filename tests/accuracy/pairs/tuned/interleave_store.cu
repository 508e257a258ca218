// Writes the real parts of an array of complex numbers.
extern "C" __global__ void interleave_store(float *complex, const float *real)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = real[i] - 1;
    complex[FIXED ? i : 2 * i] = value; // here
}
