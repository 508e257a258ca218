// An ensemble of Lorenz systems advanced by fourth-order Runge-Kutta, in doubles.
extern "C" __global__ void lorenz_rk4(double *xs, double *ys, double *zs, int steps, double dt)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    auto slope = [](double x, double y, double z) {
        return make_double3(10 * (y - x), x * (28 - z) - y, x * y - 8.0 / 3 * z);
    };
    double x = xs[i], y = ys[i], z = zs[i], half = dt * 0.5, sixth = dt * (1.0 / 6);
    for (int step = 0; step < steps; step++) {
        double3 a = slope(x, y, z);
        double3 b = slope(x + half * a.x, y + half * a.y, z + half * a.z);
        double3 c = slope(x + half * b.x, y + half * b.y, z + half * b.z);
        double3 d = slope(x + dt * c.x, y + dt * c.y, z + dt * c.z);
        x += sixth * (a.x + 2 * (b.x + c.x) + d.x);
        y += sixth * (a.y + 2 * (b.y + c.y) + d.y);
        z += sixth * (a.z + 2 * (b.z + c.z) + d.z);
    }
    xs[i] = x;
    ys[i] = y;
    zs[i] = z;
}
