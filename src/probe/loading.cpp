#include "os/file.hpp"
#include "platform/library_name.hpp"
#include "probe/runtime.hpp"
#include "probe/tasks.hpp"

namespace cudaenv::probe {
namespace {

/// Any GPU of that capability will do, so a busy one is passed over.
void enter_context(const os::SharedLibrary& driver, registry::Capability capability) {
    int count = 0;
    int status = machine::cuda_no_device;
    must(driver, "cuInit", 0U);
    must(driver, "cuDeviceGetCount", &count);
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        if (describe_gpu(ordinal).capability != capability)
            continue;
        int device = 0;
        void* context = nullptr;
        must(driver, "cuDeviceGet", &device, ordinal);
        status = driver.call("cuDevicePrimaryCtxRetain", &context, device);
        if (status == machine::cuda_success)
            return must(driver, "cuCtxSetCurrent", context);
    }
    throw CallFailure("cuDevicePrimaryCtxRetain", status);
}

int load_module(const os::SharedLibrary& driver, std::string_view bytes) {
    void* module = nullptr;
    const int status = driver.call("cuModuleLoadFatBinary", &module, bytes.data());
    if (status == machine::cuda_success)
        driver.call("cuModuleUnload", module);
    return status;
}

/// The driver compiles and keeps each input of a link as it is added, so the link is never ended.
int add_to_link(const os::SharedLibrary& driver, std::string_view bytes) {
    constexpr int fat_binary_input = 2;
    constexpr unsigned no_options = 0;
    void* link = nullptr;
    must(driver, "cuLinkCreate_v2", no_options, nullptr, nullptr, &link);
    const int status = driver.call("cuLinkAddData_v2", link, fat_binary_input, bytes.data(),
                                   bytes.size(), "", no_options, nullptr, nullptr);
    driver.call("cuLinkDestroy", link);
    return status;
}

} // namespace

machine::LoadReport make_context(registry::Capability capability) {
    try {
        enter_context(os::SharedLibrary(platform::driver_library()), capability);
        return {};
    } catch (const CallFailure& failure) {
        return {failure.status};
    }
}

machine::LoadReport load_fat_binary(const machine::FatBinary& code) {
    const os::SharedLibrary driver(platform::driver_library());
    const std::string bytes = os::File::open(code.file).read_at(code.offset, code.size);
    if (bytes.size() != code.size)
        throw Error("{} changed while it was being read", code.file);
    const auto start = std::chrono::steady_clock::now();
    const int status =
        code.is_relocatable ? add_to_link(driver, bytes) : load_module(driver, bytes);
    const auto taken = std::chrono::steady_clock::now() - start;
    return {status, static_cast<std::uint64_t>(taken / std::chrono::milliseconds(1))};
}

} // namespace cudaenv::probe
