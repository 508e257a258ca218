// Rotates pairs of features by an angle of their position, with the accurate sincosf and exp2f.
extern "C" __global__ void rotary_embedding(float2 *data, int pairs, int positions)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sine, cosine;
    sincosf(i / pairs % positions * exp2f(-13.2877f * (i % pairs) / pairs), &sine, &cosine);
    float2 v = data[i];
    data[i] = {v.x * cosine - v.y * sine, v.x * sine + v.y * cosine};
}
