// One step of Floyd and Warshall's shortest paths.
extern "C" __global__ void floyd_step(int *distance, int n, int k)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    distance[y * n + x] = min(distance[y * n + x], distance[y * n + k] + distance[k * n + x]);
}
