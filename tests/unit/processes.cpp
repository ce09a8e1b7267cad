#include "os/process.hpp"
#include "support.hpp"

#include <doctest/doctest.h>

namespace cudaenv {
namespace {

using namespace std::chrono_literals;

/// The system's own shell, in a folder whose file `answer` holds one whole answer.
os::Conversation conversation_with(const Sandbox& box, const char* sh, const char* cmd,
                                   std::chrono::seconds time_limit = 60s) {
    box.write("answer", std::string("yes") + os::Conversation::end_of_answer);
    const Strings shell = this_target.is_windows()
                              ? Strings{"cmd", "/c", box.write("script.cmd", cmd).text()}
                              : Strings{"sh", "-c", sh};
    return os::Conversation({shell, Environment::current(), time_limit, box.folder()});
}

TEST_CASE("a child answers each line, until it ends and says how") {
    const Sandbox box;
    auto child = conversation_with(
        box, "read x; cat answer; read x; cat answer; read x; echo $x >&2; exit 3",
        "@set /p x=\r\n@type answer\r\n@set /p x=\r\n@type answer\r\n"
        "@set /p x=\r\n@echo %x% >&2\r\n@exit 3\r\n");
    for (const auto* line : {"one", "two"}) {
        const auto answer = child.ask(line);
        REQUIRE(answer.succeeded());
        CHECK(answer.output == "yes");
    }
    const auto end = child.ask("three");
    CHECK(end.describe() == "exited with code 3");
    CHECK(trim(end.errors) == "three");
}

TEST_CASE("a child that gives no answer in time is ended") {
    const Sandbox box;
    auto child = conversation_with(box, "read x; read x", "@set /p x=\r\n@set /p x=\r\n", 1s);
    CHECK(child.ask("one").end == os::Outcome::End::timed_out);
}

} // namespace
} // namespace cudaenv
