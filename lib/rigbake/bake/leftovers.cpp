#include "rigbake/bake/leftovers.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/bake/cache_entry.hpp"
#include "rigbake/base/hash.hpp"
#include "rigbake/base/system.hpp"

namespace rigbake {
namespace {

/// Whether a file is shown not to be there. Behind a link that leads nowhere, or to an empty mount point, it may be.
bool is_shown_gone(const Path& file) {
    namespace fs = std::filesystem;
    std::error_code error;
    Path above = file;
    while (above.has_relative_path() && fs::symlink_status(above, error).type() == fs::file_type::not_found)
        above = above.parent_path();
    return above != file && is_folder(above) && !(fs::is_symlink(above, error) && fs::is_empty(above, error));
}

/// What this run has found out about its inputs.
struct Progress {
    std::set<Path> roots;
    std::set<Path> settled;                      ///< The places of the inputs that did not fail.
    std::map<Path, const FileResult*> by_entry;  ///< By the path of its job's entry.
};

Progress read_progress(const Plan& plan, const std::vector<FileResult>& results) {
    Progress progress;
    for (const Job& job : plan.jobs) progress.roots.insert(job.root);
    for (const FileResult& result : results) {
        if (result.failure == Failure::none) progress.settled.insert(place_of(result.job));
        progress.by_entry[entry_path(plan.folder, result.job.key)] = &result;
    }
    return progress;
}

using Entries = std::map<Path, std::vector<WrittenFile>>;

/// The entries that no job of the plan has.
struct Unowned {
    Entries spent;  ///< This maker's, whose inputs have gone or have given other files.
    Entries indexes;
    Entries of_unknown_maker;
};

Unowned find_unowned(const Maker& maker, const Plan& plan, const std::vector<FileResult>& results,
                     std::set<Path> entries) {
    for (const Job& job : plan.jobs) entries.erase(entry_path(plan.folder, job.key));
    if (entries.empty()) return {};
    const Progress progress = read_progress(plan, results);
    const auto gives_no_more = [&](const Path& input) {
        return progress.settled.contains(input) || is_shown_gone(input);
    };
    Unowned unowned;
    for (const Path& path : entries) {
        const std::string name = path_text(path.filename());
        const auto own = progress.by_entry.find(path.parent_path() / name.substr(0, name.find('-')));
        // A file that was named on its own answers only for what it gave before. An input that has given no clips,
        // since it has yet to be baked or was exported without them, does not show that its old ones are unwanted.
        if (own == progress.by_entry.end() ? plan.names_file : own->second->clip_count == 0 && !own->second->unmatched)
            continue;
        const std::optional<Json> entry = read_entry(path);
        if (!entry) continue;
        if (!entry->contains("maker")) {
            (entry->contains("index") ? unowned.indexes : unowned.of_unknown_maker)[path] =
                outputs_of(*entry, plan.folder);
        } else if (const auto inputs = inputs_if_same(entry->at("maker"), maker, progress.roots);
                   inputs && std::ranges::all_of(*inputs, gives_no_more)) {
            unowned.spent[path] = outputs_of(*entry, plan.folder);
        }
    }
    return unowned;
}

/// A file may have passed to another input or another maker, in this run or in another shard's.
std::set<Path> wanted_files(const Path& folder, const std::set<Path>& entries, const Unowned& unowned) {
    std::set<Path> wanted;
    for (const Path& path : entries) {
        const bool is_live = !unowned.spent.contains(path) && !unowned.indexes.contains(path) &&
                             !unowned.of_unknown_maker.contains(path);
        if (const std::optional<Json> entry = is_live ? read_entry(path) : std::nullopt) {
            for (const WrittenFile& file : outputs_of(*entry, folder)) wanted.insert(file.path);
        }
    }
    return wanted;
}

/// Takes from `files` each buffer that a model which stays refers to.
void spare_needed_buffers(std::vector<Path>& files) {
    std::set<Path> going;
    std::map<Path, SideFileUsers> users;
    for (const Path& file : files) {
        going.insert(real_path(file));
        if (is_side_file_name(file) && !users.contains(file.parent_path()))
            users[file.parent_path()] = find_side_file_users(file.parent_path());
    }
    std::erase_if(files, [&](const Path& file) {
        return !std::ranges::includes(going, users[file.parent_path()][real_path(file)]);
    });
}

}  // namespace

Leftovers find_leftovers(const Maker& maker, const Plan& plan, const std::vector<FileResult>& results,
                         WriteGuard& guard) {
    const std::set<Path> entries = list_entries(plan.folder);
    Unowned unowned = find_unowned(maker, plan, results, entries);
    if (unowned.spent.empty() && unowned.of_unknown_maker.empty()) return {};
    std::set<Path> wanted = wanted_files(plan.folder, entries, unowned);
    Leftovers leftovers;
    for (const auto& [entry, outputs] : unowned.of_unknown_maker) {
        const std::size_t count = leftovers.of_unknown_maker.size();
        for (const WrittenFile& file : outputs) {
            if (!wanted.contains(file.path) && !guard.is_in_use(file.path) && hash_file(file.path) == file.hash) {
                leftovers.of_unknown_maker.push_back(file.path);
                wanted.insert(file.path);
            }
        }
        if (leftovers.of_unknown_maker.size() == count) leftovers.entries.push_back(entry);
    }
    if (unowned.spent.empty()) return leftovers;
    if (std::none_of(wanted.begin(), wanted.end(), [](const Path& path) { return path.extension() == ".html"; }))
        unowned.spent.merge(unowned.indexes);

    std::map<Path, std::set<std::string>> hashes;  // A file may have been left over more than once.
    for (const auto& [entry, outputs] : unowned.spent) {
        bool lists_nothing_else = true;
        for (const WrittenFile& file : outputs) {
            if (wanted.contains(file.path) || !is_file(file.path) || !is_inside(file.path, plan.folder)) continue;
            if (guard.is_in_use(file.path)) {
                lists_nothing_else = false;
            } else {
                hashes[file.path].insert(file.hash);
            }
        }
        if (lists_nothing_else) leftovers.entries.push_back(entry);
    }
    for (const auto& [path, known] : hashes)
        (known.contains(hash_file(path)) ? leftovers.files : leftovers.altered).push_back(path);
    spare_needed_buffers(leftovers.files);
    return leftovers;
}

void prune(const Leftovers& leftovers, const Path& folder) {
    std::error_code error;
    for (const Path& file : leftovers.files) {
        std::filesystem::remove(file, error);
        if (error) fail("{}: cannot delete it: {}", path_text(file), error.message());
        // Removing a folder fails unless it is empty.
        for (Path above = file.lexically_proximate(folder).parent_path();
             !above.empty() && !std::filesystem::is_symlink(folder / above, error) &&
             std::filesystem::remove(folder / above, error);)
            above = above.parent_path();
    }
    for (const Path& entry : leftovers.entries) std::filesystem::remove(entry, error);
}

}  // namespace rigbake
