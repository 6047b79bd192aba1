// Bodies that have no legs, and those that only seem so.

#include "rigbake/body/legless.hpp"
#include "body/puppet.hpp"
#include "rigbake/body/hierarchy.hpp"

namespace rigbake {
namespace {

/// A robe from `hem` up, and a head. Its shoulders are 1.4 m high.
Puppet robe(double hem = 0) {
    return Puppet()
        .chain("", {"Body", "Chest", "Head"}, {{0, 0.9, 0}, {0, 1.15, 0}, {0, 1.5, 0}, {0, 1.75, 0}})
        .box("Body", {-0.15, hem, -0.15}, {0.15, 0.9, 0.15});
}

Puppet with_arms(Puppet puppet, const std::vector<std::string>& names = {"@Arm", "@ForeArm", "@Hand"}) {
    return puppet.chain("Chest", names, {{0.25, 1.4, 0}, {0.5, 1.35, -0.02}, {0.75, 1.3, 0}, {0.85, 1.28, 0}});
}

Puppet mage(double hem = 0) {
    return with_arms(robe(hem));
}

Puppet mage_with_low_pair(const std::vector<std::string>& names) {
    return mage().chain("Body", names, {{0.1, 0.85, 0}, {0.12, 0.5, 0.02}, {0.14, 0.1, 0}, {0.14, 0, 0}});
}

std::string config_onto(const Path& target, const std::string& more = "") {
    return fmt::format(R"({{"retarget": {{"target": "{}"}}{}}})", path_text(target), more);
}

Vec3 upper_arm_line(const Loaded& loaded, const std::string& end, int frame) {
    return loaded.position(end, frame) - loaded.position("left_upper_arm", frame);
}

/// Of the corners of the robe's hem, on each frame.
std::vector<double> hem_heights(const Loaded& baked, double hem) {
    std::vector<double> heights(baked.frames(), HUGE_VAL);
    for (int f = 0; f < baked.frames(); ++f) {
        for (const double x : {-0.15, 0.15}) {
            for (const double z : {-0.15, 0.15})
                heights[f] = std::min(heights[f], (baked.world("Body", f) * Vec3(x, hem - 0.9, z)).y);
        }
    }
    return heights;
}

TEST(Legless, ATargetTakesTheArmsAndTravelAndGainsNoJointOrFootstep) {
    const Path target = mage().saved();
    const Loaded walk = sample_clip("tall", "walk");
    const Baked baked = walk_on(target);
    EXPECT_THAT(all_notes(load(target).notes), HasSubstr("it has no legs"));
    EXPECT_THAT(all_notes(baked.result.notes), testing::Not(HasSubstr("stand-in")));
    EXPECT_EQ(baked.asset.skeleton.size(), load(target).asset.skeleton.size());
    EXPECT_THAT(baked.footsteps().steps, testing::IsEmpty());
    EXPECT_THAT(baked.result.clips.at(0).misses, testing::IsEmpty());
    EXPECT_THAT(baked.result.clips.at(0).added_faults, testing::IsEmpty());
    const int last = baked.frames() - 1;
    const auto way = [&](const Loaded& own) { return own.position("hips", last).z - own.position("hips", 0).z; };
    EXPECT_NEAR(way(baked) / way(walk), 0.95, 0.05);
    for (int f = 0; f <= last; f += 8) {
        EXPECT_LT(angle_between(upper_arm_line(baked, "left_lower_arm", f), upper_arm_line(walk, "left_lower_arm", f)),
                  5 * kDegree);
    }
}

TEST(Legless, ATargetBobsAtItsModelledHeight) {
    for (const double hem : {0.0, 0.5}) {
        const auto [low, high] = std::ranges::minmax(hem_heights(walk_on(mage(hem).saved()), hem));
        EXPECT_GT(low, std::max(hem - 0.08, -kMm));
        EXPECT_LT(high, hem + 0.06);
        EXPECT_GT(high - low, 0.01);
    }
}

TEST(Legless, ARobeDoesNotSinkWhenItsSourceCrouches) {
    const Loaded crouch = sample_clip("tall", "idle", [](Loaded& own) {
        PoseEditor pose(own.asset.skeleton, own.asset.clips[0]);
        for (int f = own.frames() / 2; f < own.frames(); ++f) {
            pose.seek(f);
            pose.move_to(own.joint("hips"), pose.position(own.joint("hips")) - kUp * 0.3);
        }
    });
    EXPECT_GT(std::ranges::min(hem_heights(bake(crouch.asset.path, config_onto(mage().saved())), 0)), -kMm);
}

TEST(Legless, ArmsOfOneBoneSwingWhetherNamedAsArmsOrAsShoulders) {
    const Loaded walk = sample_clip("tall", "walk");
    for (const std::string name : {"@Arm", "@Shoulder"}) {
        const Baked baked =
            walk_on(robe().chain("Chest", {name, "@Hand"}, {{0.25, 1.4, 0}, {0.75, 1.4, 0}, {0.85, 1.4, 0}}).saved());
        for (int f = 0; f < baked.frames(); f += 8) {
            EXPECT_LT(angle_between(upper_arm_line(baked, "left_hand", f), upper_arm_line(walk, "left_hand", f)),
                      5 * kDegree);
        }
    }
}

TEST(Legless, AHandIsKeptOutOfAWideRobe) {
    const Path target = mage().box("Body", {-0.32, 0.4, -0.4}, {0.32, 1, 0.4}).saved();
    const auto out = [&](const std::string& layers) {
        const Baked baked = bake(sample_clip("tall", "idle").asset.path, config_onto(target, layers));
        return (inverse(baked.world("Body", 0)) * baked.position("left_hand", 0)).x;
    };
    EXPECT_GT(out(""), out(R"(, "layers": [])") + 0.01);
}

TEST(Legless, AFrameOfMotionInTheNodesGivesWayToTheBindPose) {
    Loaded posed = load(mage().saved());
    posed.asset.skeleton.joints[posed.joint("LeftArm")].rest.rotation = rotation_about(kForward, -kPi / 4);
    posed.asset.skeleton.joints[posed.joint("Head")].rest.rotation = yaw_rotation(kPi / 4);
    posed.asset.skeleton.joints[posed.joint("Body")].rest.scale = {1.1, 1 / 1.21, 1.1};
    const Baked baked = walk_on(save(posed.asset));
    EXPECT_NEAR(glm::length(baked.world("Body", 0).basis[1]), 1, 1e-3);
    EXPECT_LT(angle_between(baked.rotation("Head", 0), walk_on(mage().saved()).rotation("Head", 0)), kDegree);
}

TEST(Legless, ASourceDrivesTheUpperBodyOverLegsThatStand) {
    for (const std::string clip : {"idle", "walk"}) {
        const Baked source = bake(sample_clip("tall", clip).asset.path, config_onto(mage().saved()));
        const Baked baked = bake(source.asset.path, config_onto(sample("tall"), R"(, "layers": [])"));
        const int last = baked.frames() - 1;
        for (int f = 0; f <= last; f += 8) {
            EXPECT_LT(
                angle_between(upper_arm_line(baked, "left_lower_arm", f), upper_arm_line(source, "left_lower_arm", f)),
                kDegree);
            EXPECT_NEAR(baked.position("left_foot", f).y, baked.character.rest[baked.joint("left_foot")].position.y,
                        0.01);
        }
        const double way = glm::distance(baked.position("left_foot", last), baked.position("left_foot", 0));
        EXPECT_TRUE(clip == "idle" ? way < kMm : way > 1) << clip << " goes " << way;
    }
}

TEST(Legless, APairOfBonesInTheRobeMustBeNamedAsClothes) {
    const auto has_none = [](const Puppet& puppet) { return is_legless(anatomical(load(puppet.saved()).character)); };
    EXPECT_TRUE(has_none(mage_with_low_pair({"@Skirt"})));
    EXPECT_TRUE(has_none(mage_with_low_pair({"@Skirt1", "@Skirt2", "@Skirt3"})));
    EXPECT_FALSE(has_none(mage_with_low_pair({"@Probe"})));
}

TEST(Legless, NamedArmsThatHangBelowEveryOtherJointAreNotLegs) {
    const Puppet hanging = robe().chain("Chest", {"@Arm", "@ForeArm", "@Hand"},
                                        {{0.25, 1.4, 0}, {0.27, 1, 0.02}, {0.27, 0.6, 0}, {0.27, 0.5, 0}});
    EXPECT_TRUE(is_legless(load(hanging.saved()).character));
}

TEST(Legless, ASocketAtTheEndOfAnArmIsNoHand) {
    const Loaded loaded = load(robe().chain("Chest", {"@Arm", "~@HandSlot"}, {{0.25, 1.4, 0}, {0.75, 1.4, 0}}).saved());
    EXPECT_TRUE(is_legless(anatomical(loaded.character)));
    EXPECT_EQ(loaded.character.rig.sides[0].hand, kNoJoint);
}

TEST(Legless, WhatMayHaveLegsOrIsNoUprightBodyIsRefused) {
    const std::vector<Vec3> level{{0, 0.5, -0.6}, {0, 0.5, 0}, {0, 0.5, 0.4}, {0, 0.5, 0.7}};
    const std::map<std::string, Puppet> bodies{
        {"one leg", mage().chain("Body", {"LeftUpLeg", "LeftLeg"}, {{0.1, 0.9, 0}, {0.1, 0.5, 0}, {0.1, 0, 0}})},
        {"unlike legs",
         mage()
             .chain("Body", {"n1"}, {{0.1, 0.9, 0}, {0.1, 0, 0}})
             .chain("Body", {"n2", "n3", "n4"}, {{-0.1, 0.5, 0}, {-0.1, 0.4, 0}, {-0.1, 0.3, 0}, {-0.1, 0, 0}})},
        {"wings", with_arms(robe(), {"@Wing1", "@Wing2", "@Wing3"})},
        {"no arms", robe()},
        {"a fish", Puppet()
                       .chain("", {"Body", "Chest", "Head"}, level)
                       .chain("Chest", {"@Arm", "@ForeArm"}, {{0.1, 0.5, 0.2}, {0.3, 0.45, 0.2}, {0.5, 0.4, 0.2}})},
        {"only arms", with_arms(Puppet().chain("", {"Chest", "~Head"}, {{0, 1.35, 0}, {0, 1.5, 0}}))}};
    for (const auto& body : bodies) {
        EXPECT_THAT([&] { return walk_on(body.second.saved()); },
                    testing::ThrowsMessage<UsageError>(HasSubstr("retargeting: found no")))
            << body.first;
    }
}

TEST(Legless, AWalkLoopsThoughARootBoneStaysBehind) {
    const Puppet rooted = with_arms(Puppet().chain("", {"~Root", "Body", "Chest", "Head"},
                                                   {{0, 0, 0}, {0, 0.9, 0}, {0, 1.15, 0}, {0, 1.5, 0}, {0, 1.75, 0}}));
    EXPECT_TRUE(walk_on(rooted.saved()).result.clips.at(0).loops);
}

TEST(Legless, ArmsWithNoNamesAreFoundWithAWarning) {
    const Puppet jointed = with_arms(robe(), {"@n1", "@n2", "@n3"});
    const Puppet headless = Puppet()
                                .chain("", {"n0"}, {{0, 0.9, 0}, {0, 1.75, 0}})
                                .box("n0", {-0.15, 0, -0.15}, {0.15, 0.9, 0.15})
                                .chain("n0", {"@n2", "@n1"}, {{0, 1.45, 0}, {0.25, 1.4, 0}, {0.7, 1.1, 0}});
    for (const Puppet& puppet : {jointed, headless}) {
        const Path target = puppet.saved();
        EXPECT_THAT(all_notes(load(target).notes), HasSubstr(R"("Leftn1" is taken for its left arm)"));
        EXPECT_GT(angle_between(walk_on(target).turn("Leftn1", 0), kNoRotation), 20 * kDegree);
    }
}

TEST(Legless, APropThatGoesThroughTheFloorIsNamed) {
    const auto notes_with = [](double reach) {
        return all_notes(walk_on(mage().box("LeftHand", {0.8, 1.27, 0}, {reach, 1.3, 0.03}).saved()).result.notes);
    };
    EXPECT_THAT(notes_with(2.2), testing::ContainsRegex("what \"LeftHand\" .* through the floor"));
    EXPECT_THAT(notes_with(1.1), testing::Not(HasSubstr("through the floor")));
}

}  // namespace
}  // namespace rigbake
