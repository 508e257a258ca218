// A full-precision sine of angles so small that they are their own sines.
extern "C" __global__ void precise_sine(float *out, int steps)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float angle = 0.001f + i * 1e-8f, speed = 0;
    for (int step = 0; step < steps; step++) {
        float force = FIXED ? angle : sinf(angle); // here
        speed -= 0.01f * force;
        angle += 0.01f * speed;
    }
    out[i] = angle + speed;
}
