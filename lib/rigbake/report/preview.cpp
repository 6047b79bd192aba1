#include "rigbake/report/preview.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/bake/review.hpp"
#include "rigbake/base/escape.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/seal.hpp"
#include "rigbake/report/preview_data.hpp"
#include "rigbake/report/preview_timing.hpp"

namespace rigbake {
namespace {

/// Fills in a page from web/. The data cannot end its script element, since it holds no "<".
std::string fill_page(bool is_index, const std::string& title, const Json& data) {
    // Each is a list of pieces, since compilers limit a string's length.
    static const std::array<std::vector<const char*>, 2> pages{
#include "preview_pages.inc"
    };
    std::string page;
    for (const char* piece : pages.at(is_index ? 1 : 0)) page += piece;
    if (page.empty())
        throw UsageError(
            "this rigbake was built without its preview; install Node.js 18 or later with npm, and configure and build "
            "it again");
    const auto fill = [&](std::string_view mark, const std::string& text) {
        page.replace(page.find(mark), mark.size(), text);
    };
    fill("{{data}}", replace_all(json_text(data, -1), "<", "\\u003c"));
    fill("{{title}}", markup_text(title));
    OutputFile file{{}, std::move(page.append(kBlankSeal))};
    seal(file);
    return std::move(file.bytes);
}

/// The data of a page that `fill_page` wrote, or null.
Json data_of_page(const Path& path) {
    constexpr std::string_view kStart = R"(<script id="data" type="application/json">)";
    const std::string page = is_file(path) ? read_file(path) : "";
    const std::size_t start = page.find(kStart);
    if (start == std::string::npos) return {};
    const std::size_t first = start + kStart.size();
    return Json::parse(page.substr(first, page.find('<', first) - first), nullptr, false);
}

/// One side of `preview`.
struct ShownFile {
    Subject subject;
    MotionFiles motions;
    Config config;
    std::optional<Judge> judge;

    ShownFile(const Path& path, SourceSettings settings, Config own, Notes& notes)
        : motions(own.source.read), config(std::move(own)) {
        settings.read.keep_non_finite = true;
        subject.asset = read_source(path, settings, notes);
        subject.character = characterise_asset(subject.asset, settings, notes);
        judge.emplace(make_judge(config, subject.character, path, std::ref(motions)));
    }
};

/// Each key that is not finite takes the value of the one before it, so that the rest of the clip can be seen.
Clip with_finite_keys(const Skeleton& skeleton, Clip clip) {
    const auto mend = []<class T>(Channel<T>& channel, T held) {
        for (T& value : channel.values) {
            if (std::isfinite(glm::dot(value, value))) held = value;
            value = held;
        }
    };
    for (int j = 0; j < skeleton.size(); ++j) {
        mend(clip.tracks[j].translation, Vec3f(skeleton[j].rest.translation));
        mend(clip.tracks[j].rotation, Quatf(skeleton[j].rest.rotation));
        mend(clip.tracks[j].scale, Vec3f(skeleton[j].rest.scale));
    }
    for (Curve& curve : clip.curves) {
        for (Channel<float>& component : curve.components) mend(component, 0.0F);
    }
    return clip;
}

/// With the target of the config's last aim layer for this clip.
Json judged_take(ShownFile& file, const Clip& own, Notes& notes) {
    const Subject& subject = file.subject;
    const Clip clip = with_finite_keys(subject.asset.skeleton, own);
    BakedClip copy{clip, read_timeline(subject.character, clip)};
    LayerContext context{subject.character, subject.asset.clips, std::ref(file.motions), notes, {}};
    for (const Layer& layer : file.config.layers) {
        const Aim* aim = std::get_if<Aim>(&layer.settings);
        if (aim == nullptr || !applies_to(layer, clip, subject.asset.path)) continue;
        copy.clip = clip;
        check_layer(*aim, layer.place, context);
        apply_layer(*aim, context, copy);
    }
    copy.misses.clear();  // They are those of aiming it a second time.
    ClipSummary summary = summarise(copy);
    summary.after = judge_clip(*file.judge, own);
    return take_json(subject.character, clip, summary);
}

Json clip_data(const std::string& name, Json before, Json after) {
    return {{"name", name}, {"before", std::move(before)}, {"after", std::move(after)}, {"differences", Json::array()}};
}

/// The part of `source` that `baked` shows. `item` is given its timing.
Clip shown_source(const Clip& source, const Clip& baked, Json& item) {
    const Run frames = shown_frames(source, baked);
    item["timing"] = timing_json(source.time(frames.first), baked.source_time.values);
    return slice(source, frames.first, frames.length());
}

Json page_data(Json before, Json after) {
    return {{"after", std::move(after)},
            {"before", std::move(before)},
            {"findings", Json::array()},
            {"clips", Json::array()},
            {"terrains", Json::array()}};
}

/// Takes name their terrains by index, since many clips share one.
void share_terrains(Json& data) {
    Json terrains = Json::array();
    for (Json& clip : data["clips"]) {
        for (const char* side : {"before", "after"}) {
            if (!clip[side].contains("terrain")) continue;
            Json& terrain = clip[side]["terrain"];
            const auto index = std::find(terrains.begin(), terrains.end(), terrain) - terrains.begin();
            if (index == std::ssize(terrains)) terrains.push_back(std::move(terrain));
            terrain = index;
        }
    }
    data["terrains"] = std::move(terrains);
}

std::string player_page(const std::string& title, Json data) {
    share_terrains(data);
    return fill_page(false, title, data);
}

Clip rest_clip(const Skeleton& skeleton) {
    return make_clip("rest pose", 0, 30, skeleton.size());
}

/// The clips of two files side by side, with what `diff` says of them.
void add_compared_clips(ShownFile& old, ShownFile& file, const Tolerances& tolerances, Json& data, Notes& notes) {
    const Asset& first = old.subject.asset;
    const Asset& second = file.subject.asset;
    MotionDifference difference = compare_assets(first, second, tolerances, notes);
    const bool other_skeleton = std::ssize(difference.findings) > second.skeleton.size() / 2;
    data["findings"] = findings_json(
        other_skeleton ? std::vector<Finding>{{"skeleton", "the skeletons differ, so poses are not compared"}}
                       : difference.findings);
    // A pair of single clips is meant to be seen together, whatever they are called.
    if (first.clips.size() == 1 && second.clips.size() == 1 && difference.clips.size() == 2) {
        const std::string text =
            fmt::format(R"(clip "{}" is missing, and "{}" is new)", first.clips[0].name, second.clips[0].name);
        difference.clips = {{second.clips[0].name, 0, 0, {}, {}, {{"missing_clip", text}}}};
    }
    for (ClipDifference& clip : difference.clips) {
        const bool is_paired = std::min(clip.first, clip.second) >= 0;
        Json item = clip_data(clip.name, nullptr, nullptr);
        if (clip.second >= 0) item["after"] = judged_take(file, second.clips[clip.second], notes);
        if (other_skeleton && is_paired) {
            const Clip& source = first.clips[clip.first];
            Clip timed = second.clips[clip.second];
            const SourceTiming timing = match_timing(old.subject.character, source, file.subject.character, timed);
            for (int f = 0; f < timed.frames; ++f)
                timed.source_time.values.push_back(static_cast<float>(timing.start + timing.speed * timed.time(f)));
            item["before"] = judged_take(old, shown_source(source, timed, item), notes);
        } else {
            if (clip.first >= 0) item["before"] = judged_take(old, first.clips[clip.first], notes);
            item["differences"] = findings_json(clip.findings);
            item["excess"] = rounded(std::max(clip.position_mm.size / std::max(tolerances.position_mm, 1e-6),
                                              clip.rotation_deg.size / std::max(tolerances.rotation_deg, 1e-6)));
        }
        data["clips"].push_back(std::move(item));
    }
}

}  // namespace

void require_preview() {
    static_cast<void>(fill_page(true, "", {}));
}

std::string preview_files(const Path& file, const Path& before, const Config& config, const Tolerances& tolerances,
                          Notes& notes) {
    require_preview();
    ShownFile shown(file, judging_settings(config), config, notes);
    Asset& asset = shown.subject.asset;
    Json data = page_data(nullptr, figure_json(shown.subject, notes));
    if (!before.empty()) {
        Config plain;
        plain.check = config.check;
        ShownFile old(before, config.retarget.target ? config.source : judging_settings(config), plain, notes);
        data["before"] = figure_json(old.subject, notes);
        // A golden file and its new bake mostly have one name, and then their folders tell them apart.
        if (before.filename() == file.filename()) {
            data["before"]["file"] = path_text(before);
            data["after"]["file"] = path_text(file);
        }
        add_compared_clips(old, shown, tolerances, data, notes);
    }
    if (data["clips"].empty()) {
        if (asset.clips.empty()) asset.clips.push_back(rest_clip(asset.skeleton));
        for (const Clip& clip : asset.clips)
            data["clips"].push_back(clip_data(clip.name, nullptr, judged_take(shown, clip, notes)));
    }
    return player_page(path_text(file.filename()), std::move(data));
}

std::string preview_bake(const BakedPair& pair) {
    Notes notes;
    const Character& character = pair.subject.character;
    Json data = page_data(&pair.source == &pair.subject ? Json("same") : figure_json(pair.source, notes),
                          figure_json(pair.subject, notes));
    data["after"]["file"] = path_text(pair.result.job.output.filename());
    data["source"] = path_text(pair.source.asset.path.filename());
    if (!pair.index.empty())
        data["index"] =
            "./" + encode_percent(path_text(pair.index.lexically_proximate(pair.result.job.page.parent_path())));
    for (std::size_t i = 0; i < pair.clips.size(); ++i) {
        const BakedClip& baked = pair.clips[i];
        const ClipSummary& summary = pair.result.clips[i];
        Json item = clip_data(summary.name, nullptr, take_json(character, baked.clip, summary));
        if (baked.source_clip >= 0) {
            const Clip clip = shown_source(pair.source.asset.clips[baked.source_clip], baked.clip, item);
            ClipSummary old = summarise({clip, read_timeline(pair.source.character, clip)});
            old.after = summary.before;
            item["before"] = take_json(pair.source.character, clip, old);
        }
        data["clips"].push_back(std::move(item));
    }
    if (pair.clips.empty()) {
        const Clip rest = rest_clip(character.skeleton);
        data["before"] = nullptr;
        data["clips"].push_back(clip_data(rest.name, nullptr, take_json(character, rest, summarise({rest, {}}))));
    }
    return player_page(path_text(pair.result.job.output.filename()), std::move(data));
}

std::string preview_index(const Batch& batch) {
    // By page, so that a library baked file by file has the index that it would have if baked at once.
    std::map<std::string, Json> entries;
    const Json earlier = data_of_page(batch.index);
    for (const Json& entry : earlier.is_array() ? earlier : Json::array()) {
        const bool is_whole =
            entry.is_object() && entry.value("page", Json()).is_string() && entry.value("clips", Json()).is_array();
        if (!is_whole) continue;
        const std::string page = entry["page"];
        if (is_file(batch.folder / path_from_bytes(decode_percent(page)))) entries[page] = entry;
    }
    for (const FileResult& result : batch.results) {
        if (result.unmatched) continue;
        Json clips = Json::array();
        for (const Json& clip : result.clips_text.empty() ? Json::array() : Json::parse(result.clips_text)) {
            Json& entry = clips.emplace_back(Json{{"missed", missed_goals_json(clip)}});
            for (const char* key : {"name", "quality", "findings", "excused", "added_faults"}) {
                if (clip.contains(key)) entry[key] = clip[key];
            }
        }
        const std::string page = "./" + encode_percent(path_text(result.job.page.lexically_proximate(batch.folder)));
        entries[page] = {
            {"input", path_text(result.job.input)}, {"page", page}, {"error", result.error}, {"clips", clips}};
    }
    Json files = Json::array();
    for (auto& entry : entries) files.push_back(std::move(entry.second));
    return fill_page(true, "Baked clips", files);
}

}  // namespace rigbake
