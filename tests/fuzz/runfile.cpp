#include "fuzz.hpp"
#include "install/makeself.hpp"

void cudaenv::read_input(std::string_view bytes) {
    static const Registry registry;
    Tree tree(fs::temp_directory_path());
    const auto place = [](const fs::path& path) {
        return place_from_runfile(path, {"cuda_cudart"}, registry);
    };
    unpack_runfile(stream_of(bytes), place, tree,
                   bytes.size() % 2 == 0 ? OwnChecksum::check : OwnChecksum::skip);
}
