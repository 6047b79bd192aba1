#include "rigbake/bake/leftovers.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/bake/cache_entry.hpp"
#include "rigbake/base/hash.hpp"
#include "rigbake/base/system.hpp"

namespace rigbake {
namespace {

/// For each input of the plan, by its place: whether this run has all that it gives.
using Settled = std::map<Path, bool>;

Settled settled_inputs(const Plan& plan, const std::vector<FileResult>& results) {
    Settled settled;
    for (const Job& job : plan.jobs) settled[place_of(job.input)] = false;
    for (const FileResult& result : results) settled[place_of(result.job.input)] = result.failure == Failure::none;
    return settled;
}

/// Whether an entry's input is still there, and this run has not replaced what it gave. It is looked for where it was,
/// and where the plan's folders would have it, in case the outputs have been moved.
bool still_gives(const Json& input, const Path& output, const Plan& plan, const Settled& settled) {
    const bool has_place = input.contains("place");
    std::vector<Path> places;
    if (has_place) places.push_back(absolute_path(restored_path(input["place"], real_path(plan.folder))));
    const Path name = has_place ? places[0].filename() : path_from_bytes(input.at("name").get<std::string>());
    for (const Path& root : plan.input_roots)
        places.push_back(root / output.lexically_proximate(plan.folder).parent_path() / name);
    const auto found = std::find_if(places.begin(), places.end(), is_file);
    if (found == places.end()) return false;
    const auto planned = settled.find(place_of(*found));
    return planned == settled.end() || !planned->second;
}

/// The entries that no job of the plan has, and that no other input accounts for. Indexes of pages are set apart.
struct Unowned {
    std::map<Path, std::vector<WrittenFile>> entries;
    std::map<Path, std::vector<WrittenFile>> indexes;
};

Unowned find_unowned(const Plan& plan, const std::vector<FileResult>& results, std::set<Path> entries) {
    for (const Job& job : plan.jobs) entries.erase(entry_path(plan.folder, job.output));
    std::set<std::string> own;
    for (const FileResult& result : results) {
        if (result.failure == Failure::none) own.insert(path_text(entry_path(plan.folder, result.job.output)));
    }
    std::optional<Settled> settled;
    Unowned unowned;
    for (const Path& path : entries) {
        // A file that was named on its own answers only for what it gave before.
        const std::string text = path_text(path);
        if (plan.names_file && !own.contains(text.substr(0, text.rfind('-')))) continue;
        const std::optional<Json> entry = read_entry(path);
        if (!entry) continue;
        std::vector<WrittenFile> outputs = outputs_of(*entry, plan.folder);
        if (!settled) settled = settled_inputs(plan, results);
        const Json& inputs = entry->at("inputs");
        const auto is_live = [&](const Json& input) { return still_gives(input, outputs[0].path, plan, *settled); };
        if (outputs.empty() || std::none_of(inputs.begin(), inputs.end(), is_live))
            (entry->contains("index") ? unowned.indexes : unowned.entries)[path] = std::move(outputs);
    }
    return unowned;
}

}  // namespace

Leftovers find_leftovers(const Plan& plan, const std::vector<FileResult>& results, WriteGuard& guard) {
    const std::set<Path> entries = list_entries(plan.folder);
    Unowned unowned = find_unowned(plan, results, entries);
    if (unowned.entries.empty()) return {};
    // A file may have passed to another input, in this run or in another shard's.
    std::set<Path> wanted;
    for (const Path& path : entries) {
        const bool is_live = !unowned.entries.contains(path) && !unowned.indexes.contains(path);
        if (const std::optional<Json> entry = is_live ? read_entry(path) : std::nullopt) {
            for (const WrittenFile& file : outputs_of(*entry, plan.folder)) wanted.insert(file.path);
        }
    }
    if (std::none_of(wanted.begin(), wanted.end(), [](const Path& path) { return path.extension() == ".html"; }))
        unowned.entries.merge(unowned.indexes);

    std::map<Path, std::set<std::string>> hashes;  // A file may have been left over more than once.
    Leftovers leftovers;
    for (const auto& [entry, outputs] : unowned.entries) {
        bool is_spent = true;
        for (const WrittenFile& file : outputs) {
            if (wanted.contains(file.path) || !is_file(file.path) || !is_inside(file.path, plan.folder)) continue;
            if (guard.is_in_use(file.path)) {
                is_spent = false;
            } else {
                hashes[file.path].insert(file.hash);
            }
        }
        if (is_spent) leftovers.entries.push_back(entry);
    }
    for (const auto& [path, known] : hashes)
        (known.contains(hash_file(path)) ? leftovers.files : leftovers.altered).push_back(path);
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
