// The midpoint rule for a polynomial, in double precision.
extern "C" __global__ void integrate_fp64(double *out, int steps)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double sum = 0;
    for (int step = 0; step < steps; step++) {
        double x = (i + (step + 0.5) * 1e-3) * 1e-5;
        sum += ((0.2 * x + 0.3) * x - 1.5) * x + 2;
    }
    out[i] = sum;
}
