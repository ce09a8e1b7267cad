#include "pin/writer.hpp"

#include "base/toml.hpp"
#include "os/file.hpp"
#include "os/folders.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view shell_history = "CUDAENV_PREVIOUS";
constexpr std::string_view no_pin = "none";

void rewrite(const fs::path& file, const Pin& pin) {
    // A stranger's repository could link its pin to a file of ours; follow only links to pins.
    if (os::is_link(file) && os::real_path(file).filename() != file.filename())
        read_pin(file);
    const auto old = os::is_present(file) ? os::read_file(file, pin_size_limit) : "";
    const bool is_full = file.extension() == ".toml";
    const auto text = is_full ? edit_full_pin(old, pin) : edit_short_pin(old, pin);
    if (is_full && parse_full_pin(text, file.native()) != pin)
        throw Error("{} is written in a way that cudaenv cannot edit", file)
            .with_hint("edit it by hand");
    if (text != old)
        os::write_file(file, text);
}

} // namespace

std::optional<Pin> PinWriter::current() const {
    try {
        return site_.holds_pin(environment_) ? std::optional(site_.read(environment_))
                                             : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

fs::path PinWriter::history_file() const {
    return store_.settings().root / "previous" /
           fingerprint(os::real_path(site_.file.parent_path()).native());
}

std::optional<Pin> PinWriter::previous() const {
    const auto text = site_.scope == Scope::shell
                          ? replace_all(environment_.value(shell_history), ";", "\n")
                          : os::read_start(history_file(), 4096);
    if (text.empty())
        throw Error("there is no earlier {} pin to go back to", site_.scope);
    return text == no_pin ? std::nullopt : std::optional(parse_full_pin(text, "the earlier pin"));
}

void PinWriter::remember(const std::optional<Pin>& pin) {
    const auto text = pin ? edit_full_pin("", *pin) : std::string(no_pin);
    if (site_.scope == Scope::shell)
        return environment_.set(shell_history, replace_all(text, "\n", ";"));
    try {
        store_.prepare();
        os::write_file(history_file(), text);
    } catch (const Error&) { // a read-only root must not keep anyone from pinning
    }
}

void PinWriter::write_files(const std::optional<Pin>& pin) {
    const fs::path folder = site_.file.parent_path();
    const bool in_folder = site_.scope == Scope::directory;
    const fs::path short_file = folder / short_pin_name;
    if (!pin) {
        for (const auto& file : {site_.file, in_folder ? short_file : site_.file})
            if (!os::is_folder(file))
                os::remove_tree(file);
        return;
    }
    if (in_folder && (pin->library_path || pin->versions.size() > (pin->is_system() ? 0U : 1U)))
        site_.file = folder / full_pin_name;
    rewrite(site_.file, *pin);
    if (in_folder && site_.file != short_file && os::is_file(short_file))
        rewrite(short_file, *pin); // other tools read it
}

PinSite PinWriter::write(const std::optional<Pin>& pin) {
    const auto old = current();
    if (site_.scope == Scope::shell)
        set_shell_pin(environment_, pin);
    else
        write_files(pin);
    if (old != pin)
        remember(old);
    return site_;
}

} // namespace cudaenv
