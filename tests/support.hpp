#pragma once

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "rigbake/anim/pose.hpp"
#include "rigbake/bake/batch.hpp"

namespace rigbake {

using testing::HasSubstr;

constexpr double kMm = 0.001;

[[nodiscard]] Path source_file(const std::string& relative);
/// "tall" or "stocky".
[[nodiscard]] Path sample(const std::string& name);

/// A path in a folder that is the running test's own, and is removed after it.
[[nodiscard]] Path scratch(const std::string& name);
Path write_scratch(const std::string& name, const std::string& bytes);

/// A file as the library reads it.
struct Loaded {
    Asset asset;
    Character character;
    Notes notes;

    [[nodiscard]] const Clip& clip(const std::string& name = "") const;
    /// By role or name.
    [[nodiscard]] int joint(const std::string& name) const;
    [[nodiscard]] Affine world(const std::string& joint, int frame, const std::string& clip_name = "") const;
    [[nodiscard]] Vec3 position(const std::string& joint, int frame) const { return world(joint, frame).position; }
    [[nodiscard]] Quat rotation(const std::string& joint, int frame) const {
        return orientation(world(joint, frame).basis);
    }
    /// The joint's turn in the world from the rest pose.
    [[nodiscard]] Quat turn(const std::string& joint, int frame) const;
    [[nodiscard]] int frames() const { return clip().frames; }
};

[[nodiscard]] Loaded load(const Path& path, const SourceSettings& settings = {});

/// Only the named clip of a sample, after `edit` has changed the asset.
[[nodiscard]] Loaded sample_clip(const std::string& name, const std::string& clip,
                                 const std::function<void(Loaded&)>& edit = {});

/// Writes the asset's skeleton, clips and meshes as a new GLB.
[[nodiscard]] Path save(const Asset& asset, bool meshes = true);

struct Baked : Loaded {
    FileResult result;

    [[nodiscard]] Footsteps footsteps() const { return result.clips.at(0).footsteps.value_or(Footsteps()); }
};

/// Runs the whole pipeline. A failure is in the result.
[[nodiscard]] FileResult try_bake(const Path& input, const std::string& config, const Path& output);

/// Bakes, and reads the output back. Throws on failure.
[[nodiscard]] Baked bake(const Path& input, const std::string& config = "{}", const std::string& extension = ".glb");

/// `layers` is the text inside the config's list.
[[nodiscard]] Baked bake_layers(const Loaded& input, const std::string& layers);

/// The farthest that a point `lever` along any axis of a node of `a` is from that of its namesake in `b`.
[[nodiscard]] double worst_distance(const Loaded& a, const Loaded& b, double lever = 0.1);

[[nodiscard]] std::string all_notes(const Notes& notes);
[[nodiscard]] std::string json_vector(const Vec3& v);

}  // namespace rigbake
