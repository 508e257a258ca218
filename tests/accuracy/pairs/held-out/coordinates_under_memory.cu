// A division for the row, in a kernel that DRAM limits.
extern "C" __global__ void coordinates_under_memory(double *out, const double *in, int width)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    double value = in[i];
    int row = FIXED ? i : i / width; // here
    out[i] = value + row;
}
