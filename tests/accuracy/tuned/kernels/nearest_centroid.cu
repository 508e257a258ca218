// The assignment step of k-means, in four dimensions.
extern "C" __global__ void nearest_centroid(int *out, const float4 *points, const float4 *centroids, int k)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, nearest = 0;
    float4 p = points[i];
    float least = 1e30f;
    for (int j = 0; j < k; j++) {
        float4 c = centroids[j];
        float x = p.x - c.x, y = p.y - c.y, z = p.z - c.z, w = p.w - c.w;
        float distance = x * x + y * y + z * z + w * w;
        nearest = distance < least ? j : nearest;
        least = fminf(least, distance);
    }
    out[i] = nearest;
}
