#include "rigbake/bake/baseline.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/base/text.hpp"
#include "rigbake/config/json_text.hpp"

namespace rigbake {
namespace {

/// A new export or another machine changes a figure a little, which is no growth.
constexpr double kBaselineGrowth = 1.05;

/// A name as it comes back from JSON, which mends those that are not UTF-8.
std::string as_in_json(const std::string& name) {
    return Json::parse(Json(name).dump(-1, ' ', false, Json::error_handler_t::replace));
}

/// A path's names from the last to the first, with the separators of any system.
std::vector<std::string> names_from_end(const std::string& path) {
    std::vector<std::string> names;
    for (const Path& name : path_from_text(path).lexically_normal()) names.insert(names.begin(), path_text(name));
    return names;
}

/// How one command's results are laid out.
struct BaselineForm {
    const char* name;
    const char* mend;
    const char* file_key;
    std::array<const char*, 3> lists;  ///< Of a clip. Older results lack some.
};

Baseline read_baseline(const Path& path, const BaselineForm& form) {
    const auto refusal = [&](std::string_view problem) {
        return UsageError(fmt::format("{}: {}; write one with `{}`", path_text(path), problem, form.mend));
    };
    if (!is_file(path)) throw refusal("there is no such baseline");
    // A shell may have saved it as UTF-16. Unless a person has edited it, it is strict JSON, in which \t is a tab.
    const std::string bytes = read_file(path);
    FieldLog log{path};
    Json result = Json::parse(decode_text_file(std::string(bytes)), nullptr, false, true);
    if (result.is_discarded()) result = parse_config_text(bytes, log);
    Baseline baseline{path, {}};
    try {
        if (result.at("version") != 1) throw refusal("/version: this rigbake reads only version 1");
        for (const Json& file : result.at("files")) {
            if (file.contains("golden")) throw refusal("it is a result of diff");
            Baseline::Sizes& sizes = baseline.files[names_from_end(file.at(form.file_key))];
            for (const Json& clip : file.at("clips")) {
                for (const char* list : form.lists) {
                    for (const Json& item : clip.value(list, Json::array())) {
                        const std::string kind = item.contains("layer")
                                                     ? miss_kind(item.at("layer"), item.at("joint"), item.at("unit"))
                                                     : item.at("kind").get<std::string>();
                        double& size = sizes[{clip.at("name").get<std::string>(), kind}];
                        size = std::max(size, item.at("size").get<double>());
                    }
                }
            }
        }
    } catch (const Json::exception&) {
        throw refusal(fmt::format("it is no {}", form.name));
    }
    return baseline;
}

std::ptrdiff_t names_shared(const std::vector<std::string>& a, const std::vector<std::string>& b) {
    return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

/// The one entry whose path ends most like `names`, or the end. Neighbours in a sorted map are those most alike.
template <class Map>
auto most_alike(const Map& entries, const std::vector<std::string>& names) {
    const auto after = entries.lower_bound(names);
    if (after != entries.end() && after->first == names) return after;
    auto entry = after;
    for (int back = 0; back < 2 && entry != entries.begin(); ++back) --entry;
    auto best = entries.end();
    std::ptrdiff_t most = 0;
    for (int count = 0; count < 4 && entry != entries.end(); ++count, ++entry) {
        const std::ptrdiff_t shared = names_shared(entry->first, names);
        if (shared >= most) best = shared > most ? entry : entries.end();
        most = std::max(most, shared);
    }
    return best;
}

/// For each path, the baseline's entry, or null. A library is checked out in different places, so two paths are one
/// file's if each ends most like the other.
std::vector<const Baseline::Sizes*> entries_for(const Baseline& baseline, const std::vector<Path>& paths,
                                                Notes& notes) {
    std::map<std::vector<std::string>, std::vector<std::size_t>> places;
    for (std::size_t i = 0; i < paths.size(); ++i) places[names_from_end(as_in_json(path_text(paths[i])))].push_back(i);
    std::vector<const Baseline::Sizes*> entries(paths.size(), nullptr);
    bool any_known = false;
    for (const auto& [names, indices] : places) {
        const auto entry = most_alike(baseline.files, names);
        if (entry == baseline.files.end()) continue;
        if (const auto back = most_alike(places, entry->first); back == places.end() || back->first != names) continue;
        any_known = true;
        for (const std::size_t i : indices) entries[i] = &entry->second;
    }
    if (!any_known && !paths.empty())
        notes.warn("the baseline {} names none of these files, so it accepts nothing", path_text(baseline.path));
    return entries;
}

/// The text of a fault that has grown gains its old size.
bool is_accepted(const Baseline::Sizes* sizes, const std::string& clip, const std::string& kind, double size,
                 std::string& text) {
    if (sizes == nullptr) return false;
    const auto old = sizes->find({as_in_json(clip), as_in_json(kind)});
    if (old == sizes->end()) return false;
    if (size <= kBaselineGrowth * old->second) return true;
    text += fmt::format("; it was {:.1f} in the baseline", old->second);
    return false;
}

}  // namespace

// What an earlier baseline accepted is still accepted, so a result can replace its own baseline.
Baseline read_check_baseline(const Path& path) {
    return read_baseline(
        path, {"result of check", "rigbake check INPUT --json > FILE", "file", {"findings", "accepted", "excused"}});
}

Baseline read_bake_baseline(const Path& path) {
    return read_baseline(
        path,
        {"report of bake", "rigbake bake ... --report FILE", "input", {"findings", "added_faults", "missed_goals"}});
}

void apply_baseline(const Baseline& baseline, std::vector<FileReview>& files) {
    std::vector<Path> paths;
    for (const FileReview& file : files) paths.push_back(file.path);
    const auto entries = entries_for(baseline, paths, files.at(0).notes);
    for (std::size_t i = 0; i < files.size(); ++i) {
        for (ClipReview& clip : files[i].clips) {
            for (Finding& finding : std::exchange(clip.findings, {})) {
                const bool is_old =
                    is_accepted(entries[i], clip.name, finding.kind, finding.size.value_or(0), finding.text);
                (is_old ? clip.accepted : clip.findings).push_back(std::move(finding));
            }
        }
    }
}

void apply_baseline(const Baseline& baseline, std::vector<FileResult>& results, Notes& notes) {
    std::vector<Path> paths;
    for (const FileResult& result : results) paths.push_back(result.job.input);
    const auto entries = entries_for(baseline, paths, notes);
    for (std::size_t i = 0; i < results.size(); ++i) {
        for (Flaw& flaw : results[i].flaws)
            flaw.is_accepted = is_accepted(entries[i], flaw.clip, flaw.kind, flaw.size, flaw.text);
    }
}

}  // namespace rigbake
