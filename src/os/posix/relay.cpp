#include "os/posix/relay.hpp"

#include <array>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "base/ranges.hpp"
#include "os/posix/child.hpp"

namespace cudaenv::os {
namespace {

bool lead_to_one_place(int a, int b) {
    struct stat first {};
    struct stat second {};
    return ::fstat(a, &first) == 0 && ::fstat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/// A stream that takes no more does not stop the job.
void write_all(int stream, std::string_view bytes) {
    while (!bytes.empty()) {
        const auto count = ::write(stream, bytes.data(), bytes.size());
        if (pollfd room{stream, POLLOUT, 0}; count < 0 && (errno == EAGAIN || errno == EINTR))
            ::poll(&room, 1, -1);
        else if (count < 0)
            return;
        else
            bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

} // namespace

Relay::Channel Relay::channel_for(int stream) {
    termios modes{};
    File terminal(::tcgetattr(stream, &modes) == 0 ? ::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)
                                                   : -1,
                  "a terminal");
    if (const int ours = terminal.descriptor();
        ours >= 0 && ::grantpt(ours) == 0 && ::unlockpt(ours) == 0) {
        File theirs(::open(::ptsname(ours), O_RDWR | O_NOCTTY | O_CLOEXEC), "a terminal");
        modes.c_oflag &= ~static_cast<tcflag_t>(OPOST); // our own terminal sees to line ends
        winsize size{};
        ::ioctl(stream, TIOCGWINSZ, &size);
        ::ioctl(ours, TIOCSWINSZ, &size);
        if (::tcsetattr(theirs.descriptor(), TCSANOW, &modes) == 0)
            return {stream, std::move(terminal), std::move(theirs)};
    }
    Pipe pipe = Pipe::make();
    return {stream, std::move(pipe.read_end), std::move(pipe.write_end)};
}

Relay::Relay(std::function<void(std::string_view)> watch)
    : watch_(std::move(watch)), job_has_ended_(::eventfd(0, EFD_CLOEXEC), "an event") {
    if (job_has_ended_.descriptor() < 0)
        throw failure("create", job_has_ended_.path());
    channels_.push_back(channel_for(STDOUT_FILENO));
    if (!lead_to_one_place(STDOUT_FILENO, STDERR_FILENO))
        channels_.push_back(channel_for(STDERR_FILENO));
}

Relay::~Relay() {
    ::eventfd_write(job_has_ended_.descriptor(), 1);
    if (thread_.joinable())
        thread_.join();
}

void Relay::connect_job() const {
    ::dup2(channels_.front().theirs.value().descriptor(), STDOUT_FILENO);
    ::dup2(channels_.back().theirs.value().descriptor(), STDERR_FILENO);
}

void Relay::start() {
    for (auto& channel : channels_)
        channel.theirs.reset();
    thread_ = std::thread([this] { pass_on(); });
}

void Relay::pass_on() const {
    // A channel holds no more than this when the job ends; the rest would be another process's.
    constexpr int most_blocks_left = 32;
    auto watched = map(channels_, [](const Channel& channel) {
        return pollfd{channel.ours.descriptor(), POLLIN, 0};
    });
    watched.push_back({job_has_ended_.descriptor(), POLLIN, 0});

    std::array<char, 65536> block{};
    for (int blocks_left = most_blocks_left; blocks_left > 0;) {
        if (::poll(watched.data(), watched.size(), -1) < 0)
            continue;
        bool was_quiet = true;
        for (std::size_t i = 0; i < channels_.size(); ++i) {
            if (watched[i].revents == 0)
                continue;
            was_quiet = false;
            const auto count = ::read(watched[i].fd, block.data(), block.size());
            if (count <= 0) {
                watched[i].fd = -1;
                continue;
            }
            const std::string_view bytes(block.data(), static_cast<std::size_t>(count));
            write_all(channels_[i].stream, bytes);
            watch_(bytes);
        }
        if (watched.back().revents != 0)
            blocks_left = was_quiet ? 0 : blocks_left - 1;
    }
}

} // namespace cudaenv::os
