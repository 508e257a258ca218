// Lorenz trajectories by fourth-order Runge-Kutta in double precision, the slope a real call.
__device__ __noinline__ double3 slope(double x, double y, double z)
{
    return make_double3(10 * (y - x), x * (28 - z) - y, x * y - 8.0 / 3 * z);
}

extern "C" __global__ void lorenz_rk4(double3 *state, int steps, double h)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double3 p = state[i];
    double half = h * 0.5, sixth = h * (1.0 / 6);
    for (int s = 0; s < steps; s++) {
        double3 a = slope(p.x, p.y, p.z);
        double3 b = slope(p.x + half * a.x, p.y + half * a.y, p.z + half * a.z);
        double3 c = slope(p.x + half * b.x, p.y + half * b.y, p.z + half * b.z);
        double3 d = slope(p.x + h * c.x, p.y + h * c.y, p.z + h * c.z);
        p.x += sixth * (a.x + 2 * (b.x + c.x) + d.x);
        p.y += sixth * (a.y + 2 * (b.y + c.y) + d.y);
        p.z += sixth * (a.z + 2 * (b.z + c.z) + d.z);
    }
    state[i] = p;
}
