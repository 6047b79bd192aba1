#pragma once

// Between the public types and the library's own.

#include "rigbake/api/api.hpp"
#include "rigbake/bake/result.hpp"
#include "rigbake/base/memory_files.hpp"

namespace rigbake::api {

struct Access {
    static Character::State& state_of(const Character& character) { return *character.state_; }
    static Result make_result(std::shared_ptr<const Result::State> state) { return Result(std::move(state)); }
};

/// Where a file is read from.
struct Opened {
    Path path;
    std::shared_ptr<MemoryFiles> memory;  ///< Null for the disk.
};

[[nodiscard]] Opened open_file(File file);

struct OpenedConfig {
    Config config;
    std::shared_ptr<MemoryFiles> memory;  ///< Of the files that it names.
};

[[nodiscard]] OpenedConfig open_config(std::optional<File> file);

/// Runs `work`, and throws its failure as an Error. One that names no file is blamed on `name`.
void with_public_errors(const std::string& name, const std::function<void()>& work);

/// Adds those that `messages` lacks, each under the name of `file` unless it starts with that of `target`.
void add_messages(const Path& file, const Notes& notes, Messages& messages, const Path& target = {});

[[nodiscard]] std::vector<Joint> public_joints(const Skeleton& skeleton);
[[nodiscard]] Clip public_clip(const Skeleton& skeleton, const rigbake::Clip& clip, const ClipSummary& summary);

}  // namespace rigbake::api
