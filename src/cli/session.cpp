#include "cli/session.hpp"

#include "activation/record.hpp"
#include "base/json.hpp"
#include "os/terminal.hpp"

namespace cudaenv {

Session::Session()
    : environment_(Environment::current()), folder_(os::working_folder(environment_)),
      evaluating_shell_(from_name<Shell>(after(environment_.value(hook_variable), "eval:"))) {}

const Store& Session::store() const {
    return store_ ? *store_ : store_.emplace(environment_);
}

Environment Session::outer_environment() const {
    Environment outer = environment_;
    outer.set(hook_variable, std::nullopt);
    return outer;
}

void Session::change_shell(const Environment& changed) const {
    os::write(os::Stream::output,
              render(evaluating_shell_.value(), difference(environment_, changed)));
}

void Session::print(std::string_view text) const {
    if (evaluating_shell_)
        os::write(os::Stream::output, format("printf %s {};\n", quote(*evaluating_shell_, text)));
    else
        os::write(os::Stream::output, text);
}

void Session::print_json(const Json& json) const {
    print(dump(json) + '\n');
}

std::optional<PinSite> Session::pin_site() const {
    const auto sites = find_pins(environment_, folder_, store().settings().root);
    return sites.empty() ? std::nullopt : std::optional(sites.front());
}

Choice Session::choice(const std::optional<std::string>& version) const {
    if (version) {
        Choice given;
        set_from_argument(given.pin, Product::cuda, *version);
        return given;
    }
    const auto site = pin_site();
    if (!site)
        return {};
    auto [locked, notice] = apply_lock({site->read(environment_), site}, store());
    if (notice)
        os::notice(*notice);
    return locked;
}

Selection Session::selection(const std::optional<std::string>& version) const {
    const Choice chosen = choice(version);
    if (chosen.pin.is_system())
        throw Error("no toolkit is pinned here{}", chosen.set_by())
            .with_hint("run `cudaenv use VERSION`");
    return select(chosen, store(), without_switch(environment_));
}

void set_from_argument(Pin& pin, Product product, std::string_view text) {
    try {
        set_request(pin, product, text, "the command line");
    } catch (const Error& error) {
        throw UsageError("{}", error.what());
    }
}

} // namespace cudaenv
