// What must hold for every layer, on characters that seeded random numbers have moved, scaled and given other axes.

#include <random>

#include "layers/bodies.hpp"

namespace rigbake {
namespace {

/// In the character's own frame and leg lengths, so that each means the same on any of them.
const std::vector<std::string> kBlendingLayers{
    R"("type": "foot_roll")",
    R"("type": "aim", "target": {"point": [2, 2, 3], "space": "character", "unit": "leg"}, "head": {"neck_share": 0.3})",
    R"("type": "effector", "joint": "left_hand", "position": [0.7, 1.5, 0.8], "space": "character", "unit": "leg", "pull": 1)"};

std::string layers_with(const std::string& more) {
    std::string text;
    for (const std::string& layer : kBlendingLayers)
        text += fmt::format("{}{{{}{}}}", text.empty() ? "" : ",", layer, more);
    return text;
}

class Property : public testing::TestWithParam<int> {
protected:
    double between(double low, double high) {
        return low + (high - low) * static_cast<double>(random_()) / std::mt19937::max();
    }

    std::mt19937 random_{static_cast<unsigned>(GetParam())};
    const Transform top_{Vec3(0), yaw_rotation(between(-kPi, kPi)), Vec3(std::exp(between(-3, 3)))};
    const Loaded plain_ = sample_clip(GetParam() % 2 == 0 ? "tall" : "stocky", "walk");
    const Loaded changed_ = sample_clip(GetParam() % 2 == 0 ? "tall" : "stocky", "walk", [&](Loaded& l) {
        randomise_bone_axes(l, GetParam());
        put_under(l, top_);
    });

    /// The farthest that a joint of `changed` is from where `top_` would take that of `plain`, at the plain size.
    double worst_apart(const Loaded& plain, const Loaded& changed, const Affine& top) {
        double worst = 0;
        for (const char* joint : {"hips", "head", "left_toes", "right_lower_leg", "left_hand", "right_lower_arm"}) {
            for (int f = 0; f < plain.frames(); ++f)
                worst =
                    std::max(worst, glm::distance(plain.position(joint, f), inverse(top) * changed.position(joint, f)));
        }
        return worst;
    }
};

TEST_P(Property, LayersDoNotDependOnSizeHeadingBoneAxesUnitOrUpAxis) {
    const Loaded as_fbx = bake(changed_.asset.path, R"({"output": {"fbx_unit": "inch", "fbx_up": "z"}})", ".fbx");
    const Baked expected = bake_layers(plain_, layers_with(""));
    for (const Loaded* input : {&changed_, &as_fbx})
        EXPECT_LT(worst_apart(expected, bake_layers(*input, layers_with("")), to_affine(top_)), 0.1 * kMm);
}

TEST_P(Property, RetargetingDoesNotEither) {
    const Path other = sample(GetParam() % 2 == 0 ? "stocky" : "tall");
    const auto onto = [](const Path& source, const Path& target) {
        return bake(source, fmt::format(R"({{"retarget": {{"target": "{}"}}}})", path_text(target)));
    };
    EXPECT_LT(worst_apart(onto(plain_.asset.path, other), onto(changed_.asset.path, other), {}), 0.1 * kMm);
    EXPECT_LT(worst_apart(onto(other, plain_.asset.path), onto(other, changed_.asset.path), to_affine(top_)),
              0.1 * kMm);
}

TEST_P(Property, WeightZeroChangesNothingAndAnyOtherKeepsBoneLengths) {
    EXPECT_LT(worst_distance(changed_, bake_layers(changed_, layers_with(R"(, "weight": 0)"))), 1e-9);
    const Baked baked = bake_layers(changed_, layers_with(fmt::format(R"(, "weight": {})", between(0.1, 1))));
    EXPECT_GT(worst_distance(changed_, baked), 0.01 * top_.scale.x);
    const Skeleton& skeleton = baked.asset.skeleton;
    for (int j = baked.joint("hips") + 1; j < skeleton.size(); ++j) {
        for (int f = 0; f < baked.frames(); ++f)
            EXPECT_NEAR(glm::length(local_at(skeleton, baked.clip(), j, f).translation),
                        glm::length(skeleton[j].rest.translation), 1e-6);
    }
}

TEST_P(Property, WriteThenReadIsTheIdentity) {
    for (const char* format : {".glb", ".gltf", ".fbx"})
        EXPECT_LT(worst_distance(changed_, bake(changed_.asset.path, "{}", format)), 0.01 * kMm * top_.scale.x)
            << format;
}

TEST_P(Property, ReducedKeysStayWithinTheirToleranceInEitherFormat) {
    const double size = top_.scale.x;
    const double tolerance_mm = between(0.5, 3) * std::max(size, 0.2);
    for (const char* format : {".glb", ".fbx"}) {
        const Baked full = bake(changed_.asset.path, R"({"output": {"meshes": false}})", format);
        const Baked reduced =
            bake(changed_.asset.path,
                 fmt::format(R"({{"output": {{"meshes": false, "tolerance_mm": {}}}}})", tolerance_mm), format);
        const double error = worst_distance(full, reduced, 0.03 / size);
        EXPECT_LE(error, tolerance_mm * kMm) << format;
        EXPECT_GT(error, 0.5 * tolerance_mm * kMm) << format;
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Property, testing::Range(1, 5));

}  // namespace
}  // namespace rigbake
