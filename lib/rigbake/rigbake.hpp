#pragma once

// The library's interface for files and folders. It needs only the standard library. api/api.hpp has that for memory.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace rigbake {

/// Such as "0.2.0".
[[nodiscard]] const char* version();

/// The arguments of `rigbake bake`. Only `inputs` and `output` are needed.
struct BakeOptions {
    std::vector<std::filesystem::path> inputs;  ///< Files, folders and globs.
    std::filesystem::path output;               ///< A file of one of the formats below, or a folder.
    std::filesystem::path config;
    std::filesystem::path target;
    std::string format;              ///< "glb", "gltf", "fbx", "bvh" or "vrma".
    std::vector<std::string> clips;  ///< Patterns; none selects every clip.
    std::optional<double> fps;
    int threads = 0;  ///< 0 for one a core.
    bool force = false;
    bool use_cache = true;
    bool overwrite = false;  ///< Also replace files that rigbake did not write.
};

struct BakedFile {
    enum class Status { baked, cached, failed };

    std::filesystem::path input;
    std::vector<std::filesystem::path> outputs;
    Status status = Status::failed;
    std::string error;
    std::vector<std::string> warnings;
};

/// Gives a result for each input that has a selected clip, or that failed. Throws std::runtime_error when the options,
/// the config or the target are wrong. It prints nothing.
[[nodiscard]] std::vector<BakedFile> bake(const BakeOptions& options);

/// What `rigbake diff` finds between two files or folders, a line each. Throws std::runtime_error when one cannot be
/// read, or there is nothing to compare.
[[nodiscard]] std::vector<std::string> differences(const std::filesystem::path& a, const std::filesystem::path& b,
                                                   double position_mm = 0.1, double rotation_deg = 0.05);

}  // namespace rigbake
