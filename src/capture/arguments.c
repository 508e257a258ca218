#include "capture/arguments.h"

#include "formats/recording/layout.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Drivers before CUDA 12.4 lack these; launches are then recorded without arguments.
#pragma weak cuFuncGetParamInfo
#pragma weak cuKernelGetParamInfo

typedef struct DriverParameter {
    size_t offset, size;
} DriverParameter;

// The runtime API launches a CUkernel in the place of a CUfunction.
static bool find_parameter(CUfunction function, size_t index, DriverParameter *parameter)
{
    if (!cuFuncGetParamInfo || !cuKernelGetParamInfo)
        return false;
    CUresult result = cuFuncGetParamInfo(function, index, &parameter->offset, &parameter->size);
    if (result == CUDA_ERROR_INVALID_HANDLE)
        result = cuKernelGetParamInfo((CUkernel)function, index, &parameter->offset, &parameter->size);
    return result == CUDA_SUCCESS;
}

static bool is_pointer(const unsigned char *bytes, size_t size)
{
    CUdeviceptr address;
    if (size != sizeof address)
        return false;
    memcpy(&address, bytes, size);
    unsigned type = 0;
    CUpointer_attribute wanted = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    void *answer = &type;
    return address && cuPointerGetAttributes(1, &wanted, &answer, address) == CUDA_SUCCESS && type != 0;
}

// NULL bytes are zeros.
static void add_word(Buffer *out, const char *prefix, const unsigned char *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    if (out->length)
        buffer_add_char(out, ' ');
    buffer_add(out, prefix);
    for (size_t i = 0; i < size; i++) {
        unsigned byte = bytes ? bytes[i] : 0;
        buffer_append(out, (char[]){digits[byte >> 4], digits[byte & 15]}, 2);
    }
}

static void *extra_value(void **extra, const void *key)
{
    for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2)
        if (extra[0] == key)
            return extra[1];
    return NULL;
}

void arguments_describe(CUfunction function, void **values, void **extra, Buffer *out)
{
    const unsigned char *packed = extra_value(extra, CU_LAUNCH_PARAM_BUFFER_POINTER);
    const size_t *packed_size = extra_value(extra, CU_LAUNCH_PARAM_BUFFER_SIZE);
    DriverParameter parameter;
    for (size_t index = 0, end = 0; find_parameter(function, index, &parameter); index++) {
        if (!values && !(packed && packed_size && parameter.offset + parameter.size <= *packed_size))
            return;
        const unsigned char *bytes = values ? values[index] : packed + parameter.offset;
        if (parameter.offset > end)
            add_word(out, RECORDING_PADDING, NULL, parameter.offset - end);
        add_word(out, is_pointer(bytes, parameter.size) ? RECORDING_POINTER : RECORDING_VALUE, bytes,
                 parameter.size);
        end = parameter.offset + parameter.size;
    }
}

// On some systems a GPU can use such a pointer as it is.
static bool points_into_host(const unsigned char *bytes, size_t size)
{
    uintptr_t address, page = (uintptr_t)sysconf(_SC_PAGESIZE);
    if (size != sizeof address || is_pointer(bytes, size))
        return false;
    memcpy(&address, bytes, size);
    return address >> 32 &&
           msync((void *)(address / page * page), page, MS_ASYNC) == 0; // NOLINT(performance-no-int-to-ptr)
}

bool arguments_pack(CUfunction function, void **values, void **extra, Buffer *out)
{
    const unsigned char *packed = extra_value(extra, CU_LAUNCH_PARAM_BUFFER_POINTER);
    const size_t *packed_size = extra_value(extra, CU_LAUNCH_PARAM_BUFFER_SIZE);
    DriverParameter parameter;
    bool is_on_device = true;
    if (!values && packed && packed_size)
        buffer_append(out, packed, *packed_size);
    for (size_t index = 0; values && find_parameter(function, index, &parameter); index++) {
        is_on_device &= !points_into_host(values[index], parameter.size);
        while (out->length < parameter.offset)
            buffer_add_char(out, 0);
        buffer_append(out, values[index], parameter.size);
    }
    return is_on_device;
}
