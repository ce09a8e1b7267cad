#pragma once

// Groups of options that several commands share.

#include "cli/command.hpp"
#include "doctor/facts.hpp"
#include "store/installer.hpp"

namespace cudaenv {

/// --gpu, --driver and --machine.
class MachineOptions {
public:
    void declare(Parser& parser);
    bool is_stated() const { return !gpus_.empty() || driver_ || file_; }

    /// The facts of the stated machine, or else of this one.
    Facts gather(const Session& session) const;

private:
    Strings gpus_;
    Parser::Text driver_;
    Parser::Text file_;
};

/// --cudnn and --nccl.
class LibraryOptions {
public:
    void declare(Parser& parser);
    bool any() const { return cudnn_ || nccl_; }
    void apply_to(Pin& pin) const;

private:
    Parser::Text cudnn_;
    Parser::Text nccl_;
};

/// --source, --profile and --with.
class SourceOptions {
public:
    void declare(Parser& parser);
    bool any() const { return source_ || profile_ || !with_.empty(); }

    /// What they ask of a toolkit.
    Wish wish() const;

private:
    Parser::Text source_;
    Parser::Text profile_;
    Strings with_;
};

/// --library-path.
class LibraryPathOption {
public:
    void declare(Parser& parser);
    bool any() const { return mode_.has_value(); }
    void apply_to(Pin& pin) const;

private:
    Parser::Text mode_;
};

} // namespace cudaenv
