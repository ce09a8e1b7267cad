#pragma once

#include "base/text.hpp"

#include <nlohmann/json.hpp>

#include <optional>

namespace cudaenv {

using Json = nlohmann::json;

/// Indented JSON. Bytes that are not UTF-8, as file names can be, are replaced.
std::string dump(const Json& json);

/// Parses a document; `what` names it in the error.
Json parse_json(std::string_view text, std::string_view what);

template <class T>
T parse_json_as(std::string_view text, std::string_view what) {
    try {
        return parse_json(text, what).get<T>();
    } catch (const Json::exception& error) {
        throw Error("{} is not as expected: {}", what, after(error.what(), "] "));
    }
}

} // namespace cudaenv

/// Declares, once, how a struct travels as JSON. Absent keys keep their defaults.
#define CUDAENV_JSON NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
    static void to_json(cudaenv::Json& out, const std::optional<T>& value) {
        out = value ? cudaenv::Json(*value) : cudaenv::Json();
    }
    static void from_json(const cudaenv::Json& in, std::optional<T>& value) {
        value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
    }
};

template <cudaenv::Spelled T>
struct nlohmann::adl_serializer<T> {
    static void to_json(cudaenv::Json& out, const T& value) { out = value.str(); }
    static void from_json(const cudaenv::Json& in, T& value) {
        const auto text = in.get<std::string>();
        const auto parsed = text.empty() ? T{} : T::parse(text);
        if (!parsed)
            throw cudaenv::Error("\"{}\" is not a version", cudaenv::printable(text));
        value = *parsed;
    }
};

template <cudaenv::NamedEnum T>
struct nlohmann::adl_serializer<T> {
    static void to_json(cudaenv::Json& out, T value) { out = cudaenv::name_of(value); }
    static void from_json(const cudaenv::Json& in, T& value) {
        value = cudaenv::parse_choice<T>(in.get<std::string>(), "a JSON value");
    }
};
