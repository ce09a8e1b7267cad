#include "activation/conda.hpp"
#include "activation/record.hpp"
#include "base/json.hpp"
#include "cli/needs.hpp"
#include "cli/provision.hpp"
#include "doctor/gather.hpp"
#include "doctor/render.hpp"
#include "doctor/trial.hpp"
#include "os/folders.hpp"
#include "os/terminal.hpp"
#include "pin/writer.hpp"

namespace cudaenv {
namespace {

class Use final : public Command {
public:
    explicit Use(std::optional<Scope> scope) : preset_(scope) {}

private:
    void declare(Parser& parser) override {
        parser.optional("VERSION", version_,
                        "Such as 12.4; `system` for no switch; `-` for the pin before");
        if (!preset_) {
            parser.flag("--global", global_, "Pin for wherever no other pin applies");
            parser.flag("--shell", shell_, "Pin for this shell only");
            parser.option_or_flag("--conda", "NAME|PREFIX", conda_,
                                  "Pin to a conda environment; the active one if none is named");
        }
        parser.flag("--unset", unset_, "Remove the pin");
        parser.option("--for", "FILE|python", subject_,
                      "Choose what a program, or the Python framework, was built for");
        libraries_.declare(parser);
        parser.option("--gcc", "auto|N", gcc_,
                      "Give nvcc this gcc, or any that it accepts; fetched if need be");
        library_path_.declare(parser);
        sources_.declare(parser);
        machine_.declare(parser);
        parser.flag("--no-smoke", no_smoke_, "Do not compile and run the test kernel");
        parser.flag("-y,--yes", yes_, "Install what is missing without asking");
        parser.flag("--json", json_, "Report as JSON");
    }

    int run(const Session& session) override {
        const bool edits = version_ || subject_ || libraries_.any() || gcc_ || library_path_.any();
        if (unset_ && edits)
            throw UsageError("--unset takes no version");
        if (version_ && subject_)
            throw UsageError("give a version or --for, not both");
        Environment environment = session.environment();
        const PinSite site = choose_site(session);
        if (!edits && !unset_)
            return show(site, session);
        if (site.scope == Scope::shell && !session.can_change_shell())
            throw Error("only the shell hook can change this shell")
                .with_hint("run `cudaenv init --install`, or set CUDAENV_VERSION yourself");

        PinWriter writer(site, session.store(), environment);
        const auto pin = unset_ ? std::nullopt : wanted_pin(writer, session);
        const auto selection =
            pin && !pin->is_system() ? std::optional(obtain({*pin, site}, session)) : std::nullopt;
        auto facts = selection && (!no_smoke_ || machine_.is_stated())
                         ? std::optional(machine_.gather(session))
                         : std::nullopt;
        const PinSite written = writer.write(pin);
        if (site.scope == Scope::shell)
            session.change_shell(environment);
        if (site.scope == Scope::conda)
            (pin ? add_conda_hooks : remove_conda_hooks)(site.file.parent_path().parent_path(),
                                                         session.store());

        os::notice(pin ? format("pinned {} in {}",
                                selection ? "CUDA " + pin->cuda_text() : "system",
                                written.describe())
                       : format("there is no {} pin now", site.scope));
        if (pin)
            say_where_it_holds(written, environment, session);
        if (facts)
            return prove(*facts, *selection, written, session);
        if (json_)
            session.print_json({{"verdict", Verdict::unverified}, {"findings", Json::array()}});
        return exit_done;
    }

    PinSite choose_site(const Session& session) const {
        if ((global_ ? 1 : 0) + (shell_ ? 1 : 0) + (conda_ ? 1 : 0) > 1)
            throw UsageError("choose one of --global, --shell and --conda");
        if (global_ || preset_ == Scope::global)
            return PinSite::global(session.store().settings().root);
        if (shell_ || preset_ == Scope::shell)
            return {};
        if (conda_)
            return PinSite::in_conda(
                find_conda_environment(*conda_, session.store(), session.environment()));
        if (session.folder().empty())
            throw Error("the working folder no longer exists");
        return PinSite::in_folder(session.folder());
    }

    int show(PinSite site, const Session& session) const {
        if (!preset_)
            throw UsageError("name a version, such as `cudaenv use 12.4`");
        for (const auto& found :
             find_pins(session.environment(), session.folder(), session.store().settings().root))
            if (found.scope == site.scope)
                site = found;
        if (!site.holds_pin(session.environment()) && site.scope != Scope::global)
            throw Error("there is no {} pin", site.scope);
        session.print(
            (site.holds_pin(session.environment()) ? site.read(session.environment()) : Pin{})
                .cuda_text() +
            '\n');
        return exit_done;
    }

    std::optional<Pin> wanted_pin(const PinWriter& writer, const Session& session) const {
        if (version_ == "-")
            return writer.previous();
        Pin pin = writer.current().value_or(Pin{});
        if (subject_)
            for (const auto& [product, version] :
                 needs_of(*subject_, machine_, session).pin.versions)
                pin.versions.insert_or_assign(product, version);
        if (version_)
            set_from_argument(pin, Product::cuda, *version_);
        else if (pin.is_system())
            throw UsageError("nothing is pinned there yet, so name a CUDA version too");
        libraries_.apply_to(pin);
        library_path_.apply_to(pin);
        if (gcc_)
            set_from_argument(pin, Product::gcc, *gcc_);
        return pin;
    }

    /// Selects the choice, after installing what it lacks if the person agrees.
    Selection obtain(const Choice& unlocked, const Session& session) const {
        const Choice choice = apply_lock(unlocked, session.store()).choice;
        const auto attempt = [&] {
            return select(choice, session.store(), without_switch(session.environment()));
        };
        const Consent consent = consent_from(yes_);
        const Wish wish = sources_.wish();
        try {
            attempt();
        } catch (const NotInstalled& missing) {
            if (consent == Consent::refused)
                throw Error("{}", before(missing.what(), " (set by"))
                    .with_hint("{}, or add --yes", missing.hint());
            install_missing(choice.pin, wish, agreeing_lock(choice, session), consent, session);
        }
        try {
            if (!choice.pin.get(Product::gcc))
                provide_compiler(attempt().toolkit, gcc_ ? Consent::given : consent, session);
        } catch (
            const Error& error) { // the toolkit is still of use, and the test says what it lacks
            os::notice(error.describe());
        }
        return attempt();
    }

    static void say_where_it_holds(const PinSite& site, const Environment& environment,
                                   const Session& session) {
        const auto sites =
            find_pins(environment, session.folder(), session.store().settings().root);
        const bool applies_here = std::ranges::any_of(
            sites, [&](const PinSite& s) { return s == site || os::same_file(s.file, site.file); });
        if (!applies_here)
            os::notice("it takes effect when that environment is activated");
        else if (sites.front().scope != site.scope)
            os::notice(
                format("here it is hidden by the stronger pin in {}", sites.front().describe()));
        else if (!session.is_hooked())
            os::notice("this shell was not switched, as it has no hook: run `cudaenv init "
                       "--install`, or use `cudaenv exec`");
        if (site.scope == Scope::directory &&
            os::same_file(session.folder(), environment.value("HOME")))
            os::notice("a pin in your home folder hides every conda pin; you may want `cudaenv use "
                       "--global`");
    }

    int prove(Facts& facts, const Selection& selection, const PinSite& site,
              const Session& session) const {
        const auto switched = with_switch(session.environment(), selection);
        facts.pin =
            PinFacts{.origin = site.describe(), .use_flags = site.use_flags(), .is_applied = true};
        facts.toolkit = gather_toolkit(selection, session.store(), switched);
        facts.trial = run_trial(facts, selection, session.store(), switched, Depth::kernel);
        const auto findings = diagnose(facts, session.registry());
        if (json_)
            session.print_json(report_json(facts, findings));
        else
            session.print(render_report(facts, findings));
        if (verdict_of(facts, findings) != Verdict::broken)
            return exit_done;
        os::notice(format("the pin stays; `cudaenv use -{}` goes back", site.use_flags()));
        return exit_failed;
    }

    std::optional<Scope> preset_;
    Parser::Text version_;
    Parser::Text conda_;
    Parser::Text subject_;
    Parser::Text gcc_;
    LibraryOptions libraries_;
    LibraryPathOption library_path_;
    SourceOptions sources_;
    MachineOptions machine_;
    bool global_ = false;
    bool shell_ = false;
    bool unset_ = false;
    bool no_smoke_ = false;
    bool yes_ = false;
    bool json_ = false;
};

} // namespace

CommandPtr make_use(std::optional<Scope> scope) {
    return std::make_unique<Use>(scope);
}

} // namespace cudaenv
