// The layers that change the motion itself: smooth, pose and warp.

#include <random>

#include "layers/bodies.hpp"
#include "rigbake/layers/edit/low_pass.hpp"

namespace rigbake {
namespace {

double mean_gap(const Loaded& a, const Loaded& b, const std::string& joint) {
    double sum = 0;
    for (int f = 0; f < a.frames(); ++f) sum += glm::distance(a.position(joint, f), b.position(joint, f));
    return sum / a.frames();
}

Quat local_rotation(const Loaded& loaded, const std::string& joint, int frame) {
    return local_at(loaded.asset.skeleton, loaded.clip(), loaded.joint(joint), frame).rotation;
}

Vec3 hips_travel(const Loaded& loaded) {
    return flattened(loaded.position("hips", loaded.frames() - 1) - loaded.position("hips", 0));
}

/// The fastest that a flat foot moves over the ground, in metres a second.
double fastest_flat_foot(const Baked& baked) {
    const Footsteps footsteps = baked.footsteps();
    double fastest = 0;
    for (const Footstep& step : footsteps.steps) {
        const char* toes = step.side == 0 ? "left_toes" : "right_toes";
        for (const PhaseSpan& span : step.phases) {
            if (span.phase != Phase::flat) continue;
            const Vec3 move = baked.position(toes, span.frames.last) - baked.position(toes, span.frames.first);
            const double seconds = baked.clip().time(span.frames.last) - baked.clip().time(span.frames.first);
            fastest = std::max(fastest, glm::length(flattened(move / seconds - footsteps.ground_velocity)));
        }
    }
    return fastest;
}

TEST(LowPass, KeepsALineHasNoLagAndHalvesThePowerAtItsCutoff) {
    std::vector<Vec3> values;
    for (int i = 0; i <= 200; ++i) values.emplace_back(0.3 * i, std::sin(2 * kPi * 0.1 * i), i % 2);
    for (const FilterEnd ends : {FilterEnd::fitted, FilterEnd::pinned, FilterEnd::repeats}) {
        std::vector<Vec3> filtered = values;
        low_pass({0.1, ends, ends}, std::span<Vec3>(filtered));
        for (int i = 0; i <= 200; ++i) EXPECT_NEAR(filtered[i].x, values[i].x, 1e-5);
        for (int i = 50; i <= 150; ++i) {
            EXPECT_NEAR(filtered[i].y, values[i].y / std::sqrt(2), 0.002);
            EXPECT_NEAR(filtered[i].z, 0.5, 1e-5);
        }
    }
}

TEST(Smooth, RemovesJitter) {
    const Loaded clean = sample_clip("tall", "walk", [](Loaded& l) { l.asset.clips[0] = resample(l.clip(), 120); });
    const Loaded noisy = sample_clip("tall", "walk", [](Loaded& l) {
        l.asset.clips[0] = resample(l.clip(), 120);
        std::mt19937 random(18);
        const auto noise = [&] { return (static_cast<double>(random()) / 0x1p31 - 1) * kDegree; };
        for (Track& track : l.asset.clips[0].tracks) {
            for (Quatf& value : track.rotation.values) value *= Quatf(from_axis_angle(Vec3{noise(), noise(), noise()}));
        }
    });
    const Baked baked = bake_layers(noisy, R"({"type": "smooth"})");
    for (const char* joint : {"head", "left_hand", "right_foot"})
        EXPECT_LT(mean_gap(baked, clean, joint), 0.45 * mean_gap(noisy, clean, joint)) << joint;
    const Baked arm = bake_layers(noisy, R"({"type": "smooth", "joints": ["left_upper_arm"]})");
    EXPECT_GT(mean_gap(arm, noisy, "left_hand"), 1 * kMm);
    EXPECT_LT(mean_gap(arm, noisy, "right_hand") + mean_gap(arm, noisy, "left_foot"), 0.001 * kMm);
}

TEST(Smooth, KeepsAPlantedFootStillAndALoopClosed) {
    const Baked planted = bake_layers(sample_clip("tall", "walk"), R"({"type": "foot_roll"})");
    const Baked baked = bake_layers(planted, R"({"type": "smooth", "cutoff_hz": 4})");
    EXPECT_LT(seam_deg(baked), 0.05);
    ASSERT_FALSE(planted.footsteps().steps.empty());
    for (const Footstep& step : planted.footsteps().steps) {
        const char* toes = step.side == 0 ? "left_toes" : "right_toes";
        for (int f = step.frames.first; f <= step.frames.last; ++f)
            EXPECT_LT(glm::distance(baked.position(toes, f), planted.position(toes, f)), 8 * kMm) << toes << f;
    }
}

TEST(PoseLayer, HoldsAPoseOrPlaysAClipOverItsJointsOnly) {
    const Loaded walk = sample_clip("tall", "walk");
    const Loaded run = sample_clip("tall", "run");
    const auto laid = [&](const std::string& keys) {
        return bake_layers(walk, fmt::format(R"({{"type": "pose", "file": "{}", "clip": "run", {}}})",
                                             path_text(sample("tall")), keys));
    };
    const Baked held = laid(R"("time": 0.2, "joints": ["left_upper_arm"])");
    const Baked played = laid(R"("joints": ["spine"])");
    const Baked half = laid(R"("time": 0.2, "weight": 0.5)");
    const Baked added = laid(R"("additive": true)");
    const Baked facing = laid(R"("time": 0.2, "keep_facing": true)");
    const auto expect_same = [](const Quat& a, const Quat& b) { EXPECT_LT(angle_between(a, b), 0.001 * kDegree); };
    for (int f = 0; f < walk.frames(); f += 7) {
        const auto elbow = [](const Loaded& l, int frame) { return local_rotation(l, "left_lower_arm", frame); };
        const int own = f % (run.frames() - 1);
        expect_same(elbow(held, f), elbow(run, 6));
        expect_same(held.rotation("right_hand", f), walk.rotation("right_hand", f));
        expect_same(elbow(played, f), elbow(run, own));
        expect_same(local_rotation(played, "Spine", f), local_rotation(run, "Spine", own));
        expect_same(played.rotation("left_foot", f), walk.rotation("left_foot", f));
        // The walk's forward is its hips' mean heading, which wavers a little.
        EXPECT_LT(angle_between(facing.rotation("right_hand", f), run.rotation("right_hand", 6)), 0.5 * kDegree);
        expect_same(elbow(half, f), blend(elbow(walk, f), elbow(run, 6), 0.5));
        expect_same(elbow(added, f), elbow(walk, f) * glm::conjugate(elbow(run, 0)) * elbow(run, own));
    }
}

TEST(PoseLayer, RetargetsAPoseFromAnotherSkeleton) {
    const Loaded run = sample_clip("stocky", "run", [](Loaded& l) { randomise_bone_axes(l, 5); });
    const Baked baked =
        bake_layers(sample_clip("tall", "walk"),
                    fmt::format(R"({{"type": "pose", "file": "{}", "time": 0.2}})", path_text(run.asset.path)));
    EXPECT_THAT(all_notes(baked.result.notes), HasSubstr("retargeted first"));
    for (const int f : {0, 20}) EXPECT_NEAR(bend_deg(baked, "left", "arm", f), bend_deg(run, "left", "arm", 6), 1);
}

TEST(Warp, ScalesAndTurnsTheTravelWithPlantedFeetAndASteadyChest) {
    for (const Variant& variant : variants_of("walk")) {
        for (const auto& [stride, degrees] : {std::pair{0.6, 60.0}, {1.3, -60.0}}) {
            SCOPED_TRACE(fmt::format("{} {}", variant.name, stride));
            const Loaded& walk = variant.loaded;
            const Baked baked = bake_layers(
                walk, fmt::format(R"({{"type": "warp", "stride": {}, "direction_deg": {}}})", stride, degrees));
            const Vec3 wanted = yaw_rotation(degrees * kDegree) * hips_travel(walk) * stride;
            EXPECT_LT(glm::distance(hips_travel(baked), wanted), 0.01 * glm::length(wanted));
            EXPECT_GE(baked.footsteps().steps.size(), 4U);
            EXPECT_LT(fastest_flat_foot(baked), 0.01);
            EXPECT_LT(seam_deg(baked), 0.1);
            EXPECT_LT(angle_between(baked.rotation("spine", 9), walk.rotation("spine", 9)), 0.01 * kDegree);
        }
    }
}

TEST(Warp, GivesAnInPlaceClipItsSpeedAndLeavesAnIdleAlone) {
    const Loaded still = bake_layers(sample_clip("tall", "walk"), R"({"type": "root_motion", "mode": "in_place"})");
    const Baked baked = bake_layers(still, R"({"type": "warp", "speed_m_s": 1})");
    EXPECT_LT(glm::distance(baked.footsteps().ground_velocity, -kForward), 0.01);
    EXPECT_LT(glm::length(hips_travel(baked)), 1 * kMm);
    EXPECT_LT(fastest_flat_foot(baked), 0.01);
    EXPECT_THAT(try_bake(still.asset.path, R"({"layers": [{"type": "warp", "speed_m_s": 9}]})", scratch("a.glb")).error,
                HasSubstr("times its stride"));

    const Loaded idle = sample_clip("tall", "idle");
    const Baked same = bake_layers(idle, R"({"type": "warp", "stride": 1.2})");
    EXPECT_THAT(all_notes(same.result.notes), HasSubstr("goes nowhere"));
    EXPECT_LT(worst_distance(idle, same), 0.01 * kMm);
}

}  // namespace
}  // namespace rigbake
