#include "rigbake/bake/inputs.hpp"

#include <set>
#include <span>

#include "rigbake/base/system.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/asset.hpp"

namespace rigbake {
namespace {

/// Whether a path's parts fit a glob's. `**` stands for any number of folders, and a folder for all that is in it.
/// With `goes_on`, the path may have any further parts.
bool fits_glob(std::span<const std::string> glob, std::span<const std::string> parts, bool goes_on) {
    if (glob.empty() || parts.empty()) return glob.empty() || goes_on;
    if (glob[0] == "**")
        return fits_glob(glob.subspan(1), parts, goes_on) || fits_glob(glob, parts.subspan(1), goes_on);
    return matches_pattern(glob[0], parts[0]) && fits_glob(glob.subspan(1), parts.subspan(1), goes_on);
}

bool has_wildcard(const Path& path) {
    return path_text(path).find_first_of("*?") != std::string::npos;
}

std::vector<Input> expand_glob(const Path& pattern, const Path& skipped) {
    Path base = pattern;
    while (has_wildcard(base) && base.has_relative_path()) base = base.parent_path();
    std::vector<std::string> glob;
    for (auto part = std::find_if(pattern.begin(), pattern.end(), has_wildcard); part != pattern.end(); ++part) {
        if (!part->empty()) glob.push_back(path_text(*part));
    }
    const Path folder = base.empty() ? "." : base;
    std::vector<Input> found;
    for (const Input& input : is_folder(folder) ? list_folder(folder, skipped) : std::vector<Input>()) {
        std::vector<std::string> parts;
        for (const Path& part : input.relative) parts.push_back(path_text(part));
        if (fits_glob(glob, parts, !format_of(input.path))) found.push_back({base / input.relative, input.relative});
    }
    return found;
}

/// Adds the files below `folder`. `open` has the real paths of the folders that are being listed, this one last.
void add_files_below(const Path& folder, std::vector<Path>& open, const Path& skipped, std::set<Path>& found) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        const Path& path = entry->path();
        if (path_text(path.filename()).starts_with('.')) continue;
        if (std::error_code ignored; !entry->is_directory(ignored)) {
            // A link that leads nowhere may be a whole folder of inputs, on a share that is not mounted.
            if (format_of(path) || (is_broken_link(path) && !is_side_file_name(path))) found.insert(path);
            continue;
        }
        // A link back to a folder above would lead round for ever.
        const Path real = real_path(path);
        const auto is_below_it = [&](const Path& listed) {
            return std::mismatch(real.begin(), real.end(), listed.begin(), listed.end()).first == real.end();
        };
        if (real == skipped || std::any_of(open.begin(), open.end(), is_below_it)) continue;
        open.push_back(real);
        add_files_below(path, open, skipped, found);
        open.pop_back();
    }
    if (error) fail("{}: cannot list it: {}", path_text(folder), error.message());
}

}  // namespace

std::vector<Input> list_folder(const Path& folder, const Path& skipped) {
    std::set<Path> found;
    std::vector<Path> open{real_path(folder)};
    add_files_below(folder, open, skipped.empty() ? Path() : real_path(skipped), found);
    std::vector<Input> inputs;
    for (const Path& path : found) inputs.push_back({path, path.lexically_relative(folder)});
    return inputs;
}

std::vector<Input> find_inputs(const std::vector<Path>& arguments, const Path& skipped) {
    std::vector<Input> inputs;
    std::set<Path> seen;
    for (const Path& argument : arguments) {
        const bool folder = is_folder(argument);
        const bool glob = !folder && !is_file(argument) && has_wildcard(argument);
        const std::vector<Input> found =
            folder ? list_folder(argument, skipped)
                   : (glob ? expand_glob(argument, skipped) : std::vector<Input>{{argument, argument.filename()}});
        if (found.empty())
            throw UsageError(fmt::format("{}: no FBX, glTF, BVH, Collada or NumPy file {}", path_text(argument),
                                         folder ? "is in this folder" : "matches this pattern"));
        // A link to a file is an input of its own, under its own name.
        for (const Input& input : found) {
            if (seen.insert(absolute_path(input.path)).second) inputs.push_back(input);
        }
    }
    return inputs;
}

}  // namespace rigbake
