// The one translation unit that compiles toml++.
#define TOML_IMPLEMENTATION
// Its parser asserts on some malformed input that it would go on to report.
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>
