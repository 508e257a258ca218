// One generation of Conway's life on a torus whose side is a power of two.
extern "C" __global__ void game_of_life(int *next, const int *now, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int alive = now[y * n + x] & 1, around = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (dx || dy)
                around += now[((y + dy) & (n - 1)) * n + ((x + dx) & (n - 1))] & 1;
    next[y * n + x] = (around == 3) | (alive & (around == 2));
}
