#include "rigbake/bake/write_guard.hpp"

#include "rigbake/base/system.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/asset.hpp"
#include "rigbake/io/gltf/side_files.hpp"

namespace rigbake {
namespace {

/// Models and motion that are kept as text, in the formats that no clips are read from.
bool is_other_model_name(const Path& path) {
    const std::set<std::string> extensions{".obj", ".ply", ".stl", ".md5anim", ".usd", ".usda", ".ma",  ".smd",
                                           ".wrl", ".x3d", ".off", ".asf",     ".amc", ".trc",  ".anim"};
    return extensions.contains(extension_of(path));
}

/// For a model under any name. Text never holds a zero byte, and every binary format has one near its start.
bool starts_like_art(std::string_view start) {
    const std::string text = replace_all(lower_case(decode_text_file(std::string(start))), "\r", "");
    const auto matches = [&](const char* pattern) { return matches_pattern(pattern, text); };
    constexpr std::array kTextModels{"hierarchy\n*",        "; fbx *",  "<?xml*<collada*", "<collada*",
                                     "{*\"asset\":*",       "xof 0*",   "md5version *",    "ply\n*",
                                     "solid*facet normal*", "v *\nv *", "*\nv *\nv *"};
    return start.find('\0') != std::string_view::npos || std::ranges::any_of(kTextModels, matches);
}

}  // namespace

void WriteGuard::protect(const Path& path) {
    Path real = real_path(path);
    const std::lock_guard lock(mutex_);
    protected_.insert(std::move(real));
    if (format_of(path)) documents_.push_back(path);
}

void WriteGuard::protect_consulted(const Notes& notes) {
    for (const std::string& file : notes.consulted) {
        if (is_file(path_from_bytes(file))) protect(path_from_bytes(file));
    }
}

void WriteGuard::refuse_if_protected(const Path& path) {
    const Path real = real_path(path);
    const std::lock_guard lock(mutex_);
    if (!protected_.contains(real)) return;
    throw UsageError(fmt::format(
        "{}: writing it would overwrite an input, or a file that one needs; choose another name", path_text(path)));
}

void WriteGuard::claim(const Path& path, const Path& input) {
    refuse_if_protected(path);
    if (is_stream(path)) return;
    std::string key = lower_case(path_text(real_path(path)));
    const std::lock_guard lock(mutex_);
    const auto [claim, is_new] = claimed_.try_emplace(std::move(key), input);
    if (is_new || (claim->second == input && !input.empty())) return;
    if (claim->second.empty() || input.empty()) {
        throw UsageError(fmt::format("{}: writing it would overwrite another output of this run; choose another name",
                                     path_text(path)));
    }
    throw UsageError(
        fmt::format("{} and {} would both be written to {}; rename one, or put {{file}} in output.file_name",
                    path_text(claim->second), path_text(input), path_text(path)));
}

void WriteGuard::claim_side_file(const Path& path, const Path& input) {
    // Only a run that writes side files has to open every input for the names of theirs.
    std::call_once(side_files_listed_, [&] {
        std::unique_lock lock(mutex_);
        const std::vector<Path> documents = documents_;
        lock.unlock();
        for (const Path& document : documents) {
            for (const Path& file : gltf::side_files_of(document)) protect(file);
        }
    });
    claim(path, input);
}

void WriteGuard::claim_report(const Path& path) {
    refuse_replacing_art(path);
    claim(path, {});
}

bool WriteGuard::is_in_use(const Path& path) {
    const Path real = real_path(path);
    const std::lock_guard lock(mutex_);
    const auto claim = claimed_.find(lower_case(path_text(real)));
    return protected_.contains(real) || claim != claimed_.end();
}

void refuse_replacing_art(const Path& path) {
    constexpr std::size_t kSniffedBytes = 4096;
    if (is_stream(path)) return;
    if (format_of(path) || is_side_file_name(path) || is_other_model_name(path) ||
        (is_file(path) && starts_like_art(read_start(path, kSniffedBytes)))) {
        throw UsageError(
            fmt::format("{}: writing it would overwrite an input, or pass for a model or a texture; give the flag a "
                        "name of its own",
                        path_text(path)));
    }
}

}  // namespace rigbake
