#include "rigbake/report/depfile.hpp"

#include "rigbake/base/escape.hpp"
#include "rigbake/base/process.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

using Rules = std::map<Path, std::set<Path>>;

Rules rules_of(const Batch& batch) {
    Rules rules;
    std::set<Path> made;
    for (const FileResult& result : batch.results) {
        std::set<Path>& sources = rules[result.job.output];
        sources.insert(batch.shared_sources.begin(), batch.shared_sources.end());
        // An input that failed, or that has no selected clip, may be mended or gain one.
        sources.insert(result.job.input);
        for (const std::string& file : result.notes.consulted) {
            if (is_file(path_from_bytes(file))) sources.insert(path_from_bytes(file));
        }
        if (!result.unmatched) made.insert(result.job.output);
    }
    Rules by_file;
    for (const FileResult& result : batch.results) {
        if (result.unmatched || made.erase(result.job.output) == 0) continue;
        // A build names the job's own output, and knows nothing of a .bin or a page beside it.
        const bool is_split = std::none_of(result.written.begin(), result.written.end(), [&](const WrittenFile& file) {
            return file.path.filename() == result.job.output.filename();
        });
        if (!is_split || result.written.empty()) by_file[result.job.output] = rules[result.job.output];
        for (const WrittenFile& file : result.written) {
            if (is_split && format_of(file.path)) by_file[file.path] = rules[result.job.output];
        }
    }
    return by_file;
}

/// Ninja takes a backslash as an escape only before a space, # and :. So the other escapes, which are GNU Make's, are
/// used for both only on characters that Ninja cannot read anyway.
std::string escaped(char c, bool is_target, DepfileStyle style) {
    if (c == '$') return "$$";
    if (c == ' ' || c == '#' || c == ':') return {'\\', c};
    if (style == DepfileStyle::ninja) return {c};
    // Make removes a level of backslashes each time that it looks for a recipe in the line.
    if (c == ';') return R"(\\\;)";
    if (c == '*' || c == '?' || (c == '|' && !is_target)) return {'\\', c};
    if (style == DepfileStyle::both) return {c};
    if (c == '=') return "$(strip =)";
    return c == '[' || (c == '%' && is_target) ? std::string{'\\', c} : std::string{c};
}

void warn_of_unreadable(const std::string& name, bool is_target, DepfileStyle style, Notes& notes) {
    const auto first_of = [&](const char* characters) {
        return name.substr(std::min(name.find_first_of(characters), name.size()), 1);
    };
    if (const std::string c = first_of("'&\"*?;|<>^`"); !c.empty() && style != DepfileStyle::make) {
        notes.warn("Ninja cannot read the {} in {} from a depfile; rename it{}", c, name,
                   style == DepfileStyle::both ? ", or give --depfile-style make if this is for Make" : "");
    }
    if (const std::string c = first_of(is_target ? "=%" : ""); !c.empty() && style == DepfileStyle::both) {
        notes.warn("Make needs the {} in {} written otherwise than Ninja does; give --depfile-style make or ninja", c,
                   name);
    }
}

std::string depfile_word(const Path& path, bool is_target, DepfileStyle style, Notes& notes) {
    const std::string name = path_text(path);
    if (printable(name) != name)
        fail("{}: a depfile cannot hold a name with a line break or a tab; rename it", printable(name));
    warn_of_unreadable(name, is_target, style, notes);
    // The colon of a Windows drive is understood as it is. Make takes a leading ~ for a home folder.
    const std::string drive = path_text(path.root_name());
    std::string word = name.starts_with('~') ? "./" : drive;
    for (const char c : name.substr(drive.size())) word += escaped(c, is_target, style);
    return word;
}

}  // namespace

std::string depfile_text(const Batch& batch, DepfileStyle style, Notes& notes) {
    std::string text;
    for (const auto& [output, sorted] : rules_of(batch)) {
        // Make takes an = in the first source for an assignment. If every source has one, the program goes first.
        std::vector<Path> sources(sorted.begin(), sorted.end());
        const auto is_plain = [](const Path& path) { return path_text(path).find('=') == std::string::npos; };
        if (style == DepfileStyle::both &&
            std::stable_partition(sources.begin(), sources.end(), is_plain) == sources.begin()) {
            const std::optional<Path> program = program_path();
            if (program && is_plain(*program)) {
                sources.insert(sources.begin(), *program);
            } else {
                notes.warn(
                    "Make needs the = in {} written otherwise than Ninja does; give --depfile-style make or ninja",
                    path_text(sources[0]));
            }
        }
        text += depfile_word(output, true, style, notes) + ':';
        for (const Path& source : sources) text += " \\\n  " + depfile_word(source, false, style, notes);
        text += '\n';
    }
    return text;
}

}  // namespace rigbake
