#include "layers/bodies.hpp"

namespace rigbake {
namespace {

std::string effector(const std::string& joint, const std::string& keys) {
    return fmt::format(R"({{"type": "effector", "joint": "{}", {}}})", joint, keys);
}

std::string ramp(const std::string& from, const std::string& to) {
    return fmt::format(
        R"({{"keys": [{{"time": 0, "value": {}}}, {{"time": 4, "value": {}}}], "interpolation": "linear"}})", from, to);
}

/// The idle's first frame, held for four seconds.
Loaded standing(const std::string& name = "tall") {
    return sample_clip(name, "idle", [](Loaded& l) {
        Clip& clip = l.asset.clips[0] = slice(l.clip(), 0, 1);
        clip.frames = 121;
        clip.duration = 4;
    });
}

/// A point 30 cm beyond the right arm, ahead of its shoulder.
Vec3 out_of_reach(const Loaded& l) {
    const double arm = glm::distance(l.position("right_upper_arm", 0), l.position("right_lower_arm", 0)) +
                       glm::distance(l.position("right_lower_arm", 0), l.position("right_hand", 0));
    return l.position("right_upper_arm", 0) + kForward * (arm + 0.3);
}

double worst_move(const Loaded& a, const Loaded& b, const std::string& joint) {
    double worst = 0;
    for (int f = 0; f < a.frames(); ++f)
        worst = std::max(worst, glm::distance(a.position(joint, f), b.position(joint, f)));
    return worst;
}

TEST(Effector, ThePivotFormulaHoldsOnFeetAndHandsWithEverythingKeyed) {
    for (const Variant& variant : variants_of("idle")) {
        const Loaded& idle = variant.loaded;
        for (const std::string joint : {"left_foot", "right_hand"}) {
            SCOPED_TRACE(variant.name + ' ' + joint);
            const Vec3 start = idle.position(joint, 0) + kUp * 0.12;
            const Vec3 move = idle.character.forward * 0.08;
            const Vec3 pivot = start + Vec3(0.03, -0.05, 0.1);
            const Vec3 axis = glm::normalize(Vec3(1, 2, 0.5));
            const Baked baked =
                bake_layers(idle, effector(joint, fmt::format(R"("position": {}, "pivot": {}, "rotation": {})",
                                                              ramp(json_vector(start), json_vector(start + move)),
                                                              ramp(json_vector(pivot), json_vector(pivot - move)),
                                                              ramp(R"({"axis": [1, 2, 0.5], "degrees": 0})",
                                                                   R"({"axis": [1, 2, 0.5], "degrees": 40})"))));
            for (int f = 0; f < idle.frames(); f += 10) {
                const double u = f / 120.0;
                const Quat rotation = glm::angleAxis(40 * kDegree * u, axis);
                const Vec3 p = pivot - move * u;
                EXPECT_LT(glm::distance(baked.position(joint, f), p + rotation * (start + move * u - p)), 0.01 * kMm);
                EXPECT_LT(angle_between(baked.rotation(joint, f), rotation * idle.rotation(joint, f)), 0.001 * kDegree);
                const std::string middle = joint == "left_foot" ? "left_lower_leg" : "right_lower_arm";
                EXPECT_NEAR(glm::distance(baked.position(middle, f), baked.position(joint, f)),
                            glm::distance(idle.position(middle, f), idle.position(joint, f)), 0.01 * kMm);
            }
            for (const char* other : {"hips", "head", "right_foot", "left_hand", "right_upper_arm"})
                EXPECT_LT(worst_move(idle, baked, other), 1e-9) << other;
        }
    }
}

TEST(Effector, SwitchingPivotsDoesNotJump) {
    const Loaded idle = standing();
    const std::string turn = ramp(R"({"axis": [0, 1, 0], "degrees": 0})", R"({"axis": [0, 1, 0], "degrees": 40})");
    const Baked baked = bake_layers(
        idle,
        effector(
            "left_foot",
            R"("offset": [0, 0.05, 0], "pivot": {"keys": [{"time": 0, "value": "heel"}, {"time": 2, "value": "ball"}]}, "rotation": )" +
                turn));
    for (int f = 1; f < baked.frames(); ++f)
        EXPECT_LT(glm::distance(baked.position("left_foot", f), baked.position("left_foot", f - 1)), kMm);
    EXPECT_GT(glm::distance(baked.position("left_toes", 0), baked.position("left_toes", 60)), 50 * kMm);
    EXPECT_LT(glm::distance(baked.position("left_toes", 60), baked.position("left_toes", 120)), 0.01 * kMm);
}

TEST(Effector, ReachInPositionAndInRotationAreIndependent) {
    const Loaded idle = standing();
    const Baked baked = bake_layers(
        idle,
        effector(
            "left_foot",
            R"("offset": [0, 0.2, 0], "rotation": {"axis": [0, 1, 0], "degrees": 40}, "reach_rotation": 0.25, "reach_translation": )" +
                ramp("0", "1")));
    for (int f = 0; f < idle.frames(); f += 20) {
        EXPECT_NEAR(baked.position("left_foot", f).y - idle.position("left_foot", f).y, 0.2 * f / 120, 0.01 * kMm);
        EXPECT_NEAR(angle_between(baked.rotation("left_foot", f), idle.rotation("left_foot", f)) / kDegree, 10, 0.001);
    }
}

TEST(Effector, OrientationZeroIsAFlatFoot) {
    const Baked baked = bake_layers(sample_clip("stocky", "run"),
                                    effector("left_foot", R"("orientation": {"axis": [0, 1, 0], "degrees": 0})"));
    for (int f = 0; f < baked.frames(); ++f)
        EXPECT_LT(angle_between(baked.turn("left_foot", f), kNoRotation), 0.001 * kDegree);
}

TEST(Effector, PullReachesBeyondTheArmSmoothlyWhileTheFeetStay) {
    for (const char* name : {"tall", "stocky"}) {
        const Loaded idle = standing(name);
        const Vec3 goal = out_of_reach(idle);
        const Baked baked = bake_layers(idle, effector("right_hand", fmt::format(R"("position": {}, "pull": {})",
                                                                                 json_vector(goal), ramp("0", "1"))));
        const auto miss = [&](int f) { return glm::distance(baked.position("right_hand", f), goal); };
        EXPECT_NEAR(miss(0), 0.3, 0.01 * kMm);
        EXPECT_EQ(baked.position("head", 0), idle.position("head", 0));
        EXPECT_LT(miss(120), 0.01 * kMm);
        for (int f = 1; f < idle.frames(); ++f) {
            EXPECT_LT(miss(f), miss(f - 1));
            EXPECT_LT(glm::distance(baked.position("head", f), baked.position("head", f - 1)), 5 * kMm);
        }
        EXPECT_LT(std::max(worst_move(idle, baked, "left_toes"), worst_move(idle, baked, "right_foot")), 0.01 * kMm);
    }
}

TEST(Effector, PullNeedsReachAndRespectsOtherEffectors) {
    const Loaded idle = standing();
    const std::string pulling = fmt::format(R"("position": {}, "pull": 1)", json_vector(out_of_reach(idle)));
    EXPECT_LT(worst_distance(idle, bake_layers(idle, effector("right_hand", pulling + R"(, "reach_translation": 0)"))),
              1e-9);
    const Baked both =
        bake_layers(idle, effector("left_hand", R"("weight": 1)") + ',' + effector("right_hand", pulling));
    EXPECT_LT(worst_move(idle, both, "left_hand"), 0.01 * kMm);
    EXPECT_LT(glm::distance(both.position("right_hand", 0), out_of_reach(idle)), 0.01 * kMm);
}

TEST(Effector, ResistKeepsTheBendSoThatPullTakesOver) {
    const Loaded run = sample_clip("tall", "run", [](Loaded& l) {
        Clip& clip = l.asset.clips[0] = slice(l.clip(), 0, 1);
        clip.frames = 121;
        clip.duration = 4;
    });
    const Vec3 goal = run.position("right_upper_arm", 0) + kForward * 0.56;
    const Baked baked = bake_layers(
        run, effector("right_hand",
                      fmt::format(R"("position": {}, "pull": 1, "resist": {})", json_vector(goal), ramp("0", "1"))));
    EXPECT_NEAR(bend_deg(baked, "right", "arm", 120), bend_deg(run, "right", "arm", 0), 0.01);
    for (int f = 1; f < run.frames(); ++f) {
        EXPECT_GT(bend_deg(baked, "right", "arm", f), bend_deg(baked, "right", "arm", f - 1));
        EXPECT_LT(glm::distance(baked.position("right_hand", f), goal), 0.01 * kMm);
    }
}

TEST(Effector, EasesIntoFullExtensionAndStretchesOnlyIfAllowed) {
    const Loaded idle = standing();
    const std::string lowering = fmt::format(R"("offset": {})", ramp("[0, 0.1, 0]", "[0, -0.1, 0]"));
    const Baked eased = bake_layers(idle, effector("left_foot", lowering));
    for (int f = 1; f < idle.frames(); ++f) {
        const double change = bend_deg(eased, "left", "leg", f - 1) - bend_deg(eased, "left", "leg", f);
        EXPECT_THAT(change, testing::AllOf(testing::Gt(-0.01), testing::Lt(1.5)));
    }
    const Baked stretched = bake_layers(idle, effector("left_foot", lowering + R"(, "stretch": 0.2)"));
    EXPECT_NEAR(stretched.position("left_foot", 120).y, idle.position("left_foot", 120).y - 0.1, 0.01 * kMm);
    EXPECT_GT(eased.position("left_foot", 120).y, idle.position("left_foot", 120).y - 0.02);
}

TEST(Effector, AStraightLegStaysDownAndBendsForwards) {
    const Loaded straight = sample_clip(
        "tall", "idle", [](Loaded& l) { l.asset.clips[0] = make_clip("still", 4, 30, l.asset.skeleton.size()); });
    EXPECT_LT(
        worst_move(straight,
                   bake_layers(straight, effector("left_foot", R"("rotation": {"axis": [0, 1, 0], "degrees": 30})")),
                   "left_foot"),
        0.001 * kMm);
    EXPECT_GT(bake_layers(straight, effector("left_foot", R"("offset": [0, 0.2, 0])")).position("left_lower_leg", 0).z,
              0.2);
}

TEST(Effector, AHandThatPassesOverheadDoesNotSpinTheArm) {
    const Loaded idle = standing();
    const Vec3 shoulder = idle.position("right_upper_arm", 0);
    const Vec3 opposite = shoulder - (idle.position("right_hand", 0) - shoulder) * 0.8;
    const Baked baked = bake_layers(
        idle, effector("right_hand", "\"position\": " + ramp(json_vector(opposite + Vec3(0.001, 0, 0.3)),
                                                             json_vector(opposite - Vec3(-0.001, 0, 0.3)))));
    EXPECT_LT(fastest_turn_deg(baked, "right_upper_arm"), 8);
}

TEST(Effector, AnElbowTurnsToItsPoleWhileTheHandStays) {
    const Loaded idle = standing();
    const Vec3 shoulder = idle.position("right_upper_arm", 0);
    const Vec3 goal = shoulder + kForward * 0.35;
    for (const Vec3& side : {-kLeft, -kUp}) {
        const Baked baked =
            bake_layers(idle, effector("right_hand", fmt::format(R"("position": {}, "pole": {})", json_vector(goal),
                                                                 json_vector(shoulder + side))));
        EXPECT_LT(glm::distance(baked.position("right_hand", 0), goal), 0.01 * kMm);
        EXPECT_LT(angle_between(reject(baked.position("right_lower_arm", 0) - shoulder, kForward), side),
                  0.5 * kDegree);
    }
}

TEST(Effector, AnElbowDoesNotFoldFlatAndSaysSo) {
    const Loaded idle = standing();
    const Baked baked = bake_layers(
        idle,
        effector("right_hand", "\"position\": " + json_vector(idle.position("right_upper_arm", 0) + kForward * 0.04)));
    EXPECT_NEAR(bend_deg(baked, "right", "arm", 0), 155, 0.5);
    EXPECT_THAT(all_notes(baked.result.notes), HasSubstr("effector misses its goal"));
}

TEST(Effector, WorksOnAnyLimbGivenItsJoints) {
    const Loaded idle = standing();
    const Baked baked =
        bake_layers(idle, effector("Head", R"("limb": ["Spine", "Spine2"], "offset": [0, -0.05, 0.1])"));
    EXPECT_LT(glm::distance(baked.position("Head", 0), idle.position("Head", 0) + Vec3(0, -0.05, 0.1)), 0.01 * kMm);
}

TEST(Effector, TheReadyConfigsKeepTheBallPlanted) {
    for (const std::string name : {"cigarette", "heel_tap", "door"}) {
        const Baked baked =
            bake(sample_clip("tall", "idle").asset.path,
                 fmt::format(R"({{"extends": "{}"}})", path_text(source_file("configs/" + name + ".json"))));

        const std::string ball = name == "heel_tap" ? "left_toes" : "right_toes";
        for (int f = 24; f <= 93; ++f) {
            EXPECT_LT(glm::distance(baked.position(ball, f), baked.position(ball, 24)), 0.01 * kMm) << name << f;
            EXPECT_LT(angle_between(baked.turn(ball, f) * kUp, kUp), 0.5 * kDegree) << name << f;
        }
    }
}

}  // namespace
}  // namespace rigbake
