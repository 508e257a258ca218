// Sums tiles that a cuda::pipeline brings into shared memory, `ahead` of them at a time (at most 3).
#include <cooperative_groups.h>
#include <cuda/pipeline>

extern "C" __global__ void pipeline_stages(float *out, const float *in, int tiles, int ahead)
{
    __shared__ float tile[3][256];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 3> state;
    auto block = cooperative_groups::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    in += blockIdx.x * tiles * 256;
    float sum = 0;
    for (int used = 0, fetched = 0; used < tiles; used++) {
        for (; fetched < tiles && fetched < used + ahead; fetched++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, tile[fetched % 3], in + fetched * 256, sizeof tile[0], pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        sum += tile[used % 3][255 - threadIdx.x];
        pipeline.consumer_release();
    }
    out[blockIdx.x * 256 + threadIdx.x] = sum;
}
