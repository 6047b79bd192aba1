#pragma once

#include <mutex>

#include "rigbake/io/asset.hpp"
#include "rigbake/layers/context.hpp"

namespace rigbake {

/// Reads the files that layers refer to, each once, from any thread.
class MotionFiles {
public:
    explicit MotionFiles(const ReadOptions& options) : options_(options) {}

    const Motion& operator()(const Path& path);
    /// Only which files were consulted.
    [[nodiscard]] Notes notes() const { return {{}, ignored_.consulted}; }

private:
    struct File {
        Asset asset;
        Motion motion;
        std::optional<Character> character;
        std::shared_ptr<const Terrain> terrain;
    };

    ReadOptions options_;
    std::mutex mutex_;
    std::map<Path, File> files_;
    Notes ignored_;  ///< What is said of these files is no news about the clip being baked.
};

}  // namespace rigbake
