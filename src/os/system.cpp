#include "os/system.hpp"

#include "os/folders.hpp"

#include <sched.h>
#include <sys/utsname.h>

#include <atomic>
#include <mutex>
#include <thread>

namespace cudaenv::os {
namespace {

utsname identity() {
    utsname name{};
    ::uname(&name);
    return name;
}

} // namespace

fs::path this_executable() {
    std::error_code error;
    auto path = fs::read_symlink("/proc/self/exe", error);
    if (error)
        throw Error("cannot find cudaenv's own files: {}", error.message())
            .with_hint("mount /proc");
    return path;
}

fs::path installation_prefix() {
    return this_executable().parent_path().parent_path();
}

fs::path working_folder(const Environment& environment) {
    if (const fs::path logical = environment.value("PWD");
        logical.is_absolute() && same_file(logical, "."))
        return absolute_path(logical);
    std::error_code ignored;
    return fs::current_path(ignored);
}

std::string host_name() {
    return identity().nodename;
}

std::string kernel_release() {
    return identity().release;
}

unsigned core_count() {
    cpu_set_t allowed{};
    if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return std::max(1U, std::thread::hardware_concurrency());
    return static_cast<unsigned>(CPU_COUNT(&allowed));
}

void in_parallel(std::size_t count, std::size_t threads,
                 const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    std::mutex mutex;
    std::exception_ptr first_failure;
    const auto worker = [&] {
        try {
            for (std::size_t i = next++; i < count; i = next++)
                work(i);
        } catch (...) {
            next = count;
            const std::scoped_lock guard(mutex);
            if (!first_failure)
                first_failure = std::current_exception();
        }
    };
    {
        std::vector<std::jthread> pool;
        for (std::size_t i = 1; i < std::min(count, threads); ++i)
            pool.emplace_back(worker);
        worker();
    }
    if (first_failure)
        std::rethrow_exception(first_failure);
}

} // namespace cudaenv::os
