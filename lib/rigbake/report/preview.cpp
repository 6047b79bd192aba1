#include "rigbake/report/preview.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/base/escape.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/report/preview_data.hpp"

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
    return page;
}

Subject read_subject(const Path& path, const SourceSettings& settings, Notes& notes) {
    Subject subject{read_source(path, settings, notes), {}};
    subject.character = characterise_asset(subject.asset, settings, notes);
    return subject;
}

/// With the target of the config's last aim layer for this clip.
ClipSummary judge_clip(const Subject& subject, const Clip& clip, const Config& config, Notes& notes) {
    BakedClip copy{clip, read_timeline(subject.character, clip)};
    MotionFiles motions(config.source.read);
    LayerContext context{subject.character, subject.asset.clips, std::ref(motions), notes, {}};
    for (const Layer& layer : config.layers) {
        const Aim* aim = std::get_if<Aim>(&layer.settings);
        if (aim == nullptr || !applies_to(layer, clip, subject.asset.path)) continue;
        copy.clip = clip;
        check_layer(*aim, layer.place, context);
        apply_layer(*aim, context, copy);
    }
    ClipSummary summary = summarise(copy);
    summary.after = check_clip(config.check, subject.character, clip, subject.asset.path);
    return summary;
}

Json judged_take(const Subject& subject, int clip, const Config& config, Notes& notes) {
    return clip < 0 ? Json()
                    : take_json(subject.character, subject.asset.clips[clip],
                                judge_clip(subject, subject.asset.clips[clip], config, notes));
}

}  // namespace

void require_preview() {
    static_cast<void>(fill_page(true, "", {}));
}

std::string preview_files(const Path& file, const Path& before, const Config& config, Notes& notes) {
    require_preview();
    Subject subject = read_subject(file, judging_settings(config), notes);
    if (subject.asset.clips.empty())
        subject.asset.clips.push_back(make_clip("rest pose", 0, 30, subject.asset.skeleton.size()));
    Json data{{"after", figure_json(subject, notes)},
              {"before", nullptr},
              {"findings", Json::array()},
              {"clips", Json::array()}};
    for (int i = 0; i < std::ssize(subject.asset.clips) && before.empty(); ++i) {
        data["clips"].push_back({{"name", subject.asset.clips[i].name},
                                 {"before", nullptr},
                                 {"after", judged_take(subject, i, config, notes)},
                                 {"differences", Json::array()}});
    }
    if (!before.empty()) {
        const Subject old =
            read_subject(before, config.retarget.target ? config.source : judging_settings(config), notes);
        data["before"] = figure_json(old, notes);
        // A pair of single clips is meant to be seen together, whatever they are called.
        std::vector<Clip> old_clips = old.asset.clips;
        if (old_clips.size() == 1 && subject.asset.clips.size() == 1) old_clips[0].name = subject.asset.clips[0].name;
        const MotionDifference difference =
            compare_motion(old.asset.skeleton, old_clips, subject.asset.skeleton, subject.asset.clips, {});
        const bool other_skeleton = std::ssize(difference.findings) > subject.asset.skeleton.size() / 2;
        data["findings"] = findings_json(
            other_skeleton ? std::vector<Finding>{{"skeleton", "the skeletons differ, so poses are not compared"}}
                           : difference.findings);
        Config plain;
        plain.check = config.check;
        for (const ClipDifference& clip : difference.clips) {
            const bool compared = !other_skeleton || std::min(clip.first, clip.second) < 0;
            data["clips"].push_back(
                {{"name", clip.name},
                 {"before", judged_take(old, clip.first, plain, notes)},
                 {"after", judged_take(subject, clip.second, config, notes)},
                 {"differences", findings_json(compared ? clip.findings : std::vector<Finding>())}});
        }
    }
    return fill_page(false, path_text(file.filename()), data);
}

std::string preview_bake(const BakedPair& pair) {
    Notes notes;
    Json data{{"after", figure_json(pair.subject, notes)},
              {"before", &pair.source == &pair.subject ? Json("same") : figure_json(pair.source, notes)},
              {"findings", Json::array()},
              {"clips", Json::array()}};
    data["after"]["file"] = path_text(pair.result.job.output.filename());
    data["source"] = path_text(pair.source.asset.path.filename());
    for (std::size_t i = 0; i < pair.clips.size(); ++i) {
        const BakedClip& baked = pair.clips[i];
        const ClipSummary& summary = pair.result.clips[i];
        Json before;
        if (baked.source_clip >= 0) {
            const Clip& clip = pair.source.asset.clips[baked.source_clip];
            ClipSummary old = summarise({clip, read_timeline(pair.source.character, clip)});
            old.after = summary.before;
            before = take_json(pair.source.character, clip, old);
        }
        data["clips"].push_back({{"name", baked.clip.name},
                                 {"before", before},
                                 {"after", take_json(pair.subject.character, baked.clip, summary)},
                                 {"differences", Json::array()}});
    }
    return fill_page(false, path_text(pair.result.job.output.filename()), data);
}

std::string preview_index(const Batch& batch) {
    Json files = Json::array();
    for (const FileResult& result : batch.results) {
        if (result.unmatched) continue;
        Json clips = Json::array();
        for (const Json& clip : result.clips_text.empty() ? Json::array() : Json::parse(result.clips_text))
            clips.push_back({{"name", clip["name"]}, {"quality", clip["quality"]}, {"findings", clip["findings"]}});
        const std::string page = path_text(result.job.page.lexically_proximate(batch.folder));
        files.push_back({{"input", path_text(result.job.input)},
                         {"page", "./" + encode_percent(page)},
                         {"error", result.error},
                         {"clips", clips}});
    }
    return fill_page(true, "Baked clips", files);
}

}  // namespace rigbake
