// Takes the real parts of interleaved complex doubles.
extern "C" __global__ void complex_real_part(double *out, const double *in)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    double real = in[FIXED ? i : 2 * i]; // here
    out[i] = real * real;
}
