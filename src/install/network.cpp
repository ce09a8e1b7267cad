#include "install/network.hpp"

#include "base/embedded.hpp"
#include "base/ranges.hpp"
#include "os/folders.hpp"

#include <curl/curl.h>

#include <thread>

namespace cudaenv {
namespace {

using namespace std::chrono_literals;

constexpr int most_idle_attempts = 5;
constexpr int most_attempts = 200;

/// Addresses are shown without any user name and password.
std::string without_credentials(const std::string& url) {
    const auto authority = before(after(url, "://"), "/");
    return contains(authority, "@") ? replace_all(url, format("{}@", before(authority, "@")), "")
                                    : url;
}

std::string certificate_file(const Settings& settings, const Environment& environment) {
    for (const auto* variable : {"CURL_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"})
        if (auto file = environment.value(variable); !file.empty() && !settings.ca_bundle)
            return file;
    // A libcurl that came with a package of ours does not know this distribution's place.
    const std::array<fs::path, 3> usual{"/etc/ssl/certs/ca-certificates.crt",
                                        "/etc/pki/tls/certs/ca-bundle.crt",
                                        "/etc/ssl/ca-bundle.pem"};
    const auto* found = first_where(usual, os::is_file);
    return settings.ca_bundle.value_or(found != nullptr ? *found : "");
}

} // namespace

/// One request.
class Network::Transfer {
public:
    Transfer(const Network& network, const std::string& url)
        : network_(network), address_(network.locate(url)) {
        if (network.settings_.offline && !address_.starts_with("file:"))
            throw Unreachable(Error("{} is needed, but cudaenv is offline (set by {})", shown(),
                                    *network.settings_.offline));
        const long patience = network.settings_.stall_limit.count();
        set(CURLOPT_URL,
            (address_.starts_with("file:") ? replace_all(address_, " ", "%20") : address_).c_str());
        set(CURLOPT_USERAGENT, format("cudaenv/{}", program_version()).c_str());
        set(CURLOPT_ERRORBUFFER, reason_.data());
        set(CURLOPT_FOLLOWLOCATION, 1L);
        set(CURLOPT_MAXREDIRS, 10L);
        set(CURLOPT_FAILONERROR, 1L);
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_BUFFERSIZE, 256L << 10);
        set(CURLOPT_CONNECTTIMEOUT, std::min(patience, 15L));
        set(CURLOPT_LOW_SPEED_LIMIT, 1L);
        set(CURLOPT_LOW_SPEED_TIME, patience);
        if (!network.ca_file_.empty())
            set(CURLOPT_CAINFO, network.ca_file_.c_str());
        if (!network.ca_folder_.empty())
            set(CURLOPT_CAPATH, network.ca_folder_.c_str());
    }

    void head() {
        set(CURLOPT_NOBODY, 1L);
        code_ = curl_easy_perform(handle_.get());
    }

    /// Advances `offset` by what it passes to the sink.
    void get(std::uint64_t& offset, const Sink& sink) {
        std::optional<std::uint64_t> to_skip;
        receive_ = [&](std::string_view bytes) {
            if (!to_skip) // a server that ignores ranges starts again from the top
                to_skip = status() == 200 ? offset : 0;
            const auto skipped = std::min<std::uint64_t>(*to_skip, bytes.size());
            *to_skip -= skipped;
            sink(bytes.substr(skipped));
            offset += bytes.size() - skipped;
        };
        if (offset > 0)
            set(CURLOPT_RANGE, format("{}-", offset).c_str());
        set(CURLOPT_WRITEFUNCTION, &Transfer::on_data);
        set(CURLOPT_WRITEDATA, this);
        code_ = curl_easy_perform(handle_.get());
        if (sink_failure_)
            std::rethrow_exception(sink_failure_);
    }

    bool succeeded() const {
        return code_ == CURLE_OK || status() == 416 || code_ == CURLE_BAD_DOWNLOAD_RESUME;
    }
    bool never_connected() const { return code_ != CURLE_OK && status() == 0; }
    bool is_missing() const {
        return status() == 404 || status() == 410 || code_ == CURLE_FILE_COULDNT_READ_FILE;
    }

    bool may_pass() const {
        if (code_ == CURLE_HTTP_RETURNED_ERROR)
            return status() == 408 || status() == 429 || status() >= 500;
        return has(std::array{CURLE_OK, CURLE_COULDNT_CONNECT, CURLE_PARTIAL_FILE,
                              CURLE_OPERATION_TIMEDOUT, CURLE_GOT_NOTHING, CURLE_SEND_ERROR,
                              CURLE_RECV_ERROR, CURLE_HTTP2, CURLE_HTTP2_STREAM,
                              CURLE_SSL_CONNECT_ERROR},
                   code_);
    }

    std::uint64_t length() const {
        return static_cast<std::uint64_t>(
            std::max<curl_off_t>(0, info<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T)));
    }
    std::chrono::seconds retry_after() const {
        return std::chrono::seconds(
            std::min<curl_off_t>(info<curl_off_t>(CURLINFO_RETRY_AFTER), 60));
    }

    [[noreturn]] void fail() const {
        const auto& mirror = network_.settings_.mirror;
        const auto origin = mirror ? format(" (mirror set by {})", mirror->origin) : "";
        if (is_missing())
            throw NotFound("{} is not there{}{}", shown(),
                           status() != 0 ? format(": HTTP {}", status()) : "", origin);
        const std::string reason = reason_[0] != '\0' ? reason_.data() : curl_easy_strerror(code_);
        Error error("cannot fetch {}{}: {}", shown(), origin,
                    code_ == CURLE_OK ? "it ends before its stated size" : reason);
        if (never_connected())
            throw Unreachable(std::move(error).with_hint(
                "check the network, proxy and certificate settings, or use `--source conda`"));
        throw std::move(error).with_hint("run the command again; it resumes where it stopped");
    }

private:
    template <class Value>
    void set(CURLoption option, Value value) {
        curl_easy_setopt(handle_.get(), option, value);
    }

    template <class Value>
    Value info(CURLINFO what) const {
        Value value{};
        curl_easy_getinfo(handle_.get(), what, &value);
        return value;
    }

    long status() const { return info<long>(CURLINFO_RESPONSE_CODE); }
    std::string shown() const { return without_credentials(address_); }

    static std::size_t on_data(char* data, std::size_t /*one*/, std::size_t count, void* self) {
        auto& transfer = *static_cast<Transfer*>(self);
        try {
            transfer.receive_({data, count});
            return count;
        } catch (...) {
            transfer.sink_failure_ = std::current_exception();
            return 0;
        }
    }

    const Network& network_;
    std::string address_;
    std::array<char, CURL_ERROR_SIZE> reason_{};
    std::unique_ptr<CURL, void (*)(CURL*)> handle_{curl_easy_init(), curl_easy_cleanup};
    CURLcode code_ = CURLE_OK;
    Sink receive_;
    std::exception_ptr sink_failure_;
};

Network::Network(const Settings& settings, const Environment& environment)
    : settings_(settings), ca_file_(certificate_file(settings, environment)),
      ca_folder_(environment.value("SSL_CERT_DIR")) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

std::string path_of_url(std::string_view url) {
    return std::string(after(after(url, "://"), "/"));
}

std::string Network::locate(const std::string& url) const {
    if (!settings_.mirror || !before(after(url, "://"), "/").ends_with(".nvidia.com"))
        return url;
    std::string base = settings_.mirror->value;
    if (base.starts_with('/'))
        base.insert(0, "file://");
    if (!starts_with_any(base, {"http://", "https://", "file://"}))
        throw Error("the mirror \"{}\" (set by {}) must begin with http://, https:// or file://",
                    printable(base), settings_.mirror->origin);
    const bool is_local_index = base.starts_with("file:") && url.ends_with('/');
    return format("{}{}{}{}", base, base.ends_with('/') ? "" : "/", path_of_url(url),
                  is_local_index ? "index.html" : "");
}

void Network::fetch(const std::string& url, std::uint64_t offset, std::uint64_t size,
                    const Sink& sink, const std::stop_token& stop) const {
    const Sink until_stopped = [&](std::string_view bytes) {
        if (stop.stop_requested())
            throw Error("the download was stopped");
        sink(bytes);
    };
    for (int attempt = 1, idle = 0; size == 0 || offset < size; ++attempt) {
        const auto reached = offset;
        Transfer transfer(*this, url);
        transfer.get(offset, until_stopped);
        if (transfer.succeeded() && offset >= size)
            return;
        idle = offset > reached ? 0 : idle + 1;
        const int patience = transfer.never_connected() && offset == 0 ? 2 : most_idle_attempts;
        if (!transfer.may_pass() || idle >= patience || attempt >= most_attempts ||
            stop.stop_requested())
            transfer.fail();
        std::this_thread::sleep_for(
            std::max<std::chrono::milliseconds>(transfer.retry_after(), 125ms * ((1 << idle) - 1)));
    }
}

std::string Network::fetch_text(const std::string& url, std::uint64_t limit) const {
    std::string text;
    fetch(url, 0, 0, [&](std::string_view bytes) {
        if (text.append(bytes).size() > limit)
            throw Error("{} is larger than the limit of {} MiB", without_credentials(locate(url)),
                        limit >> 20);
    });
    return text;
}

std::uint64_t Network::size_of(const std::string& url) const {
    Transfer transfer(*this, url);
    transfer.head();
    if (transfer.never_connected() || transfer.is_missing())
        transfer.fail();
    return transfer.succeeded() ? transfer.length() : 0;
}

} // namespace cudaenv
