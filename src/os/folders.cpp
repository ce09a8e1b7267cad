#include "os/folders.hpp"

#include "os/file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <random>

namespace cudaenv::os {
namespace {

std::optional<struct stat> examine(const fs::path& path, int flags = 0) {
    struct stat status {};
    return ::fstatat(AT_FDCWD, path.c_str(), &status, flags) == 0 ? std::optional(status)
                                                                  : std::nullopt;
}

void check(const std::error_code& error, std::string_view action, const fs::path& path) {
    if (error)
        throw Error("cannot {} {}: {}", action, path, error.message());
}

bool swap_names(const fs::path& a, const fs::path& b) {
#ifdef __x86_64__
    constexpr long renameat2 = 316; // glibc 2.17 has neither the function nor its number
#else
    constexpr long renameat2 = SYS_renameat2;
#endif
    constexpr unsigned exchange = 2;
    return ::syscall(renameat2, AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), exchange) == 0;
}

} // namespace

bool is_file(const fs::path& path) {
    const auto status = examine(path);
    return status && S_ISREG(status->st_mode);
}

bool is_folder(const fs::path& path) {
    const auto status = examine(path);
    return status && S_ISDIR(status->st_mode);
}

bool is_executable(const fs::path& path) {
    return is_file(path) && ::access(path.c_str(), X_OK) == 0;
}

bool is_link(const fs::path& path) {
    const auto status = examine(path, AT_SYMLINK_NOFOLLOW);
    return status && S_ISLNK(status->st_mode);
}

bool same_file(const fs::path& a, const fs::path& b) {
    const auto first = examine(a);
    const auto second = examine(b);
    return first && second && first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

bool is_present(const fs::path& path) {
    return examine(path, AT_SYMLINK_NOFOLLOW).has_value();
}

bool is_within(const fs::path& path, const fs::path& folder) {
    return !folder.empty() && (path == folder || path.native().starts_with((folder / "").native()));
}

Strings list(const fs::path& folder) {
    Strings names;
    const auto close = [](DIR* open) { ::closedir(open); };
    const std::unique_ptr<DIR, decltype(close)> stream(::opendir(folder.c_str()), close);
    while (const dirent* entry = stream ? ::readdir(stream.get()) : nullptr)
        if (const std::string_view name = entry->d_name; name != "." && name != "..")
            names.emplace_back(name);
    std::ranges::sort(names);
    return names;
}

std::vector<fs::path> files_below(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code error;
    fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied,
                                           error);
    for (; !error && entry != fs::end(entry); entry.increment(error))
        if (!is_link(entry->path()) && is_file(entry->path()))
            files.push_back(entry->path());
    std::ranges::sort(files);
    return files;
}

fs::path real_path(const fs::path& path) {
    std::error_code error;
    auto real = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? path : real;
}

fs::path absolute_path(const fs::path& path) {
    auto tidy = fs::absolute(path).lexically_normal();
    return tidy.has_filename() ? tidy : tidy.parent_path();
}

std::string change_stamp(const fs::path& path) {
    const auto status = examine(path);
    if (!status)
        return {};
    return format("{}.{}.{}.{};", status->st_ino, status->st_size, status->st_mtim.tv_sec,
                  status->st_mtim.tv_nsec);
}

std::uint64_t size_of(const fs::path& file) {
    const auto status = examine(file);
    return status ? static_cast<std::uint64_t>(status->st_size) : 0;
}

std::uint64_t free_space(const fs::path& folder) {
    std::error_code error;
    const auto space = fs::space(folder, error);
    check(error, "measure the free space of", folder);
    return space.available;
}

void make_folders(const fs::path& folder) {
    std::error_code error;
    if (!folder.empty())
        fs::create_directories(folder, error);
    check(error, "create", folder);
}

void make_link(const fs::path& target, const fs::path& link) {
    if (::symlink(target.c_str(), link.c_str()) == 0)
        return;
    make_folders(link.parent_path());
    ::unlink(link.c_str());
    if (::symlink(target.c_str(), link.c_str()) != 0)
        throw failure("create the link", link);
}

void share_file(const fs::path& from, const fs::path& to) {
    std::error_code error;
    if (::link(from.c_str(), to.c_str()) != 0)
        fs::copy_file(from, to, error);
    check(error, "copy", from);
}

void move(const fs::path& from, const fs::path& to) {
    if (::rename(from.c_str(), to.c_str()) != 0)
        throw failure("replace", to);
}

void remove_tree(const fs::path& path) {
    std::error_code error;
    fs::remove_all(path, error);
    check(error, "remove", path);
}

void flush_file_system(const fs::path& folder) {
    const File handle(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), folder);
    if (::syncfs(handle.descriptor()) != 0 && (errno == ENOSPC || errno == EDQUOT || errno == EIO))
        throw failure("write to", folder);
}

Scratch Scratch::name_in(const fs::path& parent) {
    std::random_device random;
    return Scratch(parent / format(".cudaenv-{:08x}{:08x}", random(), random()));
}

Scratch Scratch::folder_in(const fs::path& parent) {
    make_folders(parent);
    Scratch scratch = name_in(parent);
    if (::mkdir(scratch.path_.c_str(), 0777) != 0)
        throw failure("write to", parent);
    return scratch;
}

Scratch::~Scratch() {
    std::error_code ignored;
    if (!path_.empty())
        fs::remove_all(path_, ignored);
}

void Scratch::commit(const fs::path& destination) {
    make_folders(destination.parent_path());
    if (::rename(path_.c_str(), destination.c_str()) == 0 || swap_names(path_, destination))
        return;
    move(destination, aside(destination));
    move(path_, destination);
    move(aside(destination), path_);
}

fs::path Scratch::aside(const fs::path& destination) {
    return destination.native() + ".replaced";
}

} // namespace cudaenv::os
