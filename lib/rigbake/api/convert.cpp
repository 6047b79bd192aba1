#include "rigbake/api/convert.hpp"

#include "rigbake/bake/steps.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake::api {
namespace {

std::vector<Contact> public_contacts(const ClipSummary& summary) {
    std::vector<Contact> contacts;
    if (summary.footsteps) {
        for (const Footstep& step : summary.footsteps->steps) {
            const Part part{step.front ? PartKind::hand : PartKind::foot, step.side};
            contacts.push_back({part_name(part), "ground", step.frames.first, step.frames.last});
        }
    }
    for (const BodyTouch& touch : summary.body_contacts) {
        contacts.push_back({part_name(touch.part), surface_name(touch), touch.frames.first, touch.frames.last});
    }
    return contacts;
}

std::vector<Finding> public_findings(const ClipSummary& summary) {
    std::vector<Finding> findings;
    for (const rigbake::Finding& fault : summary.added_faults)
        findings.push_back({fault.kind, valid_utf8(fault.text), valid_utf8(fault.joint), fault.time, true});
    if (!summary.after) return findings;
    for (const rigbake::Finding& fault : summary.after->findings) {
        const auto is_same = [&](const rigbake::Finding& added) {
            return added.kind == fault.kind && added.joint == fault.joint;
        };
        if (std::ranges::none_of(summary.added_faults, is_same))
            findings.push_back({fault.kind, valid_utf8(fault.text), valid_utf8(fault.joint), fault.time, false});
    }
    return findings;
}

}  // namespace

std::optional<std::string> read_from_disk(const std::string& name) {
    const FileScope disk({});
    const Path path = path_from_bytes(name);
    return is_file(path) ? std::optional(read_file(path)) : std::nullopt;
}

Opened open_file(File file) {
    if (file.name.empty()) throw UsageError("a file has an empty name; give it one");
    Opened opened{path_from_bytes(file.name), nullptr};
    if (!file.bytes) return opened;
    opened.memory = std::make_shared<MemoryFiles>(std::move(file.read));
    opened.memory->add(opened.path, std::move(*file.bytes));
    return opened;
}

OpenedConfig open_config(std::optional<File> file) {
    if (!file) return {{}, std::make_shared<MemoryFiles>()};
    const Opened opened = open_file(std::move(*file));
    const FileScope scope({opened.memory});
    return {load_config(opened.path), opened.memory};
}

void with_public_errors(const std::string& name, const std::function<void()>& work) {
    FileResult result{{path_from_bytes(name)}};
    catch_failure({&result}, work);
    if (result.failure != Failure::none)
        throw Error(result.failure == Failure::config ? Error::Kind::usage : Error::Kind::file,
                    valid_utf8(result.error));
}

void add_messages(const Path& file, const Notes& notes, Messages& messages, const Path& target) {
    for (const Note& note : notes.list) {
        if (note.severity == Severity::detail) continue;
        const bool is_named = !target.empty() && note.text.starts_with(path_text(target) + ": ");
        std::string text = valid_utf8(is_named ? note.text : fmt::format("{}: {}", path_text(file), note.text));
        std::vector<std::string>& list = note.severity == Severity::warning ? messages.warnings : messages.notes;
        if (std::ranges::find(list, text) == list.end()) list.push_back(std::move(text));
    }
}

std::vector<Joint> public_joints(const Skeleton& skeleton) {
    std::vector<Joint> joints;
    for (const rigbake::Joint& joint : skeleton.joints) {
        const auto& [t, r, s] = joint.rest;
        joints.push_back(
            {valid_utf8(joint.name), joint.parent, {t.x, t.y, t.z}, {r.x, r.y, r.z, r.w}, {s.x, s.y, s.z}});
    }
    return joints;
}

Clip public_clip(const Skeleton& skeleton, const rigbake::Clip& clip, const ClipSummary& summary) {
    const std::size_t poses = static_cast<std::size_t>(clip.frames) * skeleton.size();
    Clip made{valid_utf8(clip.name),   clip.fps, clip.frames, {}, {}, {}, clip.duration, public_contacts(summary),
              public_findings(summary)};
    made.translations.reserve(3 * poses);
    made.rotations.reserve(4 * poses);
    made.scales.reserve(3 * poses);
    for (int f = 0; f < clip.frames; ++f) {
        for (int j = 0; j < skeleton.size(); ++j) {
            const Transform local = local_at(skeleton, clip, j, f);
            const Vec3f t(local.translation);
            const Quatf r(local.rotation);
            const Vec3f s(local.scale);
            for (const float value : {t.x, t.y, t.z}) made.translations.push_back(value);
            for (const float value : {r.x, r.y, r.z, r.w}) made.rotations.push_back(value);
            for (const float value : {s.x, s.y, s.z}) made.scales.push_back(value);
        }
    }
    return made;
}

}  // namespace rigbake::api
