#include "cli/command.hpp"
#include "os/folders.hpp"
#include "os/lock.hpp"

namespace cudaenv {
namespace {

class Clean final : public Command {
    void declare(Parser& /*parser*/) override {}

    int run(const Session& session) override {
        const Store& store = session.store();
        std::uint64_t freed = 0;
        if (os::is_folder(store.settings().root)) {
            store.prepare();
            const os::Lock lock(store.lock_file());
            for (const auto& folder : {store.cache(), store.staging()})
                for (const auto& file : os::files_below(folder))
                    freed += os::size_of(file);
            store.recover();
            os::remove_tree(store.cache());
            for (const auto& name : os::list(store.views()))
                if (name.starts_with('.')) // never finished; build folders may name the others
                    os::remove_tree(store.views() / name);
        }
        session.print(format("freed {}\n", human_size(freed)));
        return exit_done;
    }
};

} // namespace

CommandPtr make_clean() {
    return std::make_unique<Clean>();
}

} // namespace cudaenv
