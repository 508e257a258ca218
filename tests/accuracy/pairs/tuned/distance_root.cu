// Takes the root of each squared distance, though only the least is wanted.
extern "C" __global__ void distance_root(float *nearest, const float2 *points, int count)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = i * 0.001f, y = threadIdx.x * 0.5f, least = 1e30f;
    for (int k = 0; k < count; k++) {
        float2 point = points[k];
        float squared = (point.x - x) * (point.x - x) + (point.y - y) * (point.y - y) + 1;
        float distance = FIXED ? squared : sqrtf(squared); // here
        least = fminf(least, distance);
    }
    nearest[i] = least;
}
