#pragma once

#include "base/text.hpp"

namespace cudaenv::os {

// Questions about paths. They follow links, and answer "no" to whatever cannot be examined.
bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);
bool is_executable(const fs::path& path);
bool is_link(const fs::path& path);
bool same_file(const fs::path& a, const fs::path& b);

/// Whether anything has this name, a dangling link included.
bool is_present(const fs::path& path);

/// Whether `path` is `folder` or lies below it, by name alone.
bool is_within(const fs::path& path, const fs::path& folder);

/// The names in a folder, sorted; none if it cannot be read.
Strings list(const fs::path& folder);

/// The regular files below a folder, sorted, without following links to folders.
std::vector<fs::path> files_below(const fs::path& folder);

/// Absolute, with links resolved as far as the path exists.
fs::path real_path(const fs::path& path);

/// Absolute and tidy, with links left as they are.
fs::path absolute_path(const fs::path& path);

/// A text that changes when the file or folder does; empty if there is none.
std::string change_stamp(const fs::path& path);

std::uint64_t size_of(const fs::path& file);
std::uint64_t free_space(const fs::path& folder);

void make_folders(const fs::path& folder);

/// Creates a symbolic link, in place of any file or link of that name.
void make_link(const fs::path& target, const fs::path& link);

/// A hard link, or a copy where the file system has none.
void share_file(const fs::path& from, const fs::path& to);

void move(const fs::path& from, const fs::path& to);
void remove_tree(const fs::path& path);

/// Waits until everything written to the folder's file system is on disk.
void flush_file_system(const fs::path& folder);

/// A private name that is removed, with whatever it holds, unless it is committed.
class Scratch {
public:
    /// A name that nothing has yet.
    static Scratch name_in(const fs::path& parent);

    /// An empty folder.
    static Scratch folder_in(const fs::path& parent);

    Scratch(Scratch&& other) noexcept : path_(std::exchange(other.path_, {})) {}
    Scratch& operator=(Scratch&&) = delete;
    ~Scratch();

    const fs::path& path() const { return path_; }

    /// Puts the folder at `destination`, in place of what is there. Where the file system cannot
    /// swap two names, the old folder waits at `aside(destination)` between the two renames.
    void commit(const fs::path& destination);

    static fs::path aside(const fs::path& destination);

private:
    explicit Scratch(fs::path path) : path_(std::move(path)) {}

    fs::path path_;
};

} // namespace cudaenv::os
