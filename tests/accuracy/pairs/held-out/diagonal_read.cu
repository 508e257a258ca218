// Reads the first element of many 4 x 4 matrices.
extern "C" __global__ void diagonal_read(float *out, const float *matrices)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float corner = matrices[FIXED ? i : i * 16]; // here
    out[i] = 1 + corner;
}
