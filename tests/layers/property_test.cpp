// What must hold for every layer, on characters that seeded random numbers have moved, scaled and given other axes.

#include <random>

#include "layers/bodies.hpp"
#include "rigbake/base/json.hpp"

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

/// Changes to a source, which is the plain walk, seen through a retarget onto the other sample.
class SourceProperty : public Property {
protected:
    [[nodiscard]] Baked retargeted(const std::function<void(Loaded&)>& edit) const {
        Loaded source = plain_;
        edit(source);
        return retargeted(save(source.asset));
    }
    [[nodiscard]] static Baked retargeted(const Path& source, Json config = Json::object()) {
        config["retarget"]["target"] = path_text(sample(GetParam() % 2 == 0 ? "stocky" : "tall"));
        return bake(source, config.dump());
    }
    /// Moves the clip and leaves the rest pose where it is.
    static void move_clip(Loaded& source, const Quat& turn, const Vec3& shift) {
        const Skeleton& skeleton = source.asset.skeleton;
        int top = source.joint("hips");
        while (skeleton[top].parent != kNoJoint) top = skeleton[top].parent;
        PoseEditor pose(skeleton, source.asset.clips[0]);
        for (int f = 0; f < source.frames(); ++f) {
            pose.seek(f);
            pose.restore(top, Affine{glm::mat3_cast(turn), shift} * pose.world(top));
        }
    }

    const Baked expected_ = retargeted(plain_.asset.path);
};

TEST_P(SourceProperty, MovingTheClipMovesTheResultAlongItsFloor) {
    const Vec3 shift(between(-20, 20), between(0.5, 3) * (GetParam() % 2 == 0 ? -1 : 1), between(-20, 20));
    const Baked moved = retargeted([&](Loaded& l) { move_clip(l, kNoRotation, shift); });
    const Vec3 scaled = flattened(shift) * expected_.character.leg_length / plain_.character.leg_length;
    EXPECT_LT(worst_apart(expected_, moved, {Mat3(1), scaled}), kMm);
}

TEST_P(SourceProperty, TurningTheClipTurnsItsTransfer) {
    const Quat turn = yaw_rotation(between(-kPi, kPi));
    Loaded turned = plain_;
    move_clip(turned, turn, Vec3(0));
    const Json alone{{"layers", Json::array()}};
    EXPECT_LT(worst_apart(retargeted(plain_.asset.path, alone), retargeted(save(turned.asset), alone),
                          {glm::mat3_cast(turn), Vec3(0)}),
              0.1 * kMm);
}

TEST_P(SourceProperty, AnotherUpAxisInTheClipAloneChangesNothing) {
    const Quat turn = rotation_about(kLeft, GetParam() % 2 == 0 ? kPi : kPi / 2);
    EXPECT_LT(worst_apart(expected_, retargeted([&](Loaded& l) { move_clip(l, turn, Vec3(0)); }), {}), 1 * kMm);
}

TEST_P(SourceProperty, NamesThatSayNothingChangeNothing) {
    const Baked renamed = retargeted([&](Loaded& l) {
        for (Joint& joint : l.asset.skeleton.joints) joint.name = fmt::format("n{}", random_());
    });
    EXPECT_LT(worst_apart(expected_, renamed, {}), 0.1 * kMm);
}

TEST_P(SourceProperty, AHigherRateIsTransferredToTheSamePosesOnTheOldFrames) {
    const int factor = GetParam() + 1;
    Asset dense = plain_.asset;
    dense.clips[0] = resample(plain_.clip(), plain_.clip().fps * factor);
    const Baked sparse_result = retargeted(plain_.asset.path, {{"layers", Json::array()}});
    const Baked dense_result = retargeted(save(dense), {{"layers", Json::array()}});
    ASSERT_EQ(dense_result.frames() - 1, (sparse_result.frames() - 1) * factor);
    for (const char* joint : {"hips", "head", "left_toes", "right_lower_leg", "left_hand"}) {
        for (int f = 0; f < sparse_result.frames(); ++f)
            EXPECT_LT(glm::distance(sparse_result.position(joint, f), dense_result.position(joint, f * factor)), kMm)
                << joint;
    }
}

TEST_P(SourceProperty, AMirroredSourceGivesAMirroredResult) {
    const Baked mirrored = retargeted(bake_layers(plain_, R"({"type": "mirror"})").asset.path);
    for (const std::string part : {"_toes", "_lower_leg", "_hand"}) {
        for (int f = 0; f < expected_.frames(); ++f) {
            EXPECT_LT(glm::distance(expected_.position("left" + part, f) * Vec3(-1, 1, 1),
                                    mirrored.position("right" + part, f)),
                      2 * kMm)
                << part;
        }
    }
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
INSTANTIATE_TEST_SUITE_P(Seeds, SourceProperty, testing::Range(1, 3));

}  // namespace
}  // namespace rigbake
