#include "base/ranges.hpp"
#include "dice.hpp"
#include "project/first_start.hpp"
#include "registry/forwarders.hpp"
#include "support.hpp"

#include <doctest/doctest.h>

namespace cudaenv {
namespace {

constexpr std::string_view small_table = "# a comment\n"
                                         "release\t9.2\t9.2\tsomewhere\n"
                                         "release\t10.1\t10.1\tsomewhere\n"
                                         "release\t11.8\t11.8\tsomewhere\n"
                                         "release\t13.0\t13.0\tsomewhere\n"
                                         "enum\tgrown\t9.2-11.8\tA=0 OLD=1 X_COUNT=2\n"
                                         "enum\tgrown\t13.0\tA=0 NEW=2 X_COUNT=3\n"
                                         "enum\tmoved\t9.2\tA=0\n"
                                         "enum\tmoved\t10.1-13.0\tA=1\n"
                                         "enum\treused\t9.2-11.8\tOLD=1\n"
                                         "enum\treused\t13.0\tNEW=1\n"
                                         "struct\tholder\t9.2-13.0\tint;holder*;moved[2]\n"
                                         "function\tsame\t9.2-13.0\tint(grown,float*)\n"
                                         "function\tretyped\t9.2-10.1\tint(int)\n"
                                         "function\tretyped\t11.8-13.0\tint(long)\n"
                                         "function\tnested\t9.2-13.0\tint(holder*)\n"
                                         "function\tmisread\t9.2-13.0\tint(reused)\n"
                                         "function\tgone\t9.2-11.8\tint()\n"
                                         "function\tlate\t13.0\tint()\n"
                                         "export\tlate\t9.2\t-\n";

Strings forwarded_for(const char* series) {
    const BridgedLibrary library{.stem = "libcublas"};
    Forwarder forwarder = forwarders_for(version(series), shipped_registry()).at(0);
    REQUIRE(forwarder.library->stem == library.stem);
    forwarder.library = &library;
    Strings names;
    for (const auto& [name, function] :
         treatments_of(forwarder, Signatures(small_table), shipped_registry()))
        if (function.treatment == Treatment::forwarded)
            names.push_back(name);
    return names;
}

Treatment treatment_in(const char* series, const char* soname, const char* function) {
    const auto forwarders = forwarders_for(version(series), shipped_registry());
    return treatments_of(*first_with(forwarders, soname, &Forwarder::soname), shipped_registry())
        .at(function)
        .treatment;
}

} // namespace

TEST_CASE("a function is forwarded only if its types and their values are proved the same") {
    CHECK(forwarded_for("9.2") == Strings{"same"});
    CHECK(forwarded_for("10.1") == Strings{"nested", "same"});
    CHECK(forwarded_for("11.8") == Strings{"nested", "retyped", "same"});
}

TEST_CASE("a release without headers is judged by its soname, or else by both neighbours") {
    CHECK(forwarded_for("10.2") == forwarded_for("10.1"));
    CHECK(forwarded_for("11.0") == forwarded_for("11.8"));
    CHECK(forwarded_for("10.0") == forwarded_for("9.2"));
}

TEST_CASE("the shipped tables find the changes that are known") {
    using enum Treatment;
    CHECK(treatment_in("10.2", "libcublas.so.10", "cublasGemmEx") == adapted);
    CHECK(treatment_in("11.0", "libcublas.so.11", "cublasGemmEx") == forwarded);
    CHECK(treatment_in("10.2", "libcublasLt.so.10", "cublasLtMatmul") == refused);
    CHECK(treatment_in("11.2", "libcublasLt.so.11", "cublasLtMatmul") == forwarded);
    CHECK(treatment_in("7.5", "libcublas.so.7.5", "cublasXtSgemm") == refused);
    CHECK(treatment_in("10.2", "libcudnn.so.7", "cudnnPoolingForward") == translated);
    CHECK(treatment_in("10.2", "libcudnn.so.7", "cudnnQueryRuntimeError") == refused);
    CHECK(treatment_in("11.2", "libcudnn.so.8", "cudnnRNNForwardTraining") == refused);
}

TEST_CASE("a prototype keeps a pointer to a function whole") {
    const auto prototype = Prototype::parse("int(void(*)(int,char*),long)");
    CHECK(prototype.result == "int");
    CHECK(prototype.parameters == Strings{"void(*)(int,char*)", "long"});
    CHECK(Prototype::parse("int()").parameters.empty());
}

TEST_CASE("a damaged table of signatures is read or refused") {
    Dice dice(21);
    for (int round = 0; round < 300; ++round) {
        std::string table(small_table);
        table[dice.below(table.size())] = "\t\n-( x9"[dice.below(7)];
        try {
            const Strings functions = Signatures(table).functions_until({13, 0});
            CHECK(functions.size() <= 7);
        } catch (const Error& error) {
            CHECK(contains(error.what(), "table of signatures"));
        }
    }
}

TEST_CASE("workers are limited by cores, units and memory") {
    constexpr std::uint64_t gigabyte = 1 << 30;
    const PtxUnits units(20, {.ptx_size = 50 << 20});
    CHECK(workers_for(units, 8, 500 * gigabyte) == 8);
    CHECK(workers_for(units, 64, 500 * gigabyte) == 20);
    CHECK(workers_for(units, 64, 16 * gigabyte) < 8);
    CHECK(workers_for(units, 64, 0) == 1);
}

} // namespace cudaenv
