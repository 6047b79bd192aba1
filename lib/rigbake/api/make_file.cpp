// Arrays become a GLB, so that they are checked, read and understood exactly as a file is.

#include "rigbake/api/convert.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/sound_numbers.hpp"

namespace rigbake::api {
namespace {

template <class... Args>
[[noreturn]] void refuse_arrays(const std::string& name, fmt::format_string<Args...> text, Args&&... args) {
    throw UsageError(name + ": " + fmt::format(text, std::forward<Args>(args)...));
}

/// Nothing for numbers that are too far from a rotation to be one that was rounded or blended.
std::optional<Quat> unit_rotation(double x, double y, double z, double w) {
    const Quat rotation(w, x, y, z);
    const double length = glm::length(rotation);
    return length > 0.5 && length < 2 ? std::optional(rotation / length) : std::nullopt;
}

Skeleton skeleton_of(const std::string& name, const std::vector<Joint>& joints) {
    if (joints.empty()) refuse_arrays(name, "it has no joints; give at least one");
    Skeleton skeleton;
    for (const auto& [joint, parent, t, r, s] : joints) {
        if (parent < kNoJoint || parent >= skeleton.size())
            refuse_arrays(name,
                          "joint \"{}\" has the parent {}; list parents before their children, and give -1 for none",
                          joint, parent);
        const std::optional<Quat> rotation = unit_rotation(r[0], r[1], r[2], r[3]);
        if (!rotation) refuse_arrays(name, "joint \"{}\": its rotation is no unit quaternion; give x, y, z, w", joint);
        skeleton.joints.push_back(
            {valid_utf8(joint), parent, {{t[0], t[1], t[2]}, *rotation, {s[0], s[1], s[2]}}, true});
    }
    return skeleton;
}

rigbake::Clip clip_of(const std::string& name, const Skeleton& skeleton, const Clip& given) {
    if (given.frames < 1) refuse_arrays(name, "clip \"{}\" has no frames; give at least one", given.name);
    if (!(given.fps >= kFpsRange.low && given.fps <= kFpsRange.high))
        refuse_arrays(name, "clip \"{}\" has {:g} frames a second; use {:g} to {:g}", given.name, given.fps,
                      kFpsRange.low, kFpsRange.high);
    const std::size_t joints = skeleton.joints.size();
    const auto require_size = [&](const char* what, const std::vector<float>& values, std::size_t width) {
        if (!values.empty() && values.size() != std::uint64_t{width} * joints * given.frames)
            refuse_arrays(name, "clip \"{}\" has {} numbers for its {}; give {} frames of {} joints of {}", given.name,
                          values.size(), what, given.frames, joints, width);
    };
    require_size("translations", given.translations, 3);
    require_size("rotations", given.rotations, 4);
    require_size("scales", given.scales, 3);
    rigbake::Clip clip = make_clip(valid_utf8(given.name), (given.frames - 1) / given.fps, given.fps, skeleton.size());
    for (std::size_t i = 0; i < given.translations.size(); i += 3)
        clip.tracks[i / 3 % joints].translation.values.emplace_back(given.translations[i], given.translations[i + 1],
                                                                    given.translations[i + 2]);
    for (std::size_t i = 0; i < given.scales.size(); i += 3)
        clip.tracks[i / 3 % joints].scale.values.emplace_back(given.scales[i], given.scales[i + 1],
                                                              given.scales[i + 2]);
    for (std::size_t i = 0; i < given.rotations.size() / 4; ++i) {
        const float* q = &given.rotations[4 * i];
        const std::optional<Quat> rotation = unit_rotation(q[0], q[1], q[2], q[3]);
        if (!rotation)
            refuse_arrays(name,
                          R"(clip "{}", joint "{}", frame {}: its rotation is no unit quaternion; give x, y, z, w)",
                          given.name, skeleton.joints[i % joints].name, i / joints);
        clip.tracks[i % joints].rotation.values.emplace_back(*rotation);
    }
    return clip;
}

}  // namespace

File make_file(const std::string& name, const std::vector<Joint>& joints, const std::vector<Clip>& clips) {
    File file{name, std::nullopt};
    with_public_errors(name, [&] {
        Asset asset{path_from_bytes(name), Format::glb, skeleton_of(name, joints)};
        asset.imported = std::make_shared<Model>();
        for (const Clip& clip : clips) asset.clips.push_back(clip_of(name, asset.skeleton, clip));
        try {
            require_sound_motion(asset, true);
        } catch (const FileError& error) {
            refuse_arrays(name, "{}", error.what());
        }
        for (rigbake::Clip& clip : asset.clips) tidy_channels(clip);
        Notes none;
        file.bytes =
            std::move(encode_asset(asset, std::exchange(asset.clips, {}), "arrays.glb", {}, none).back().bytes);
    });
    return file;
}

}  // namespace rigbake::api
