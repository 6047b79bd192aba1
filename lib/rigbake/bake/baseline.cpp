#include <nlohmann/json.hpp>

#include "rigbake/bake/review.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/config/json_text.hpp"

namespace rigbake {
namespace {

/// A new export or another machine changes a figure a little, which is no growth.
constexpr double kBaselineGrowth = 1.05;

/// By clip name, then by kind, the size that is accepted. Clips that share a name share the largest.
using AcceptedSizes = std::map<std::pair<std::string, std::string>, double>;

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

std::map<std::vector<std::string>, AcceptedSizes> read_baseline(const Path& path) {
    constexpr const char* kMend = "write one with `rigbake check INPUT --json > FILE`";
    if (!is_file(path)) throw UsageError(fmt::format("{}: there is no such baseline; {}", path_text(path), kMend));
    // A shell may have saved it as UTF-16. Unless a person has edited it, it is strict JSON, in which \t is a tab.
    const std::string bytes = read_file(path);
    FieldLog log{path};
    Json result = Json::parse(decode_text_file(bytes), nullptr, false, true);
    if (result.is_discarded()) result = parse_config_text(bytes, log);
    std::map<std::vector<std::string>, AcceptedSizes> files;
    try {
        if (result.at("version") != 1)
            throw UsageError(
                fmt::format("{}: /version: this rigbake reads only version 1; {}", path_text(path), kMend));
        for (const Json& file : result.at("files")) {
            if (file.contains("golden"))
                throw UsageError(fmt::format("{}: it is a result of diff; {}", path_text(path), kMend));
            AcceptedSizes& sizes = files[names_from_end(file.at("file"))];
            for (const Json& clip : file.at("clips")) {
                // What an earlier baseline accepted is still accepted, so a result can replace its own baseline.
                for (const Json& findings : {clip.at("findings"), clip.value("accepted", Json::array())}) {
                    for (const Json& finding : findings) {
                        double& size =
                            sizes[{clip.at("name").get<std::string>(), finding.at("kind").get<std::string>()}];
                        size = std::max(size, finding.at("size").get<double>());
                    }
                }
            }
        }
    } catch (const Json::exception&) {
        throw UsageError(fmt::format("{}: it is no result of check; {}", path_text(path), kMend));
    }
    return files;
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

}  // namespace

void apply_baseline(const Path& baseline, std::vector<FileReview>& files) {
    const auto known = read_baseline(baseline);
    std::map<std::vector<std::string>, std::vector<ClipReview*>> checked;
    for (FileReview& file : files) {
        std::vector<ClipReview*>& clips = checked[names_from_end(as_in_json(path_text(file.path)))];
        for (ClipReview& clip : file.clips) clips.push_back(&clip);
    }
    bool any_known = false;
    for (const auto& [names, clips] : checked) {
        // A library is checked out in different places, so two paths are one file's if each ends most like the other.
        const auto entry = most_alike(known, names);
        if (entry == known.end()) continue;
        if (const auto back = most_alike(checked, entry->first); back == checked.end() || back->first != names)
            continue;
        any_known = true;
        for (ClipReview* clip : clips) {
            const std::string name = as_in_json(clip->name);
            std::vector<Finding> kept;
            for (Finding& finding : clip->findings) {
                const auto old = entry->second.find({name, finding.kind});
                const bool is_old = old != entry->second.end();
                const bool is_accepted = is_old && finding.size <= kBaselineGrowth * old->second;
                if (is_old && !is_accepted) finding.text += fmt::format("; it was {:.1f} in the baseline", old->second);
                (is_accepted ? clip->accepted : kept).push_back(std::move(finding));
            }
            clip->findings = std::move(kept);
        }
    }
    if (!any_known)
        files[0].notes.warn("the baseline {} names none of these files, so it accepts nothing", path_text(baseline));
}

}  // namespace rigbake
