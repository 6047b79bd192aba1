// Rigs whose trees, names or markers are not what they should be.

#include "body/puppet.hpp"
#include "rigbake/body/rest_pose.hpp"
#include "rigbake/body/roles/names.hpp"
#include "rigbake/layers/contact/foot_terms.hpp"

namespace rigbake {
namespace {

Puppet back_and_head() {
    return Puppet().chain("", {"b0", "b1", "b2"}, {{0, 0.9, 0}, {0, 1.15, 0}, {0, 1.45, 0}, {0, 1.75, 0}});
}

Puppet plus_arms(Puppet puppet, const std::string& chest = "b1") {
    return puppet.chain(chest, {"@a0", "@a1", "@a2"},
                        {{0.2, 1.38, 0}, {0.45, 1.3, -0.02}, {0.7, 1.22, 0}, {0.8, 1.19, 0}});
}

Puppet plus_legs(Puppet puppet, const std::string& hips = "b0",
                 const std::vector<std::string>& names = {"@g0", "@g1", "@g2"}) {
    return puppet.chain(hips, names, {{0.1, 0.85, 0}, {0.1, 0.48, 0.02}, {0.1, 0.08, 0}, {0.1, 0, 0.2}});
}

Puppet animal_back() {
    return Puppet().chain("", {"Rump", "Back", "Chest"}, {{0, 0.6, -0.4}, {0, 0.6, 0}, {0, 0.6, 0.3}, {0, 0.6, 0.45}});
}

std::vector<Vec3> paw_line(double x, double z) {
    return {{x, 0.55, z}, {x, 0.3, z + 0.03}, {x, 0.05, z}, {x, 0, z + 0.05}};
}

Puppet headless_animal() {
    return animal_back()
        .chain("Rump", {"@h0", "@h1", "@h2"}, paw_line(0.1, -0.4))
        .chain("Chest", {"@f0", "@f1", "@f2"}, paw_line(0.1, 0.35));
}

void expect_role(const Loaded& loaded, const std::string& role, const std::string& name) {
    EXPECT_EQ(loaded.asset.skeleton[loaded.joint(role)].name, name) << role;
}

TEST(MisbuiltRigs, ATreeMayStartAtTheHead) {
    const Puppet back = Puppet().chain("", {"b2", "b1", "b0"}, {{0, 1.75, 0}, {0, 1.4, 0}, {0, 0.9, 0}, {0, 0.8, 0}});
    const Loaded loaded = load(plus_legs(plus_arms(back)).saved());
    expect_role(loaded, "head", "b2");
    expect_role(loaded, "hips", "b0");
    EXPECT_THAT(all_notes(loaded.notes), HasSubstr("taken to start at the head"));
}

TEST(MisbuiltRigs, ABoneThatIsLeftBehindIsNotHungFromItsOwnChild) {
    // The hips carry the legs alone, and the bone that carries the arms has no role.
    const Puppet back =
        Puppet().chain("", {"b0"}, {{0, 0.9, 0}, {0, 0.8, 0}}).chain("", {"b1"}, {{0, 1.4, 0}, {0, 1.42, 0}});
    Puppet puppet = plus_legs(back, "b0", {"@UpLeg", "@Leg", "@Foot"});
    puppet.chain("b1", {"@Arm", "@ForeArm"}, {{0.05, 1.4, 0}, {0.4, 1.3, 0}, {0.7, 1.2, 0}});
    EXPECT_TRUE(load(puppet.saved()).character.rig.has_legs());
}

TEST(MisbuiltRigs, LegsThatHangFromDifferentBonesAreAPairByTheirNames) {
    const Loaded loaded = load(animal_back()
                                   .chain("Chest", {"Head"}, {{0, 0.7, 0.5}, {0, 0.8, 0.8}})
                                   .chain("Rump", {"h0.L", "h1.L", "h2.L"}, paw_line(0.1, -0.4))
                                   .chain("Back", {"h0.R", "h1.R", "h2.R"}, paw_line(-0.1, -0.4))
                                   .chain("Chest", {"f0.L", "f1.L", "f2.L"}, paw_line(0.1, 0.35))
                                   .chain("Back", {"f0.R", "f1.R", "f2.R"}, paw_line(-0.1, 0.35))
                                   .saved());
    ASSERT_TRUE(loaded.character.rig.quadruped);
    expect_role(loaded, "right_upper_leg", "h0.R");
    EXPECT_THAT(all_notes(loaded.notes), HasSubstr(R"(are both moved with "Rump")"));
}

TEST(MisbuiltRigs, ARoundBodyWalksOnTwoNamelessShoes) {
    Puppet puppet = plus_arms(Puppet().chain("", {"b1", "b2"}, {{0, 0.1, 0}, {0, 1.45, 0}, {0, 1.75, 0}}));
    for (const auto& [name, x] : {std::pair{"s0", 0.2}, {"s1", -0.2}}) {
        puppet.chain("", {std::string("~") + name}, {{0, 0.1, 0}});
        puppet.box(name, {x - 0.08, 0, -0.1}, {x + 0.08, 0.1, 0.3});
    }
    const Path target = puppet.saved();
    EXPECT_THAT(all_notes(load(target).notes), HasSubstr(R"("s0" is taken for its left foot)"));
    const Baked baked = walk_on(target);
    double stride = 0;
    for (int frame = 0; frame < baked.frames(); ++frame)
        stride = std::max(stride, baked.position("s0", frame).z - baked.position("s1", frame).z);
    EXPECT_GT(stride, 0.1);
}

TEST(MisbuiltRigs, APropWithBonesInOneHandDoesNotHideTheArms) {
    Puppet puppet = plus_legs(back_and_head());
    puppet.chain("b1", {"@a3", "@a0", "@a1", "@a2"},
                 {{0, 1.38, 0}, {0.2, 1.38, 0}, {0.45, 1.3, -0.02}, {0.7, 1.22, 0}, {0.8, 1.19, 0}});
    puppet.chain("Righta2", {"p0", "p1"}, {{-0.78, 1.2, 0}, {-0.78, 1.2, 0.6}, {-0.78, 1.2, 0.9}});
    expect_role(load(puppet.saved()), "right_hand", "Righta2");
}

TEST(MisbuiltRigs, ANeckWithAHornIsNoArm) {
    Puppet puppet = plus_legs(plus_arms(Puppet().chain("", {"b0", "b1"}, {{0, 0.9, 0}, {0, 1.15, 0}, {0, 1.4, 0}})));
    puppet.chain("b1", {"b2", "b3", "b4"}, {{0, 1.5, 0}, {0, 1.8, 0}, {0.25, 1.9, 0}, {0.3, 1.9, 0}});
    const Loaded loaded = load(puppet.saved());
    expect_role(loaded, "left_upper_arm", "Lefta0");
    expect_role(loaded, "right_upper_arm", "Righta0");
}

TEST(MisbuiltRigs, AFootThatIsNamedForTheOtherSideStaysOnItsLeg) {
    Puppet puppet = plus_arms(back_and_head());
    puppet.chain("b0", {"@UpLeg", "@Leg"}, {{0.1, 0.85, 0}, {0.1, 0.48, 0.02}, {0.1, 0.08, 0}});
    puppet.chain("LeftLeg", {"RightFoot"}, {{0.1, 0.08, 0}, {0.1, 0, 0.2}});
    puppet.chain("RightLeg", {"LeftFoot"}, {{-0.1, 0.08, 0}, {-0.1, 0, 0.2}});
    expect_role(load(puppet.saved()), "left_foot", "RightFoot");
}

TEST(MisbuiltRigs, AShortEndMarkerDoesNotEndAShin) {
    Puppet puppet = plus_arms(back_and_head());
    puppet.chain("b0", {"@Thigh", "@Shin"}, {{0.1, 0.85, 0}, {0.1, 0.48, 0.02}, {0.1, 0, 0}});
    puppet.chain("@Shin", {"~@Shin_end"}, {{0.1, 0.38, 0.02}});
    const Loaded loaded = load(puppet.saved());
    expect_role(loaded, "left_lower_leg", "LeftShin");
    EXPECT_NEAR(loaded.character.leg_length, 0.81, 0.03);
}

TEST(MisbuiltRigs, APelvicBoneMayBeCalledALeg) {
    Puppet puppet = plus_arms(back_and_head());
    puppet.chain("b0", {"@Leg1", "@Leg2", "~@Leg2_end"}, {{0, 0.9, 0}, {0.2, 0.55, 0}, {0.2, 0, 0}});
    expect_role(load(puppet.saved()), "left_upper_leg", "LeftLeg2");
}

TEST(MisbuiltRigs, AHandOnTheTrunkIsAnArmOfOneBone) {
    const Puppet puppet = back_and_head()
                              .chain("b0", {"@Leg"}, {{0.1, 0.85, 0}, {0.1, 0, 0}})
                              .chain("b1", {"@Hand"}, {{0.2, 1.38, 0}, {0.6, 1.3, 0}});
    expect_role(load(puppet.saved()), "left_upper_arm", "LeftHand");
}

TEST(MisbuiltRigs, AHeadOnAControlGoesWithTheNeckThatEndsAtIt) {
    constexpr Vec3 kSkull(0, 0.8, 0.6);
    const Loaded loaded = load(headless_animal()
                                   .chain("Chest", {"Neck", "~Neck_end"}, {{0, 0.65, 0.4}, kSkull})
                                   .chain("Chest", {"Head"}, {kSkull, {0, 0.75, 0.9}})
                                   .saved());
    expect_role(loaded, "neck", "Neck");
}

TEST(MisbuiltRigs, AShoulderBladeMayBeCalledAFrontLeg) {
    const Loaded loaded =
        load(animal_back()
                 .chain("Chest", {"Head"}, {{0, 0.7, 0.5}, {0, 0.8, 0.8}})
                 .chain("Rump", {"@h0", "@h1", "@h2"}, paw_line(0.1, -0.4))
                 .chain("Chest", {"@FrontLeg", "@f0", "@f1", "@f2"},
                        {{0.1, 0.62, 0.3}, {0.1, 0.48, 0.36}, {0.1, 0.28, 0.32}, {0.1, 0.05, 0.35}, {0.1, 0, 0.4}})
                 .saved());
    expect_role(loaded, "left_shoulder", "LeftFrontLeg");
}

TEST(MisbuiltRigs, ATailThatHangsIsNotSwungPastPlumb) {
    const Puppet body = headless_animal().chain("Chest", {"Head"}, {{0, 0.7, 0.5}, {0, 0.8, 0.8}});
    Loaded source =
        load(Puppet(body).chain("Rump", {"Tail", "Tail2"}, {{0, 0.6, -0.5}, {0, 0.6, -0.7}, {0, 0.6, -0.9}}).saved());
    Clip& lowered = source.asset.clips.emplace_back(make_clip("lowered", 0.1, 30, source.asset.skeleton.size()));
    lowered.tracks[source.joint("Tail")].rotation.values = {Quatf(rotation_about(kLeft, -80 * kDegree))};
    const Path horse =
        Puppet(body).chain("Rump", {"Tail", "Tail2"}, {{0, 0.6, -0.5}, {0, 0.45, -0.505}, {0, 0.3, -0.51}}).saved();
    const Baked baked =
        bake(save(source.asset), fmt::format(R"({{"retarget": {{"target": "{}"}}, "layers": []}})", path_text(horse)));
    EXPECT_LT(baked.position("Tail2", 0).z, baked.position("Tail", 0).z + kMm);
}

TEST(MisbuiltRigs, ANamedLimbThatIsInNoLimbIsWarnedOf) {
    Puppet puppet = plus_legs(plus_arms(back_and_head()));
    puppet.chain("b0", {"ForearmL"}, {{0.2, 1, 0}, {0.5, 1, 0}});
    EXPECT_THAT(all_notes(walk_on(puppet.saved()).result.notes), HasSubstr(R"(no limb that was found: "ForearmL")"));
}

TEST(MisbuiltRigs, AForearmMayBeCalledAnUpperArm) {
    Puppet puppet = plus_legs(back_and_head(), "b0", {"@UpLeg", "@Leg", "@Foot"});
    puppet.chain("b1", {"@Shoulder", "@Arm", "@UpperArm", "@Hand"},
                 {{0.08, 1.35, 0}, {0.22, 1.38, 0}, {0.5, 1.38, 0}, {0.78, 1.38, 0}, {0.9, 1.38, 0}});
    expect_role(load(puppet.saved()), "left_lower_arm", "LeftUpperArm");
}

TEST(MisbuiltRigs, ACapeThatReachesTheGroundIsNoPairOfLegs) {
    Puppet puppet = plus_legs(plus_arms(back_and_head()));
    puppet.chain("b0", {"@Cape0", "@Cape1", "~@Cape2"}, {{0.15, 0.8, -0.3}, {0.2, 0.4, -0.45}, {0.2, 0.05, -0.5}});
    const Loaded loaded = load(puppet.saved());
    EXPECT_FALSE(loaded.character.rig.quadruped);
    expect_role(loaded, "left_upper_leg", "Leftg0");
}

TEST(MisbuiltRigs, AHatOfManyBonesIsNoHead) {
    std::vector<Vec3> points;
    for (const double y : {0.9, 1.1, 1.4, 1.5, 1.75, 1.85, 1.95, 2.05, 2.15, 2.25, 2.35}) points.emplace_back(0, y, 0);
    Puppet puppet = plus_legs(Puppet().chain("", {"b0", "b1", "b2", "b3", "t0", "t1", "t2", "t3", "t4", "t5"}, points));
    for (int i = 0; i < 9; ++i)
        puppet.box(i < 4 ? "b1" : "b3", {-0.1, i < 4 ? 1.1 : 1.5, -0.1}, {0.1, i < 4 ? 1.4 : 1.75, 0.1});
    expect_role(load(puppet.saved()), "head", "b3");
}

TEST(MisbuiltRigs, ANamelessHeadOnNamedLegsIsDoubtedToo) {
    Puppet puppet = plus_legs(plus_arms(back_and_head()), "b0", {"@UpLeg", "@Leg", "@Foot"});
    puppet.chain("b2", {"b3"}, {{0, 1.75, 0}, {0, 1.9, 0}});
    EXPECT_THAT(all_notes(load(puppet.saved()).notes), HasSubstr("is taken for the head, but"));
}

TEST(MisbuiltRigs, APartOfAStretchedPropKeepsItsRotation) {
    Loaded loaded = load(plus_legs(plus_arms(back_and_head()))
                             .rigid_box("Staff", "Lefta2", {0.7, 1.2, 0}, {0.75, 1.25, 0.1})
                             .rigid_box("Gem", "Staff", {0.7, 1.2, 0.1}, {0.75, 1.25, 0.15})
                             .saved());
    Character& wizard = loaded.character;
    wizard.skeleton.joints[loaded.joint("Staff")].rest.scale = {0.1, 0.1, 3};
    wizard.skeleton.joints[loaded.joint("Gem")].rest.rotation = rotation_about(kLeft, 30 * kDegree);
    wizard.rest = rest_world(wizard.skeleton);
    EXPECT_TRUE(reference_clip(wizard).tracks[loaded.joint("Gem")].rotation.values.empty());
}

TEST(MisbuiltRigs, OneWhoLiesOnABedIsNotStoodUp) {
    const Loaded lying = sample_clip("tall", "walk", [](Loaded& own) {
        Clip& clip = own.asset.clips[0] = make_clip("lying", 0.1, 30, own.asset.skeleton.size());
        Track& hips = clip.tracks[own.joint("hips")];
        hips.rotation.values = {
            Quatf(rotation_about(kLeft, -kPi / 2) * own.asset.skeleton[own.joint("hips")].rest.rotation)};
    });
    const Baked baked = bake(save(lying.asset), fmt::format(R"({{"retarget": {{"target": "{}"}}, "layers": []}})",
                                                            path_text(sample("stocky"))));
    EXPECT_LT(std::abs(elevation_of(baked.position("head", 0) - baked.position("hips", 0))), 20 * kDegree);
}

TEST(MisbuiltRigs, NamesMayBeInOtherLanguages) {
    const std::vector<std::tuple<const char*, const char*, int>> names{
        {"\u00c9paule G", "shoulder", 0},     {"avant_bras_droit", "lower_arm", 1},
        {"main gauche", "hand", 0},           {"Fu\u00df Rechts", "foot", 1},
        {"Oberschenkel.L", "upper_leg", 0},   {"pieDer", "foot", 1},
        {"brazo_inferior_I", "lower_arm", 0}, {"Bra\u00e7o Esquerdo", "upper_arm", 0},
        {"ginocchio_dx", "lower_leg", 1}};
    for (const auto& [name, role, side] : names) {
        EXPECT_TRUE(read_joint_name(name).suggests(role)) << name;
        EXPECT_EQ(read_joint_name(name).side, side) << name;
    }
}

TEST(MisbuiltRigs, AWordOfTwoMeaningsIsNotTranslatedAlone) {
    for (const char* name : {"Main", "Wing_Main_L", "Pie", "Coxa.L"})
        EXPECT_TRUE(read_joint_name(name).ranks.empty()) << name;
    EXPECT_EQ(read_joint_name("Spine_D").side, kCentre);
    EXPECT_EQ(read_joint_name("R_Chain_Links").side, 1);
}

TEST(MisbuiltRigs, SeparateEyesShowWhichWayABlockyFigureFaces) {
    for (const double front : {1.0, -1.0}) {
        Puppet puppet = back_and_head()
                            .chain("b0", {"@g0", "@g1", "~@g2"}, {{0.1, 0.85, 0}, {0.1, 0.45, 0}, {0.1, 0, 0}})
                            .chain("b1", {"@a0", "@a1", "~@a2"}, {{0.2, 1.38, 0}, {0.45, 1.3, 0}, {0.7, 1.22, 0}})
                            .box("b2", {-0.15, 1.45, -0.15}, {0.15, 1.75, 0.15});
        // Enough of the head's skin is even about its joint that only the eyes tell.
        for (int i = 0; i < 4; ++i) puppet.box("b2", {-0.14, 1.46, -0.14}, {0.14, 1.74, 0.14});
        for (const double x : {0.06, -0.06}) {
            const Vec3 eye(x, 1.65, 0.15 * front);
            puppet.box("b2", eye - 0.015, eye + 0.015);
        }
        const Loaded loaded = load(puppet.saved());
        EXPECT_NEAR(loaded.character.forward.z, front, 1e-6);
        EXPECT_THAT(all_notes(loaded.notes), testing::Not(HasSubstr("little shows")));
    }
}

TEST(MisbuiltRigs, ATreeMayStartAtAFoot) {
    // Each of the left leg's bones runs upwards, so "l2" is the shin and has its joint at the ankle.
    Puppet puppet = Puppet().chain("", {"l3", "l2", "l1", "l0", "b0", "b1", "b2"},
                                   {{0.1, 0, 0.2},
                                    {0.1, 0.08, 0},
                                    {0.1, 0.48, 0.02},
                                    {0.1, 0.85, 0},
                                    {0, 0.9, 0},
                                    {0, 1.15, 0},
                                    {0, 1.45, 0},
                                    {0, 1.75, 0}});
    puppet.chain("l0", {"r0", "r1", "r2", "r3"},
                 {{0, 0.9, 0}, {-0.1, 0.85, 0}, {-0.1, 0.48, 0.02}, {-0.1, 0.08, 0}, {-0.1, 0, 0.2}});
    const Baked baked = walk_on(plus_arms(puppet).saved());
    EXPECT_THAT(all_notes(baked.notes), HasSubstr(R"(taken to start at a foot, "l3")"));
    const Baked usual = walk_on(plus_legs(plus_arms(back_and_head())).saved());
    // As a source too, it moves as a rig with a usual tree does.
    const std::string config = fmt::format(R"({{"retarget": {{"target": "{}"}}}})", path_text(sample("stocky")));
    const Baked from_baked = bake(save(baked.asset), config);
    const Baked from_usual = bake(save(usual.asset), config);
    const auto expect_alike = [](const Baked& a, const std::string& joint, const Baked& b, const std::string& other) {
        for (int frame = 0; frame < a.frames(); ++frame)
            ASSERT_LT(glm::distance(a.position(joint, frame), b.position(other, frame)), 5 * kMm) << joint << frame;
    };
    expect_alike(baked, "l1", usual, "Leftg1");
    expect_alike(baked, "l2", usual, "Leftg2");
    expect_alike(from_baked, "left_foot", from_usual, "left_foot");
}

TEST(MisbuiltRigs, ACharacterInALongCapeDoesNotLendItsHeadToAnother) {
    Puppet puppet;
    for (const auto& [who, z] : {std::pair<std::string, double>{"A", 0}, {"B", -3}, {"C", 3}}) {
        const bool has_cape = who == "B";
        puppet.chain("", {"~" + who + "0", who + "1", who + "2", has_cape ? "Head" : who + "3"},
                     {{0, 0.9, z - 0.2}, {0, 0.9, z}, {0, 1.15, z}, {0, 1.45, z}, {0, 1.75, z}});
        puppet.chain(who + "2", {"@" + who + "4", "@" + who + "5", "@" + who + "6"},
                     {{0.2, 1.38, z}, {0.45, 1.3, z - 0.02}, {0.7, 1.22, z}, {0.8, 1.19, z}});
        puppet.chain(who + "0", {"@" + who + "7", "@" + who + "8", "@" + who + "9", "@" + who + "10"},
                     {{0, 0.9, z}, {0.1, 0.85, z}, {0.1, 0.48, z + 0.02}, {0.1, 0.08, z}, {0.1, 0, z + 0.2}});
        if (has_cape) {
            puppet.chain("B0", {"@Cape0", "@Cape1", "~@Cape2"},
                         {{0.15, 0.8, z - 0.3}, {0.2, 0.4, z - 0.45}, {0.2, 0.05, z - 0.5}});
        }
    }
    const Loaded loaded = load(puppet.saved());
    EXPECT_EQ(loaded.character.characters_in_file.size(), 3);
    expect_role(loaded, "head", "A3");
}

TEST(MisbuiltRigs, ARaisedFootUnderItsControlIsNoLeg) {
    // In a press-up, the arms and the feet look like four legs.
    Puppet puppet =
        Puppet().chain("", {"Hips", "Chest", "Head"}, {{0, 0.4, 0}, {0, 0.45, 0.3}, {0, 0.5, 0.65}, {0, 0.5, 0.9}});
    puppet.chain("Chest", {"@UpperArm", "@LowerArm", "@Hand"},
                 {{0.2, 0.5, 0.5}, {0.2, 0.3, 0.45}, {0.2, 0.05, 0.5}, {0.2, 0, 0.6}});
    puppet.chain("Hips", {"@UpperLeg", "@LowerLeg"}, {{0.1, 0.4, 0}, {0.1, 0.35, -0.4}, {0.1, 0.3, -0.8}});
    puppet.chain("Hips", {"~@FootIK", "@Foot", "~@Foot_end"}, {{0.1, 0.3, -0.8}, {0.1, 0.29, -0.8}, {0.1, 0, -0.8}});
    const Loaded loaded = load(puppet.saved());
    EXPECT_FALSE(loaded.character.rig.quadruped);
    expect_role(loaded, "left_upper_leg", "LeftUpperLeg");
}

TEST(MisbuiltRigs, AnArmThatStartsFarFromTheChestIsDoubted) {
    Puppet puppet = plus_legs(back_and_head());
    puppet.chain("b1", {"@c0", "@c1", "@c2", "@a0", "@a1", "@a2"},
                 {{0.02, 1.38, 0},
                  {0.08, 1.38, 0},
                  {0.25, 1.38, 0},
                  {0.42, 1.38, 0},
                  {0.72, 1.36, 0},
                  {1.02, 1.36, 0},
                  {1.1, 1.36, 0}});
    EXPECT_THAT(all_notes(load(puppet.saved()).notes), HasSubstr("is taken for an upper arm, but"));
}

TEST(MisbuiltRigs, AFootThatIsLongForItsLegIsLiftedHigher) {
    const Loaded walk = sample_clip("tall", "walk");
    Gait gait = read_gait(walk.character, walk.clip(), read_timeline(walk.character, walk.clip()));
    // A foot as long as its leg.
    FootShape& shape = gait.feet[0].shape;
    shape.tip = shape.heel - shape.ball + kForward * walk.character.leg_length;
    const std::vector<std::vector<double>> clearances = swing_clearances(0.01, gait);
    EXPECT_NEAR(std::ranges::max(clearances[0]), 0.02 * gait.scale, kMm);
    EXPECT_NEAR(std::ranges::max(clearances[1]), 0.01 * gait.scale, kMm);
}

}  // namespace
}  // namespace rigbake
