// Reads one double of a record of 48 bytes.
extern "C" __global__ void record_price(double *value, const double *records, const float *amount)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double price = records[FIXED ? i : 6 * i]; // here
    float count = amount[i];
    value[i] = price * count;
}
