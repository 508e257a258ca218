// The side of the probes that runs on the host: sets up the logs, collects them, and saves the trace.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpstep
{

struct Options {
    // The ids of the SMs to capture. By default SM 0, and every SM for a launch with fewer blocks than SMs,
    // which might miss SM 0.
    std::vector<unsigned> sms = {};
    // The room of each warp slot, for all launches together. A stamp takes 32 bytes; a warp takes two, and
    // one for each mark or bracket. Further stamps are dropped and counted.
    unsigned stamps_per_slot = 1024;
};

} // namespace warpstep

#ifdef WARPSTEP_DISABLE

namespace warpstep
{

class Capture
{
  public:
    explicit Capture(const std::string &, const Options & = {})
    {
    }

    bool finish()
    {
        return true;
    }
};

} // namespace warpstep

#else

#include "warpstep/probe/device.cuh"
#include "warpstep/probe/trace_writer.hpp"

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <locale>
#include <memory>
#include <stdexcept>

namespace warpstep
{
namespace detail
{

enum : size_t { SITE_BYTES = 512 };

inline void require_success(cudaError_t status)
{
    if (status == cudaErrorMemoryAllocation)
        cudaGetLastError(); // the failure is the capture's, and not for the program's next check
    if (status != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(status));
}

template <typename T> using DeviceArray = std::unique_ptr<T, cudaError_t (*)(void *)>;

template <typename T> DeviceArray<T> device_array(size_t count)
{
    T *items;
    require_success(cudaMalloc(&items, count * sizeof(T)));
    return {items, cudaFree};
}

template <typename T> std::vector<T> download(const T *items, size_t count)
{
    std::vector<T> copy(count);
    require_success(cudaMemcpy(copy.data(), items, count * sizeof(T), cudaMemcpyDeviceToHost));
    return copy;
}

// Every source file that includes this header enlists its own copy of the plan.
inline std::vector<const Plan *> &plans()
{
    static std::vector<const Plan *> all;
    return all;
}

[[maybe_unused]] static const bool enlisted = (plans().push_back(&plan), true);

inline void publish(const Plan &wanted)
{
    require_success(cudaDeviceSynchronize());
    for (const Plan *copy : plans())
        require_success(cudaMemcpyToSymbol(*copy, &wanted, sizeof wanted));
    require_success(cudaDeviceSynchronize());
}

// The host cannot tell how long a text in device memory is. A template, so that all files may define it.
template <size_t size> __global__ void copy_text(char *to, const char *from)
{
    size_t length = 0;
    for (; from[length]; length++)
        if (length < size)
            to[length] = from[length];
    if (length < size) {
        to[length] = '\0';
        return;
    }
    // Too long: lose the middle, since the file and line come last.
    for (size_t i = 0; i <= size / 2; i++)
        to[size - 1 - i] = from[length - i];
}

} // namespace detail

// Captures the probed kernels that run on the current device from construction until finish() or
// destruction; both ends wait for the device. One at a time. A failure is printed and never stops the
// program.
class Capture
{
  public:
    explicit Capture(std::string path, const Options &options = {}) : path(std::move(path))
    {
        running = attempt([&] { start(options); });
    }

    ~Capture()
    {
        finish();
    }

    // Whether the trace was saved.
    bool finish()
    {
        if (running)
            saved = attempt([&] { save(collect()); });
        running = false;
        return saved;
    }

  private:
    std::string path;
    cudaDeviceProp device;
    std::vector<unsigned> sms; // that have logs, in their order
    size_t capacity = 0;
    detail::DeviceArray<detail::Stamp> stamps{nullptr, cudaFree};
    detail::DeviceArray<uint32_t> lengths{nullptr, cudaFree};
    bool running = false, saved = false;

    template <typename Step> bool attempt(Step step)
    {
        try {
            step();
            return true;
        } catch (const std::exception &failure) {
            fprintf(stderr, "%s: no trace: %s\n", path.c_str(), failure.what());
            return false;
        }
    }

    void start(const Options &options)
    {
        int ordinal;
        detail::require_success(cudaGetDevice(&ordinal));
        detail::require_success(cudaGetDeviceProperties(&device, ordinal));
        detail::Plan wanted = choose_sms(options.sms);
        size_t logs = sms.size() * detail::SLOTS_PER_SM;
        capacity = options.stamps_per_slot;
        if (capacity < 2 || capacity > UINT32_MAX / logs)
            throw std::runtime_error("stamps_per_slot must be from 2 to " +
                                     std::to_string(UINT32_MAX / logs));
        stamps = detail::device_array<detail::Stamp>(logs * capacity);
        lengths = detail::device_array<uint32_t>(logs);
        detail::require_success(cudaMemset(lengths.get(), 0, logs * sizeof(uint32_t)));
        wanted.stamps = stamps.get();
        wanted.lengths = lengths.get();
        wanted.capacity = options.stamps_per_slot;
        detail::publish(wanted);
    }

    detail::Plan choose_sms(const std::vector<unsigned> &chosen)
    {
        unsigned count = std::min(unsigned(device.multiProcessorCount), unsigned(detail::MAX_SMS));
        if (std::any_of(chosen.begin(), chosen.end(), [&](unsigned sm) { return sm >= count; }))
            throw std::runtime_error("this GPU's SMs run from 0 to " + std::to_string(count - 1));
        detail::Plan wanted = {};
        wanted.small_grid = chosen.empty() ? count : 0;
        for (unsigned sm = 0; sm < count; sm++) {
            wanted.sms[sm].chosen =
                chosen.empty() ? sm == 0 : std::count(chosen.begin(), chosen.end(), sm) > 0;
            if (chosen.empty() || wanted.sms[sm].chosen) {
                sms.push_back(sm);
                wanted.sms[sm].logs = uint16_t(sms.size());
            }
        }
        return wanted;
    }

    detail::Harvest collect()
    {
        using namespace detail;
        publish({});
        Harvest harvest;
        harvest.gpu = device.name;
        harvest.slots = unsigned(device.maxThreadsPerMultiProcessor) / LANES / SCHEDULERS;
        std::vector<uint32_t> written = download(lengths.get(), sms.size() * SLOTS_PER_SM);
        for (uint32_t log = 0; log < written.size(); log++) {
            size_t kept = std::min(size_t(written[log]), capacity);
            harvest.dropped += written[log] - kept;
            if (kept)
                harvest.logs.push_back({sms[log / SLOTS_PER_SM], log % SLOTS_PER_SM,
                                        download(stamps.get() + log * capacity, kept)});
        }
        stamps.reset();
        lengths.reset();
        read_sites(harvest);
        return harvest;
    }

    static void read_sites(detail::Harvest &harvest)
    {
        using namespace detail;
        DeviceArray<char> text = device_array<char>(SITE_BYTES);
        for (const SlotLog &log : harvest.logs)
            for (const Stamp &stamp : log.stamps) {
                if (harvest.sites.count(stamp.site))
                    continue;
                copy_text<SITE_BYTES><<<1, 1>>>(text.get(), reinterpret_cast<const char *>(stamp.site));
                harvest.sites[stamp.site] = download(text.get(), SITE_BYTES).data();
            }
    }

    void save(const detail::Harvest &harvest) const
    {
        if (harvest.logs.empty())
            throw std::runtime_error("no kernel with WARPSTEP_KERNEL() ran on the chosen SMs");
        std::string partial = path + ".partial";
        std::ofstream file(partial, std::ios::binary);
        file.imbue(std::locale::classic());
        detail::TraceWriter(file, harvest).write();
        file.close();
        std::error_code fault;
        if (file)
            std::filesystem::rename(partial, path, fault); // on Windows, std::rename does not replace a file
        if (!file || fault) {
            std::remove(partial.c_str());
            throw std::runtime_error("the file cannot be written");
        }
        if (harvest.dropped)
            fprintf(stderr, "%s: %llu stamps were dropped; raise Options::stamps_per_slot\n", path.c_str(),
                    static_cast<unsigned long long>(harvest.dropped));
    }
};

} // namespace warpstep

#endif
