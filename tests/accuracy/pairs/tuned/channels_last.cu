// Scales one channel of a channels-last image into a plane.
extern "C" __global__ void channels_last(float *planes, const float *image, const float *gains, int pixels)
{
    int pixel = blockIdx.x * 256 + threadIdx.x, channel = blockIdx.y;
    float gain = gains[channel];
    float value = image[FIXED ? channel * pixels + pixel : pixel * 4 + channel]; // here
    planes[channel * pixels + pixel] = gain * value;
}
