// A modulo in a kernel that DRAM limits.
extern "C" __global__ void modulo_under_memory(uint4 *out, const uint4 *in, unsigned buckets)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    uint4 value = in[i];
    unsigned bucket = FIXED ? value.x : value.x % buckets; // here
    out[i] = make_uint4(bucket + 1, value.y, value.z, value.w);
}
