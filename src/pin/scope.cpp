#include "pin/scope.hpp"

#include "os/folders.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view library_path_variable = "CUDAENV_LIBRARY_PATH";

std::string_view variable_of(Product product) {
    return std::array{"CUDAENV_VERSION", "CUDAENV_CUDNN", "CUDAENV_NCCL", "CUDAENV_GCC"}.at(
        static_cast<std::size_t>(product));
}

} // namespace

PinSite PinSite::in_folder(const fs::path& folder) {
    const fs::path full = folder / full_pin_name;
    return {Scope::directory, os::is_present(full) ? full : folder / short_pin_name};
}

PinSite PinSite::in_conda(const fs::path& prefix) {
    return {Scope::conda, prefix / "etc" / full_pin_name};
}

PinSite PinSite::global(const fs::path& root) {
    return {Scope::global, root / "global.toml"};
}

bool PinSite::holds_pin(const Environment& environment) const {
    return scope == Scope::shell ? !environment.value(variable_of(Product::cuda)).empty()
                                 : os::is_present(file);
}

Pin PinSite::read(const Environment& environment) const {
    if (scope != Scope::shell)
        return read_pin(file);
    Pin pin;
    for (const auto product : all_products)
        if (const auto text = environment.value(variable_of(product)); !text.empty())
            set_request(pin, product, text, variable_of(product));
    if (const auto text = environment.value(library_path_variable); !text.empty())
        pin.library_path = parse_choice<LibraryPath>(text, library_path_variable);
    return pin;
}

std::string PinSite::describe() const {
    return scope == Scope::shell ? std::string(variable_of(Product::cuda)) : file.native();
}

std::string PinSite::use_flags() const {
    if (scope == Scope::conda)
        return " --conda " + shell_word(file.parent_path().parent_path().native());
    return scope == Scope::directory ? "" : format(" --{}", scope);
}

std::vector<PinSite> find_pins(const Environment& environment, const fs::path& folder,
                               const fs::path& root) {
    std::vector<PinSite> sites;
    const auto consider = [&](PinSite site) {
        const bool found = site.holds_pin(environment);
        if (found)
            sites.push_back(std::move(site));
        return found;
    };
    consider({});
    for (fs::path here = folder;
         !here.empty() && !consider(PinSite::in_folder(here)) && here.has_relative_path();)
        here = here.parent_path();
    if (const auto prefix = environment.value("CONDA_PREFIX"); !prefix.empty())
        consider(PinSite::in_conda(prefix));
    consider(PinSite::global(root));
    return sites;
}

void set_shell_pin(Environment& environment, const std::optional<Pin>& pin) {
    for (const auto product : all_products) {
        const auto version = pin ? pin->get(product) : std::nullopt;
        environment.set(variable_of(product),
                        version ? std::optional(version->str()) : std::nullopt);
    }
    if (pin)
        environment.set(variable_of(Product::cuda), pin->cuda_text());
    environment.set(library_path_variable,
                    pin && pin->library_path
                        ? std::optional<std::string>(name_of(*pin->library_path))
                        : std::nullopt);
}

} // namespace cudaenv
