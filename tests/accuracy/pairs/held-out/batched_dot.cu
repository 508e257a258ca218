// A thread takes the dot product of its own short vector with a common one.
extern "C" __global__ void batched_dot(float *out, const float *vectors, const float *common, int count, int length)
{
    int i = blockIdx.x * 128 + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < length; k++) {
        float weight = common[k];
        float value = vectors[FIXED ? k * count + i : i * length + k]; // here
        sum += weight * value;
    }
    out[i] = sum;
}
