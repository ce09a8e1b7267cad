#include "cli/command.hpp"

namespace cudaenv {
namespace {

class Link final : public Command {
    void declare(Parser& parser) override {
        parser.required("PATH", path_, "The toolkit's folder, or its nvcc");
    }

    int run(const Session& session) override {
        const auto toolkit = session.store().link(path_);
        session.print(format("linked {} in {}\n", toolkit.describe(), toolkit.home));
        return exit_done;
    }

    std::string path_;
};

} // namespace

CommandPtr make_link() {
    return std::make_unique<Link>();
}

} // namespace cudaenv
