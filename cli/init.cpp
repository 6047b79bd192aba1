#include "commands.hpp"
#include "log.hpp"
#include "rigbake/bake/source.hpp"
#include "rigbake/report/starter_config.hpp"

namespace rigbake::cli {
namespace {

Character read_character(const Path& path) {
    Notes notes;
    Asset asset = read_source(path, {}, notes);
    Character character = characterise_asset(asset, {}, notes);
    log_notes(path, notes);
    return character;
}

}  // namespace

ExitCode run_init(const Arguments& arguments) {
    const Path output = path_from_text(arguments.output);
    if (is_file(output))
        throw UsageError(fmt::format("{}: this file exists; delete it, or choose another -o", arguments.output));
    const Character source = read_character(path_from_text(arguments.file));
    const Path target_path = path_from_text(arguments.target);
    const std::optional<Character> target =
        target_path.empty() ? std::nullopt : std::optional(read_character(target_path));
    const Path relative = real_path(target_path).lexically_proximate(real_path(output.parent_path()));
    const std::string text = starter_config(source, target ? &*target : nullptr, path_text(relative));
    if (output.empty()) {
        fmt::print("{}", text);
    } else {
        write_files({{output, text}});
        log_progress(fmt::format("wrote {}", arguments.output));
    }
    return kDone;
}

}  // namespace rigbake::cli
