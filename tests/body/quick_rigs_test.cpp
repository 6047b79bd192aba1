// Rigs as they are made in a hurry.

#include "body/puppet.hpp"
#include "rigbake/bake/source.hpp"

#include "rigbake/body/roles/names.hpp"

namespace rigbake {
namespace {

using testing::Not;

constexpr Vec3 kHips(0, 0.9, 0);
constexpr Vec3 kChest(0, 1.15, 0);
constexpr Vec3 kNeck(0, 1.4, 0);
constexpr Vec3 kHead(0, 1.5, 0);
constexpr Vec3 kCrown(0, 1.75, 0);
constexpr Vec3 kThigh(0.1, 0.85, 0);
constexpr Vec3 kKnee(0.1, 0.48, 0.02);
constexpr Vec3 kAnkle(0.1, 0.08, 0);
constexpr Vec3 kToe(0.1, 0, 0.2);
constexpr Vec3 kShoulder(0.2, 1.38, 0);
constexpr Vec3 kElbow(0.45, 1.3, -0.02);
constexpr Vec3 kWrist(0.7, 1.22, 0);
constexpr Vec3 kFingertip(0.8, 1.19, 0);

Puppet named_trunk_and_legs() {
    return Puppet()
        .chain("", {"Hips", "Chest", "Neck", "Head"}, {kHips, kChest, kNeck, kHead, kCrown})
        .chain("Hips", {"@UpLeg", "@Leg", "@Foot"}, {kThigh, kKnee, kAnkle, kToe});
}

Puppet person() {
    return named_trunk_and_legs().chain("Chest", {"@Arm", "@ForeArm", "@Hand"},
                                        {kShoulder, kElbow, kWrist, kFingertip});
}

/// With no legs, and no head.
Puppet nameless_trunk() {
    return Puppet()
        .chain("", {"n0", "n1"}, {kHips, kChest, kNeck})
        .chain("n1", {"@n2", "@n3", "@n4"}, {kShoulder, kElbow, kWrist, kFingertip});
}

Puppet nameless_body() {
    return nameless_trunk().chain("n0", {"@n5", "@n6", "@n7"}, {kThigh, kKnee, kAnkle, kToe});
}

/// Front and hind legs of three bones, which hang from these joints.
Puppet with_four_legs(Puppet puppet, const std::string& chest, const std::string& rump) {
    return puppet
        .chain(chest, {"@n4", "@n5", "@n6"}, {{0.1, 0.55, 0.35}, {0.1, 0.3, 0.32}, {0.1, 0.05, 0.35}, {0.1, 0, 0.35}})
        .chain(rump, {"@n7", "@n8", "@n9"}, {{0.1, 0.55, -0.4}, {0.1, 0.3, -0.36}, {0.1, 0.05, -0.4}, {0.1, 0, -0.4}});
}

std::string name_of(const Loaded& loaded, const std::string& role) {
    return loaded.asset.skeleton[loaded.joint(role)].name;
}

std::string findings_of(const Baked& baked) {
    std::string text;
    for (const Flaw& flaw : flaws_of(baked.result.clips)) text += flaw.text + "\n";
    return text;
}

TEST(QuickRigs, TheNodeThatHoldsASkinIsNoJointWhateverItIsCalled) {
    const Loaded loaded = load(nameless_body().chain("n1", {"n8"}, {kNeck, kCrown}).name_skin("Head").saved());
    EXPECT_EQ(loaded.character.rig.head, loaded.joint("n8"));
}

TEST(QuickRigs, EarsOnANamedHeadAreNotArms) {
    const Loaded loaded =
        load(named_trunk_and_legs().chain("Head", {"@Ear", "~@EarTip"}, {{0.15, 1.7, 0}, {0.45, 1.45, 0}}).saved());
    EXPECT_TRUE(loaded.character.rig.has_legs());
    EXPECT_FALSE(loaded.character.rig.has_upper_arms());
}

TEST(QuickRigs, ASkullWithNoNameIsFoundAboveANeckThatHasMoreSkin) {
    Puppet puppet = nameless_body().chain("n1", {"n8", "n9"}, {kNeck, kHead, kCrown});
    puppet.box("n8", {-0.1, 1.4, -0.1}, {0.1, 1.45, 0.1});
    const Loaded loaded = load(puppet.saved());
    EXPECT_EQ(name_of(loaded, "head"), "n9");
    EXPECT_THAT(all_notes(loaded.notes), Not(HasSubstr("fits as well")));
}

TEST(QuickRigs, AHeadThatIsLikeItsNeckIsDoubted) {
    const Loaded loaded = load(nameless_body().chain("n1", {"n8", "n9"}, {kNeck, kHead, kCrown}).saved());
    EXPECT_THAT(all_notes(loaded.notes), HasSubstr(R"("n9" is taken for the head, but "n8" fits as well)"));
}

TEST(QuickRigs, TheAnkleOfALargeBootIsNotItsBall) {
    const Loaded loaded = load(nameless_trunk()
                                   .chain("n1", {"n8"}, {kNeck, kCrown})
                                   .chain("n0", {"@n5", "@n6", "@n7", "@n9"},
                                          {kThigh, {0.1, 0.56, 0.03}, {0.1, 0.25, 0}, {0.1, 0, 0.28}, {0.1, 0, 0.38}})
                                   .saved());
    EXPECT_EQ(name_of(loaded, "left_foot"), "Leftn7");
}

TEST(QuickRigs, AShortUpperArmDoesNotStartAtTheCollarBone) {
    const Loaded loaded = load(named_trunk_and_legs()
                                   .chain("Chest", {"@Shoulder", "@Arm", "@ForeArm", "@Hand"},
                                          {{0.05, 1.38, 0}, kShoulder, {0.27, 1.37, 0}, kWrist, kFingertip})
                                   .saved());
    EXPECT_EQ(name_of(loaded, "left_upper_arm"), "LeftArm");
}

TEST(QuickRigs, LimbsOfOneBoneAreFoundBeyondPelvicAndCollarBones) {
    const Loaded loaded = load(Puppet()
                                   .chain("", {"n0", "n1"}, {kHips, kNeck, kCrown})
                                   .chain("n0", {"@n2", "@n3"}, {kNeck, kShoulder, kWrist})
                                   .chain("n0", {"@n4", "@n5"}, {kHips, {0.15, 0.8, 0}, {0.15, 0, 0}})
                                   .saved());
    EXPECT_EQ(name_of(loaded, "left_upper_leg"), "Leftn5");
    EXPECT_EQ(name_of(loaded, "left_upper_arm"), "Leftn3");
}

TEST(QuickRigs, ATreeThatStartsAtTheChestHasItsArmsWithNoNames) {
    const Loaded loaded = load(Puppet()
                                   .chain("", {"n0", "n1", "n2"}, {{0, 1.35, 0}, kChest, kHips, {0, 0.85, 0}})
                                   .chain("n0", {"n3"}, {kNeck, kCrown})
                                   .chain("n0", {"@n4", "@n5", "@n6"}, {kShoulder, kElbow, kWrist, kFingertip})
                                   .chain("n2", {"@n7", "@n8", "@n9"}, {kThigh, kKnee, kAnkle, kToe})
                                   .saved());
    EXPECT_EQ(name_of(loaded, "left_upper_arm"), "Leftn4");
    EXPECT_EQ(name_of(loaded, "hips"), "n2");
    EXPECT_EQ(name_of(loaded, "head"), "n3");
}

TEST(QuickRigs, ALegWithASideIsPairedWithOneThatHasNone) {
    const Loaded loaded =
        load(Puppet()
                 .chain("", {"n0", "n1", "n8"}, {kHips, kChest, kNeck, kCrown})
                 .chain("n1", {"@n2", "@n3", "@n4"}, {kShoulder, {0.22, 1.1, -0.02}, {0.22, 0.9, 0}, {0.22, 0.8, 0}})
                 .chain("", {"leg1.L", "leg2.L"}, {kThigh, kKnee, {0.1, 0, 0}})
                 .chain("", {"n5", "n6"}, {{-0.1, 0.85, 0}, {-0.1, 0.48, 0.02}, {-0.1, 0, 0}})
                 .saved());
    EXPECT_EQ(name_of(loaded, "left_upper_leg"), "leg1.L");
    EXPECT_EQ(name_of(loaded, "right_upper_leg"), "n5");
}

TEST(QuickRigs, ThighsThatTouchDoNotTearWhenTheTrunkHasNoSkin) {
    const Puppet puppet =
        Puppet()
            .chain("", {"~Hips", "~Chest", "Head"}, {kHips, kChest, kHead, kCrown})
            .chain("Hips", {"@UpLeg", "@Leg", "@Foot"}, {{0.05, 0.85, 0}, {0.05, 0.48, 0.02}, kAnkle, kToe})
            .chain("Chest", {"@Arm", "@ForeArm", "@Hand"}, {kShoulder, kElbow, kWrist, kFingertip});
    EXPECT_THAT(findings_of(walk_on(puppet.saved())), Not(HasSubstr("tear")));
}

TEST(QuickRigs, ABodyInARobeDoesNotWalkOnItsArms) {
    Puppet puppet =
        Puppet()
            .chain("", {"n0"}, {kHips, kCrown})
            .chain("n0", {"@n1", "@n2", "@n3"}, {kShoulder, {0.25, 1.1, 0.02}, {0.25, 0.85, 0}, {0.25, 0.8, 0.1}});
    EXPECT_FALSE(load(puppet.box("n0", {-0.2, 0, -0.2}, {0.2, 0.9, 0.2}).saved()).character.rig.has_legs());
}

TEST(QuickRigs, AnAnimalsHeadIsFoundBesideTheBoneThatCarriesItsFrontLegs) {
    const Loaded loaded =
        load(Puppet()
                 .chain("", {"n0", "n1", "n2"}, {{0, 0.6, -0.4}, {0, 0.6, 0}, {0, 0.7, 0.5}, {0, 0.9, 0.8}})
                 .chain("n1", {"n3"}, {{0, 0.6, 0.35}, {0, 0.5, 0.35}})
                 .chain("n3", {"@n4", "@n5", "@n6"},
                        {{0.1, 0.55, 0.35}, {0.1, 0.3, 0.32}, {0.1, 0.05, 0.35}, {0.1, 0, 0.42}})
                 .chain("n0", {"@n7", "@n8", "@n9"},
                        {{0.1, 0.55, -0.4}, {0.1, 0.3, -0.36}, {0.1, 0.05, -0.4}, {0.1, 0, -0.33}})
                 .saved());
    EXPECT_TRUE(loaded.character.rig.quadruped);
    EXPECT_EQ(name_of(loaded, "head"), "n2");
}

TEST(QuickRigs, AForearmHasNoFoldWhateverItsJointsAreCalled) {
    const Loaded loaded =
        load(named_trunk_and_legs()
                 .chain("Chest", {"@Shoulder", "@Elbow", "@Arm", "@Hand"},
                        {kShoulder, {0.32, 1.38, 0}, {0.45, 1.38, 0}, {0.55, 1.38, 0.23}, {0.6, 1.38, 0.3}})
                 .saved());
    EXPECT_EQ(name_of(loaded, "left_lower_arm"), "LeftArm");
}

TEST(QuickRigs, LegsThatAreMostlyInsideTheBodyStillEndOnTheGround) {
    Puppet sheep = Puppet().chain("", {"Body", "Head"}, {{0, 1, -0.3}, {0, 1, 0.6}, {0, 1.3, 0.9}});
    for (const auto& [leg, z] : {std::pair{"FLeg", 0.3}, {"BLeg", -0.3}}) {
        sheep.chain("Body", {fmt::format("~@{}", leg)}, {{0.3, 0.4, z}});
        for (const auto& [side, x] : {std::pair{"Left", 0.3}, {"Right", -0.3}})
            sheep.box(fmt::format("{}{}", side, leg), {x - 0.1, 0, z - 0.1}, {x + 0.1, 0.95, z + 0.1});
    }
    const Loaded loaded = load(sheep.saved());
    EXPECT_TRUE(loaded.character.rig.quadruped);
    EXPECT_EQ(name_of(loaded, "left_upper_leg"), "LeftBLeg");
}

TEST(QuickRigs, AHatThatHangsFromNoBoneIsWornAndAChairStays) {
    const Path target = person()
                            .loose_box("hat", {-0.2, 1.74, -0.2}, {0.2, 1.85, 0.2})
                            .loose_box("feather", {0.19, 1.84, 0}, {0.21, 2.1, 0.02})
                            .loose_box("seat", {-0.2, 0.85, -0.3}, {0.2, 0.9, 0})
                            .loose_box("post", {-0.02, 0, -0.2}, {0.02, 0.85, -0.16})
                            .loose_box("wand", {0.8, 1.2, 0}, {0.82, 1.22, 0.9})
                            .saved();
    const Baked walk = walk_on(target);
    const int last = walk.frames() - 1;
    EXPECT_GT(walk.position("head", last).z, 1);
    for (const char* worn : {"hat", "feather"})
        EXPECT_LT(glm::distance(walk.world(worn, last) * kHead, walk.position("head", last)), kMm) << worn;
    for (const char* left : {"seat", "post", "wand"}) EXPECT_EQ(walk.position(left, last), Vec3(0)) << left;
    Notes notes;
    static_cast<void>(prepare_target(read_target(target, {}, notes), {}, notes));
    EXPECT_THAT(all_notes(notes), HasSubstr(R"(they stay behind: "wand";)"));
}

TEST(QuickRigs, AShoeOnAControlAtTheEndOfAShinTurnsAsAFootDoes) {
    const Baked walk =
        walk_on(Puppet()
                    .chain("", {"Hips", "Chest", "Neck", "Head"}, {kHips, kChest, kNeck, kHead, kCrown})
                    .chain("Chest", {"@Arm", "@ForeArm", "@Hand"}, {kShoulder, kElbow, kWrist, kFingertip})
                    .chain("Hips", {"@UpLeg", "@Leg", "~@Foot"}, {kThigh, kKnee, kAnkle})
                    .chain("", {"@ShoeIK"}, {kAnkle, kToe})
                    .saved());
    double most = 0;
    for (int f = 0; f < walk.frames(); ++f)
        most = std::max(most, angle_between(walk.turn("LeftShoeIK", f), walk.turn("LeftLeg", f)));
    EXPECT_GT(most, 10 * kDegree);
}

TEST(QuickRigs, AMeshWithNoWeightsStaysInOnePiece) {
    Mesh pole;
    pole.positions = {{0, 0, 0}, {0, 0.9F, 0}, {0, 1, 0}};
    pole.bones = {{0, {}}, {1, {Mat3(1), -kUp}}};
    EXPECT_EQ(normalise_influences(pole), 3);
    for (const std::vector<Influence>& influences : pole.influences) EXPECT_EQ(influences.at(0).bone, 1);
}

TEST(QuickRigs, HandsThatFloatBesideArmsWithNoSkinAreNoTear) {
    const Baked walk =
        walk_on(named_trunk_and_legs()
                    .chain("Chest", {"~@Arm", "~@ForeArm", "@Hand"}, {kShoulder, kElbow, kWrist, kFingertip})
                    .saved());
    EXPECT_LT(walk.position("left_hand", 0).y, 1);
    EXPECT_THAT(findings_of(walk), Not(HasSubstr("tear")));
}

TEST(QuickRigs, AnArmatureThatWasModelledAboveTheSolesIsNoLiftedRoot) {
    const Vec3 down = -kUp * 0.3;
    const Baked walk = walk_on(
        Puppet()
            .chain("", {"Hips", "Head"}, {kHips + down, kNeck + down, kCrown + down})
            .chain("Hips", {"@UpLeg", "@Leg", "@Foot"}, {kThigh + down, kKnee + down, kAnkle + down, kToe + down})
            .saved());
    EXPECT_EQ(name_of(walk, "root"), "Armature");
    EXPECT_THAT(findings_of(walk), Not(HasSubstr("root_lift")));
}

TEST(QuickRigs, ACollarBoneIsNoUpperArmWhateverFollowsIt) {
    const auto upper_arm = [](const std::vector<std::string>& names, const Vec3& start) {
        const std::vector<Vec3> points{start, {0.28, 1.38, 0}, {0.3, 1.1, -0.02}, {0.3, 0.85, 0}, {0.3, 0.77, 0}};
        return name_of(load(named_trunk_and_legs().chain("Chest", names, points).saved()), "left_upper_arm");
    };
    EXPECT_EQ(upper_arm({"@n1", "@n2", "@n3"}, kNeck), "Leftn2");
    EXPECT_EQ(upper_arm({"@n1", "@n2", "@n3", "@n4"}, {0.03, 1.38, 0}), "Leftn2");
    EXPECT_EQ(upper_arm({"@Shoulder", "@Forearm", "@Arm"}, kNeck), "LeftForearm");
}

TEST(QuickRigs, ARaisedThirdArmIsNoHead) {
    const Loaded loaded = load(nameless_body()
                                   .chain("n1", {"n8"}, {kNeck, kCrown})
                                   .chain("n1", {"@_n9", "@_n10"}, {{0.1, 1.4, 0}, {0.3, 1.6, 0}, {0.35, 1.8, 0}})
                                   .saved());
    EXPECT_EQ(name_of(loaded, "head"), "n8");
}

TEST(QuickRigs, ALegOfOneBoneMayBeCalledAFoot) {
    const Loaded loaded = load(Puppet()
                                   .chain("", {"Spine", "Neck"}, {{0, 0.6, -0.4}, {0, 0.65, 0.4}, {0, 0.9, 0.7}})
                                   .chain("Spine", {"@Arm"}, {{0.15, 0.5, 0.35}, {0.15, 0, 0.37}})
                                   .chain("", {"@Foot"}, {{0.15, 0.5, -0.35}, {0.15, 0, -0.38}})
                                   .saved());
    EXPECT_TRUE(loaded.character.rig.quadruped);
    EXPECT_EQ(name_of(loaded, "left_upper_leg"), "LeftFoot");
}

TEST(QuickRigs, AnAnkleAtTheEndOfABareBoneIsNoKnee) {
    const Loaded loaded =
        load(nameless_trunk()
                 .chain("n1", {"Head"}, {kNeck, kCrown})
                 .chain("n0", {"~@UpperLeg", "@Ankle", "@Ball"}, {kThigh, kAnkle, {0.1, 0.02, 0.3}, {0.1, 0, 0.4}})
                 .saved());
    EXPECT_EQ(name_of(loaded, "left_foot"), "LeftAnkle");
}

TEST(QuickRigs, AnAnimalFacesAwayFromARaisedTailThoughItsTreeStartsAtTheChest) {
    Puppet fox = with_four_legs(
        Puppet()
            .chain("", {"n0", "n1", "n2"}, {{0, 0.6, 0.35}, {0, 0.6, -0.4}, {0, 1, -0.7}, {0, 1.2, -0.8}})
            .chain("n0", {"n3"}, {{0, 0.65, 0.45}, {0, 0.8, 0.7}}),
        "n0", "n0");
    for (const double x : {-0.1, -0.05, 0.0, 0.05}) fox.box("n3", {x, 0.7, 0.6}, {x + 0.05, 0.8, 0.7});
    EXPECT_EQ(name_of(load(fox.saved()), "head"), "n3");
}

TEST(QuickRigs, APawOnAControlIsFoundWhenEveryPartHangsFromTheArmature) {
    const Loaded loaded =
        load(Puppet()
                 .chain("", {"Body", "Head"}, {{0, 0, -0.4}, {0, 0.05, 0.4}, {0, 0.3, 0.7}})
                 .chain("Body", {"@n1", "@n2", "~@n3"}, {{0.1, -0.05, 0.35}, {0.1, -0.3, 0.32}, {0.1, -0.55, 0.35}})
                 .chain("", {"@n4", "@n5", "~@n6"}, {{0.1, -0.05, -0.4}, {0.1, -0.3, -0.36}, {0.1, -0.55, -0.4}})
                 .chain("", {"~@n7", "@n8"}, {{0.1, -0.55, 0.35}, {0.1, -0.55, 0.35}, {0.1, -0.6, 0.42}})
                 .chain("", {"~@n9", "@n10"}, {{0.1, -0.55, -0.4}, {0.1, -0.55, -0.4}, {0.1, -0.6, -0.33}})
                 .saved());
    EXPECT_THAT(name_of(loaded, "left_foot"), testing::AnyOf("Leftn9", "Leftn10"));
    EXPECT_THAT(name_of(loaded, "left_hand"), testing::AnyOf("Leftn7", "Leftn8"));
}

TEST(QuickRigs, NamedLegsOfAnAnimalMayHangFromDifferentJoints) {
    Puppet fox = Puppet()
                     .chain("", {"Rump", "Back", "Chest", "Head"},
                            {{0, 0.6, -0.6}, {0, 0.6, -0.35}, {0, 0.6, 0.3}, {0, 0.7, 0.5}, {0, 0.9, 0.8}})
                     .chain("Chest", {"@FrontLeg1", "@FrontLeg2", "@FrontFoot"},
                            {{0.1, 0.55, 0.35}, {0.1, 0.3, 0.32}, {0.1, 0.05, 0.35}, {0.1, 0, 0.42}});
    for (const auto& [parent, side, x] : {std::tuple{"Rump", "L", 0.1}, {"Back", "R", -0.1}}) {
        const std::string rear = fmt::format("{} Rear ", side);
        fox.chain(parent, {rear + "Leg1", rear + "Leg2", rear + "Foot"},
                  {{x, 0.55, -0.4}, {x, 0.3, -0.36}, {x, 0.05, -0.4}, {x, 0, -0.33}});
    }
    const Loaded loaded = load(fox.saved());
    EXPECT_TRUE(loaded.character.rig.quadruped);
    EXPECT_EQ(name_of(loaded, "right_foot"), "R Rear Foot");
}

TEST(QuickRigs, ALoopThatClimbsStartsOnTheTargetsFloor) {
    const Loaded stairs = sample_clip("tall", "walk", [](Loaded& own) {
        PoseEditor pose(own.asset.skeleton, own.asset.clips[0]);
        const int last = own.frames() - 1;
        for (int f = 0; f <= last; ++f) {
            pose.seek(f);
            pose.move_to(own.joint("hips"), pose.position(own.joint("hips")) +
                                                kUp * (0.6 * smooth_step((f - 0.45 * last) / (0.1 * last))));
        }
    });
    const Baked baked = bake(stairs.asset.path, fmt::format(R"({{"retarget": {{"target": "{}"}}, "layers": []}})",
                                                            path_text(person().saved())));
    EXPECT_NEAR(std::min(baked.position("left_foot", 0).y, baked.position("right_foot", 0).y), kAnkle.y, 0.05);
}

TEST(QuickRigs, LegsThatStartAtTheirPawsStayUnderTheBody) {
    const Path fox =
        Puppet()
            .chain("", {"Rump", "Chest", "Head"}, {{0, 0.55, -0.4}, {0, 0.55, 0}, {0, 0.6, 0.4}, {0, 0.8, 0.7}})
            .chain("", {"@n1"}, {{0.1, 0, 0.3}, {0.1, 0.5, 0.3}})
            .chain("", {"@n2"}, {{0.1, 0, -0.3}, {0.1, 0.5, -0.3}})
            .saved();
    Loaded source = load(with_four_legs(Puppet().chain("", {"Rump", "Chest", "Head"},
                                                       {{0, 0.6, -0.4}, {0, 0.6, 0}, {0, 0.7, 0.5}, {0, 0.9, 0.8}}),
                                        "Chest", "Rump")
                             .saved());
    Clip& step = source.asset.clips.emplace_back(make_clip("step", 0.1, 30, source.asset.skeleton.size()));
    step.tracks[source.joint("Leftn7")].rotation.values = {Quatf(rotation_about(kLeft, -30 * kDegree))};
    const Baked baked =
        bake(save(source.asset), fmt::format(R"({{"retarget": {{"target": "{}"}}, "layers": []}})", path_text(fox)));
    const Vec3 hip = baked.world("Rump", 0) * Vec3(0.1, -0.05, 0.1);
    EXPECT_GT(baked.position("Leftn2", 0).z - hip.z, 0.15);
    EXPECT_LT(glm::distance(baked.world("Leftn2", 0) * Vec3(0, 0.5, 0), hip), 0.08);
}

TEST(QuickRigs, AnAnimalsRightLegsMayBeCopiesThatAreStillNamedLeft) {
    Puppet dog = Puppet().chain("", {"Rump", "Head"}, {{0, 0.6, -0.4}, {0, 0.7, 0.5}, {0, 0.9, 0.8}});
    for (const auto& [leg, z] : {std::pair{"a", 0.35}, {"b", -0.4}}) {
        for (const auto& [suffix, x] : {std::pair{".L", 0.1}, {".L.001", -0.1}}) {
            std::vector<std::string> names;
            for (const int part : {1, 2, 3}) names.push_back(fmt::format("{}{}{}", leg, part, suffix));
            dog.chain("Rump", names, {{x, 0.55, z}, {x, 0.3, z + 0.03}, {x, 0.05, z}, {x, 0, z + 0.07}});
        }
    }
    EXPECT_EQ(name_of(load(dog.saved()), "right_upper_leg"), "b1.L.001");
}

TEST(QuickRigs, AnAnimalThatSitsInItsOnlyPoseIsStoodUp) {
    const Loaded loaded = load(
        Puppet()
            .chain("", {"n0", "n1", "n2"}, {{0, 0.15, -0.2}, {0, 0.4, 0}, {0, 0.7, 0.25}, {0, 0.9, 0.45}})
            .chain("n0", {"n3"}, {{0, 0.1, -0.3}, {0, 0.05, -0.7}})
            .chain("n1", {"@n4", "@n5", "@n6"}, {{0.1, 0.6, 0.25}, {0.1, 0.3, 0.22}, {0.1, 0.05, 0.25}, {0.1, 0, 0.32}})
            .chain("n0", {"@n7", "@n8", "@n9", "@n10"},
                   {{0.15, 0.15, -0.2}, {0.17, 0.25, 0.02}, {0.17, 0.06, -0.12}, {0.17, 0.04, 0.04}, {0.17, 0, 0.1}})
            .saved());
    ASSERT_TRUE(loaded.character.rig.quadruped);
    const auto height = [&](const std::string& role) { return loaded.character.rest[loaded.joint(role)].position.y; };
    EXPECT_NEAR(height("left_upper_leg"), height("left_upper_arm"), 0.1);
    EXPECT_NEAR(height("left_foot"), 0.04, 0.01);
    EXPECT_THAT(all_notes(loaded.notes), HasSubstr("it sits in its only pose"));
}

TEST(QuickRigs, AnAnimalsBackIsTheBonesThatCarryItsSkinAndNotItsControls) {
    const Puppet fox =
        Puppet()
            .chain("", {"n0", "n1", "n2"}, {{0, 0.6, -0.4}, {0, 0.6, 0}, {0, 0.65, 0.4}, {0, 0.7, 0.5}})
            .chain("", {"~c0", "~c1", "Head"}, {{0, 0.6, -0.4}, {0, 0.6, 0.35}, {0, 0.7, 0.5}, {0, 0.9, 0.8}});
    const Loaded loaded = load(with_four_legs(fox, "c1", "c0").saved());
    EXPECT_TRUE(loaded.character.rig.quadruped);
    EXPECT_EQ(name_of(loaded, "hips"), "n0");
}

TEST(QuickRigs, ATailThatReachesTheGroundIsNoLeg) {
    const Puppet rat =
        Puppet()
            .chain("", {"n0", "n1", "n2", "n3"},
                   {{0, 0.6, -0.4}, {0, 0.6, -0.35}, {0, 0.6, 0.35}, {0, 0.65, 0.5}, {0, 0.6, 0.8}})
            .chain(
                "n0", {"t0", "t1", "t2", "t3", "t4"},
                {{0, 0.6, -0.45}, {0, 0.4, -1.1}, {0, 0.35, -1.2}, {0, 0.15, -1.35}, {0, 0.03, -1.55}, {0, 0, -1.6}});
    EXPECT_TRUE(load(with_four_legs(rat, "n2", "n0").saved()).character.rig.quadruped);
}

TEST(QuickRigs, AHeadIsFoundBeyondAForkInTheBack) {
    Puppet puppet = nameless_body()
                        .chain("n1", {"n8", "n9"}, {{0, 1.25, 0}, kHead, kCrown})
                        .chain("n8", {"n10"}, {{0, 1.3, -0.1}, kNeck});
    EXPECT_EQ(name_of(load(puppet.box("n9", {-0.1, 1.55, -0.1}, {0.1, 1.75, 0.1}).saved()), "head"), "n9");
}

TEST(QuickRigs, AFlatToeOnAControlGoesAlongAndAShadowStays) {
    const Baked walk = walk_on(person()
                                   .chain("", {"@_n1"}, {{0.1, 0.02, 0.2}, {0.1, 0, 0.28}})
                                   .chain("", {"~n2"}, {Vec3(0)})
                                   .box("n2", {-0.4, 0, -0.4}, {0.4, 0.01, 0.4})
                                   .saved());
    const int last = walk.frames() - 1;
    EXPECT_LT(glm::distance(walk.position("Left_n1", last), walk.position("left_foot", last)), 0.25);
    EXPECT_NEAR(walk.position("n2", last).y, 0, kMm);
}

TEST(QuickRigs, AGirdleThatIsNamedOnOneSideIsOneOnBoth) {
    Puppet rat = Puppet()
                     .chain("", {"n0", "n1", "Head"}, {{0, 0.6, -0.4}, {0, 0.6, 0.35}, {0, 0.65, 0.5}, {0, 0.6, 0.8}})
                     .chain("n1", {"@n4", "@n5", "@n6"},
                            {{0.1, 0.55, 0.35}, {0.1, 0.3, 0.32}, {0.1, 0.05, 0.35}, {0.1, 0, 0.42}});
    for (const auto& [top, side, x] : {std::tuple{"Object", "a", 1.0}, {"R_Collarbone", "b", -1.0}}) {
        rat.chain("n0", {top, side + std::string("1"), side + std::string("2"), side + std::string("3")},
                  {{0.05 * x, 0.6, -0.4},
                   {0.15 * x, 0.5, -0.4},
                   {0.15 * x, 0.3, -0.34},
                   {0.15 * x, 0.05, -0.4},
                   {0.15 * x, 0, -0.33}});
    }
    EXPECT_EQ(name_of(load(rat.saved()), "left_upper_leg"), "a1");
}

TEST(QuickRigs, AHangingTailOfOneBoneIsNotCurledIntoTheBelly) {
    const Puppet body = with_four_legs(
        Puppet().chain("", {"Rump", "Chest", "Head"}, {{0, 0.6, -0.4}, {0, 0.6, 0}, {0, 0.7, 0.5}, {0, 0.9, 0.8}}),
        "Chest", "Rump");
    Loaded source =
        load(Puppet(body).chain("Rump", {"Tail", "Tail2"}, {{0, 0.6, -0.5}, {0, 0.62, -0.7}, {0, 0.64, -0.9}}).saved());
    Clip& lowered = source.asset.clips.emplace_back(make_clip("lowered", 0.1, 30, source.asset.skeleton.size()));
    lowered.tracks[source.joint("Tail")].rotation.values = {Quatf(rotation_about(kLeft, -70 * kDegree))};
    const Path pony = Puppet(body).chain("Rump", {"Tail"}, {{0, 0.6, -0.5}, {0, 0.3, -0.6}}).saved();
    const Baked baked =
        bake(save(source.asset), fmt::format(R"({{"retarget": {{"target": "{}"}}, "layers": []}})", path_text(pony)));
    EXPECT_LT(angle_between(baked.turn("Tail", 0), kNoRotation), 20 * kDegree);
}

TEST(QuickRigs, AShoeThatHangsFromNoBoneIsWornAndAMatStays) {
    const Baked walk = walk_on(person()
                                   .loose_box("shoe", {0.04, 0, -0.06}, {0.16, 0.1, 0.22})
                                   .loose_box("mat", {-0.2, 0, -0.2}, {0.2, 0.06, 0.2})
                                   .saved());
    const int last = walk.frames() - 1;
    EXPECT_LT(glm::distance(walk.world("shoe", last) * kAnkle, walk.position("left_foot", last)), kMm);
    EXPECT_EQ(walk.position("mat", last), Vec3(0));
}

TEST(QuickRigs, AHandThatIsAsLongAsAForearmIsDoubted) {
    const auto notes_with = [](double tip) {
        const std::vector<Vec3> points{kNeck, kShoulder, {0.35, 1.38, 0}, {0.5, 1.38, 0}, {tip, 1.38, 0}};
        return all_notes(
            load(named_trunk_and_legs().chain("Chest", {"@n1", "@n2", "@n3", "@n4"}, points).saved()).notes);
    };
    EXPECT_THAT(notes_with(0.9), HasSubstr(R"("Leftn4" is taken for a hand)"));
    EXPECT_THAT(notes_with(0.6), Not(HasSubstr("is taken for a hand")));
}

TEST(QuickRigs, ShoesThatHangFromNoBoneStayOutOfTheFloor) {
    const Baked walk =
        walk_on(Puppet()
                    .chain("", {"Hips", "Chest", "Neck", "Head"}, {kHips, kChest, kNeck, kHead, kCrown})
                    .chain("Chest", {"@Arm", "@ForeArm", "@Hand"}, {kShoulder, kElbow, kWrist, kFingertip})
                    .chain("Hips", {"@UpLeg", "@Leg", "~@Foot"}, {kThigh, kKnee, kAnkle})
                    .loose_box("shoe", {0.04, 0, -0.06}, {0.16, 0.1, 0.3})
                    .loose_box("other", {-0.16, 0, -0.06}, {-0.04, 0.1, 0.3})
                    .saved());
    double lowest = 1;
    for (int f = 0; f < walk.frames(); ++f) {
        for (const double z : {-0.06, 0.3}) lowest = std::min(lowest, (walk.world("shoe", f) * Vec3(0.1, 0, z)).y);
    }
    EXPECT_NEAR(lowest, 0, 5 * kMm);
    EXPECT_THAT(findings_of(walk), Not(HasSubstr("floating")));
}

TEST(QuickRigs, AMisspeltForearmIsOneAndAFirearmIsNot) {
    const auto lower_arm = [](const std::string& last) {
        const std::vector<Vec3> points{kNeck, kShoulder, {0.33, 1.34, 0}, kElbow, kFingertip};
        return name_of(
            load(named_trunk_and_legs().chain("Chest", {"@Sholder", "@Cuff", "@Bizep", last}, points).saved()),
            "left_lower_arm");
    };
    for (const std::string slip : {"Forarm", "Foraerm", "Forrearm"}) EXPECT_EQ(lower_arm("@" + slip), "Left" + slip);
    EXPECT_TRUE(read_joint_name("LeftFirearm").ranks.empty());
}

TEST(QuickRigs, ANamelessJointOnTheGroundIsAFootAndNoKnee) {
    const Loaded horse =
        load(Puppet()
                 .chain("", {"n0", "n1", "n2"}, {{0, 0.6, -0.4}, {0, 0.6, 0.35}, {0, 0.7, 0.5}, {0, 0.9, 0.8}})
                 .chain("n1", {"@n4", "@n5", "@n6"},
                        {{0.1, 0.55, 0.35}, {0.1, 0.3, 0.32}, {0.1, 0.05, 0.35}, {0.1, 0, 0.42}})
                 .chain("n0", {"@n7", "@n8"}, {{0.1, 0.7, -0.4}, {0.1, 0.03, -0.5}, {0.1, 0, -0.45}})
                 .saved());
    ASSERT_TRUE(horse.character.rig.quadruped);
    EXPECT_EQ(name_of(horse, "left_upper_leg"), "Leftn7");
    EXPECT_EQ(name_of(horse, "left_foot"), "Leftn8");
    const Loaded doll = load(nameless_trunk()
                                 .chain("n1", {"n8"}, {kNeck, kCrown})
                                 .chain("n0", {"@n5", "@n6"}, {kThigh, kAnkle, kToe})
                                 .saved());
    EXPECT_EQ(name_of(doll, "left_foot"), "Leftn6");
}

TEST(QuickRigs, AStraightFrontLegKneelsIfTheHindLegHasNoKnee) {
    const Puppet trunk =
        Puppet().chain("", {"Rump", "Chest", "Head"}, {{0, 0.6, -0.4}, {0, 0.6, 0}, {0, 0.7, 0.5}, {0, 0.9, 0.8}});
    Loaded source = load(with_four_legs(trunk, "Chest", "Rump").saved());
    Clip& lifted = source.asset.clips.emplace_back(make_clip("lifted", 0.1, 30, source.asset.skeleton.size()));
    lifted.tracks[source.joint("Leftn4")].rotation.values = {Quatf(rotation_about(kLeft, 30 * kDegree))};
    lifted.tracks[source.joint("Leftn5")].rotation.values = {Quatf(rotation_about(kLeft, -60 * kDegree))};
    const Path clip = save(source.asset);
    const auto knee_lead = [&](const std::vector<std::string>& hind, const std::vector<Vec3>& points) {
        const Path target = Puppet(trunk)
                                .chain("Chest", {"@n4", "@n5", "@n6"},
                                       {{0.1, 0.55, 0.35}, {0.1, 0.3, 0.34}, {0.1, 0.05, 0.35}, {0.1, 0, 0.4}})
                                .chain("Rump", hind, points)
                                .saved();
        const Baked baked = bake(clip, fmt::format(R"({{"retarget": {{"target": "{}"}}}})", path_text(target)));
        return baked.position("Leftn5", 0).z - (baked.position("Leftn4", 0).z + baked.position("Leftn6", 0).z) / 2;
    };
    const Vec3 hip(0.1, 0.55, -0.4);
    const Vec3 ankle(0.1, 0.05, -0.4);
    const Vec3 toe(0.1, 0, -0.35);
    EXPECT_GT(knee_lead({"@n7", "@n8", "@n9"}, {hip, {0.1, 0.3, -0.47}, ankle, toe}), 0.05);
    EXPECT_GT(knee_lead({"@n7", "@n9"}, {hip, ankle, toe}), 0.05);
    EXPECT_LT(knee_lead({"@n7", "@n8", "@n9"}, {hip, {0.1, 0.3, -0.33}, ankle, toe}), -0.05);
}

TEST(QuickRigs, AStraightFrontLegBendsAsItsOwnClipsDo) {
    const Puppet trunk =
        Puppet().chain("", {"Rump", "Chest", "Head"}, {{0, 0.6, -0.4}, {0, 0.6, 0}, {0, 0.7, 0.5}, {0, 0.9, 0.8}});
    // A clip for each bend of the front legs. Forwards is positive.
    const auto with_clips = [](const Puppet& puppet, const std::vector<double>& degrees) {
        Loaded animal = load(puppet.saved());
        for (const double bend : degrees) {
            Clip& clip = animal.asset.clips.emplace_back(
                make_clip(fmt::format("bent{}", bend), 0.1, 30, animal.asset.skeleton.size()));
            for (const std::string side : {"Left", "Right"}) {
                const auto turn = [&](const std::string& joint, double angle) {
                    clip.tracks[animal.joint(side + joint)].rotation.values = {Quatf(rotation_about(kLeft, angle))};
                };
                turn("n4", -bend / 2 * kDegree);
                turn("n5", bend * kDegree);
            }
        }
        return save(animal.asset);
    };
    const Path lifted = with_clips(with_four_legs(trunk, "Chest", "Rump"), {-60});
    const auto knee_lead = [&](double hind_knee_z, const std::vector<double>& degrees, bool has_pastern = false) {
        Puppet animal = trunk;
        animal.chain("Chest", {"@n4", "@n5"}, {{0.1, 0.55, 0.35}, {0.1, 0.3, 0.34}, {0.1, 0.12, 0.35}});
        if (has_pastern) animal.chain("@n5", {"@n3"}, {{0.1, 0.12, 0.35}, {0.1, 0.05, 0.35}});
        const Path target =
            with_clips(animal.chain(has_pastern ? "@n3" : "@n5", {"@n6"}, {{0.1, 0.05, 0.35}, {0.1, 0, 0.4}})
                           .chain("Rump", {"@n7", "@n8", "@n9"},
                                  {{0.1, 0.55, -0.4}, {0.1, 0.3, hind_knee_z}, {0.1, 0.05, -0.4}, {0.1, 0, -0.35}}),
                       degrees);
        const Baked baked = bake(lifted, fmt::format(R"({{"retarget": {{"target": "{}"}}}})", path_text(target)));
        return baked.position("Leftn5", 0).z - (baked.position("Leftn4", 0).z + baked.position("Leftn6", 0).z) / 2;
    };
    constexpr double kHindKnee = -0.33;
    constexpr double kHindHock = -0.47;
    EXPECT_GT(knee_lead(kHindKnee, {50}), 0.05);
    EXPECT_LT(knee_lead(kHindHock, {-50}), -0.05);
    EXPECT_GT(knee_lead(kHindKnee, {50}, true), 0.05);
    // Clips that disagree, or hardly bend it, leave it to the hind leg.
    EXPECT_LT(knee_lead(kHindKnee, {50, -50}), -0.05);
    EXPECT_GT(knee_lead(kHindHock, {-5}), 0.05);
}

TEST(QuickRigs, ATailMayHangBesideThePelvisFromALongBack) {
    const Puppet trunk =
        Puppet()
            .chain("", {"n0", "n1", "Head"}, {{0, 0.7, 0.1}, {0, 0.7, 0.35}, {0, 0.8, 0.5}, {0, 1, 0.8}})
            .chain("n0", {"n3", "n10"}, {{0, 0.7, 0.05}, {0, 0.72, -0.36}, {0, 0.6, -0.4}});
    Puppet horse = with_four_legs(trunk, "n1", "n10");
    horse.chain("n3", {"n11"}, {{0, 0.72, -0.36}, {0, 0.78, -0.5}});
    const Loaded docked = load(horse.saved());
    ASSERT_TRUE(docked.character.rig.quadruped);
    EXPECT_TRUE(docked.character.rig.tail.empty());
    const Loaded tailed =
        load(horse.chain("n11", {"n12", "n13"}, {{0, 0.78, -0.5}, {0, 0.7, -0.65}, {0, 0.45, -0.7}}).saved());
    EXPECT_EQ(tailed.character.rig.tail, (std::vector{tailed.joint("n12"), tailed.joint("n13")}));
}

TEST(QuickRigs, GivenHipsCarryATreeThatStartsAtTheHead) {
    const Path target = Puppet()
                            .chain("", {"~n9", "n0"}, {kCrown, kHead, kCrown})
                            .rigid_box("Visor", "n9", {-0.05, 1.6, 0.04}, {0.05, 1.65, 0.06})
                            .chain("n0", {"n1", "n8"}, {kNeck, kHips, {0, 0.8, 0}})
                            .chain("n1", {"@Arm", "@ForeArm", "@Hand"}, {kShoulder, kElbow, kWrist, kFingertip})
                            .chain("n8", {"@UpLeg", "@Leg", "@Foot"}, {kThigh, kKnee, kAnkle, kToe})
                            .saved();
    const Baked baked = bake(save(sample_clip("tall", "walk").asset), fmt::format(R"({{"retarget": {{"target": "{}",
        "rig": {{"hips": "n8", "spine": ["n1"], "head": "n0"}}}}}})",
                                                                                  path_text(target)));
    for (int frame = 0; frame < baked.frames(); ++frame) {
        ASSERT_LT(glm::distance(baked.world("Visor", frame) * kHead, baked.position("n0", frame)), 1e-3) << frame;
        const Vec3 back = baked.position("n1", frame) - baked.position("n8", frame);
        ASSERT_NEAR(glm::length(back), glm::distance(kNeck, kHips), 1e-3) << frame;
        ASSERT_LT(angle_between(back, kUp), 20 * kDegree) << frame;
    }
}

TEST(QuickRigs, APelvicBoneIsNoTailOnEitherSide) {
    for (const double x : {-0.01, 0.01}) {
        Puppet horse =
            Puppet()
                .chain("", {"Rump", "Chest", "Head"}, {{0, 0.7, -0.3}, {0, 0.6, 0.35}, {0, 0.7, 0.5}, {0, 0.9, 0.8}})
                .chain("Chest", {"@n4", "@n5", "@n6"},
                       {{0.1, 0.55, 0.35}, {0.1, 0.3, 0.32}, {0.1, 0.05, 0.35}, {0.1, 0, 0.42}});
        for (const auto& [side, sign] : {std::pair{std::string("p"), 1.0}, {"q", -1.0}}) {
            horse.chain("Rump", {side + "0", side + "1", side + "2", side + "3"},
                        {{0, 0.6, -0.4 + sign * x},
                         {0.1 * sign, 0.55, -0.4},
                         {0.1 * sign, 0.3, -0.36},
                         {0.1 * sign, 0.05, -0.4},
                         {0.1 * sign, 0, -0.33}});
        }
        const Loaded loaded = load(horse.saved());
        ASSERT_TRUE(loaded.character.rig.quadruped);
        EXPECT_TRUE(loaded.character.rig.tail.empty()) << x;
    }
}

TEST(QuickRigs, ArmsAreReadAlikeThoughOnlyOneHandIsNamed) {
    Puppet puppet = Puppet()
                        .chain("", {"Hips", "Chest", "Neck", "Head"}, {kHips, kChest, kNeck, kHead, kCrown})
                        .chain("Hips", {"@Leg", "@Foot"}, {kThigh, kAnkle, kToe})
                        .chain("Chest", {"@Shoulder", "@Arm"}, {kShoulder, kElbow, kWrist});
    const Vec3 mirror(-1, 1, 1);
    puppet.chain("LeftArm", {"n1"}, {kWrist, kFingertip})
        .chain("RightArm", {"RightHand"}, {kWrist * mirror, kFingertip * mirror});
    const Loaded loaded = load(puppet.saved());
    EXPECT_EQ(name_of(loaded, "left_upper_arm"), "LeftShoulder");
    EXPECT_EQ(name_of(loaded, "right_upper_arm"), "RightShoulder");
}

}  // namespace
}  // namespace rigbake
