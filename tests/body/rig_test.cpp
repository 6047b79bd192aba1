#include "rigbake/base/text.hpp"
#include "rigbake/body/roles/names.hpp"
#include "rigbake/retarget/like_names.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

constexpr std::array kParts{"UpLeg", "Leg", "Foot", "ToeBase", "Shoulder", "Arm", "ForeArm", "Hand"};

struct Scheme {
    const char* left;
    const char* right;
    std::array<const char*, kParts.size()> parts;  ///< With @ for the side.
};

void expect_same_roles(const Rig& found, const Rig& expected) {
    const std::vector<Role> a = roles_of(found);
    const std::vector<Role> b = roles_of(expected);
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (a[i].name.ends_with("eye")) continue;
        EXPECT_EQ(a[i].joints, b[i].joints) << a[i].name;
    }
}

TEST(Roles, AreFoundUnderTheCommonNamingSchemes) {
    const Loaded tall = load(sample("tall"));
    const std::vector<Scheme> schemes{
        {"Left",
         "Right",
         {"mixamorig7:@UpLeg", "mixamorig7:@Leg", "mixamorig7:@Foot", "mixamorig7:@ToeBase", "mixamorig7:@Shoulder",
          "mixamorig7:@Arm", "mixamorig7:@ForeArm", "mixamorig7:@Hand"}},
        {"L",
         "R",
         {"Bip01 @ Thigh", "Bip01 @ Calf", "Bip01 @ Foot", "Bip01 @ Toe0", "Bip01 @ Clavicle", "Bip01 @ UpperArm",
          "Bip01 @ Forearm", "Bip01 @ Hand"}},
        {"L",
         "R",
         {"DEF-thigh.@", "DEF-shin.@", "DEF-foot.@", "DEF-toe.@", "DEF-shoulder.@", "DEF-upper_arm.@", "DEF-forearm.@",
          "DEF-hand.@"}},
        {"L",
         "R",
         {"CC_Base_@_Thigh", "CC_Base_@_Calf", "CC_Base_@_Foot", "CC_Base_@_ToeBase", "CC_Base_@_Clavicle",
          "CC_Base_@_Upperarm", "CC_Base_@_Forearm", "CC_Base_@_Hand"}},
        {"l", "r", {"@ThighBend", "@Shin", "@Foot", "@Toe", "@Collar", "@ShldrBend", "@ForearmBend", "@Hand"}},
        {"L",
         "R",
         {"J_Bip_@_UpperLeg", "J_Bip_@_LowerLeg", "J_Bip_@_Foot", "J_Bip_@_ToeBase", "J_Bip_@_Shoulder",
          "J_Bip_@_UpperArm", "J_Bip_@_LowerArm", "J_Bip_@_Hand"}},
        {"L",
         "R",
         {"m_avg_@_Hip", "m_avg_@_Knee", "m_avg_@_Ankle", "m_avg_@_Foot", "m_avg_@_Collar", "m_avg_@_Shoulder",
          "m_avg_@_Elbow", "m_avg_@_Wrist"}},
        {"l", "r", {"@femur", "@tibia", "@foot", "@toes", "@clavicle", "@humerus", "@radius", "@wrist"}}};
    for (const Scheme& scheme : schemes) {
        SCOPED_TRACE(scheme.parts[0]);
        Asset renamed = tall.asset;
        for (std::size_t p = 0; p < kParts.size(); ++p) {
            renamed.skeleton.joints[tall.joint(std::string("Left") + kParts[p])].name =
                replace_all(scheme.parts[p], "@", scheme.left);
            renamed.skeleton.joints[tall.joint(std::string("Right") + kParts[p])].name =
                replace_all(scheme.parts[p], "@", scheme.right);
        }
        const Loaded loaded = load(save(renamed, false));
        expect_same_roles(loaded.character.rig, tall.character.rig);
        EXPECT_EQ(all_notes(loaded.notes), "");
    }
}

TEST(Roles, SkipTwistJoints) {
    const Loaded stocky = load(sample("stocky"));
    for (const auto& [role, name] : {std::pair{"left_upper_leg", "thigh_l"},
                                     {"left_lower_leg", "calf_l"},
                                     {"right_toes", "ball_r"},
                                     {"right_lower_arm", "lowerarm_r"},
                                     {"hips", "pelvis"},
                                     {"spine", "spine_03"},
                                     {"left_eye", "eye_l"}}) {
        EXPECT_EQ(stocky.asset.skeleton[stocky.joint(role)].name, name);
    }
    EXPECT_TRUE(read_joint_name("ik_foot_l").is_helper);
    EXPECT_TRUE(read_joint_name("LeftHandIndex2").suggests("index"));
    EXPECT_EQ(read_joint_name("Bip01 R Finger01").digit, 0);
}

TEST(Roles, BonesThatFanOutFromTheEndOfAHandAreNoFingers) {
    // A format with no bone lengths joins each finger to the hand's tip by one more bone.
    Loaded loaded = sample_clip("tall", "idle");
    Skeleton& skeleton = loaded.asset.skeleton;
    const int hand = loaded.joint("left_hand");
    double across = -0.04;
    for (const std::string finger : {"Index", "Ring"}) {
        for (int i = 0; i < 4; ++i) {
            const Vec3 offset = i == 0 ? Vec3(0, 0.09, 0) : (i == 1 ? Vec3(0, 0, across += 0.03) : Vec3(0, 0.03, 0));
            skeleton.joints.push_back({fmt::format("{}{}{}_L", i == 0 ? "__" : "", finger, std::max(i, 1)),
                                       i == 0 ? hand : skeleton.size() - 1,
                                       {offset}});
        }
    }
    loaded.asset.clips[0].tracks.resize(skeleton.size());
    const Loaded read = load(save(loaded.asset, false));
    EXPECT_EQ(read.asset.skeleton[read.character.rig.sides[0].fingers[1].at(0)].name, "Index1_L");
}

TEST(Roles, ReadALimbsWordsBeforeAFingers) {
    EXPECT_FALSE(read_joint_name("MidLeg.L").is_finger());
    EXPECT_TRUE(read_joint_name("IndexFinger_01").suggests("index"));
    EXPECT_TRUE(read_joint_name("Front_Leg_Upper_L").suggests("upper_arm"));
    EXPECT_FALSE(read_joint_name("upperJaw").suggests("jaw"));
}

TEST(LikeNames, ArePairedOnlyWhenThereIsNoDoubt) {
    const auto match = [](const std::string& name, const std::vector<std::string>& others) {
        return match_like_names({name}, others)[0];
    };
    EXPECT_EQ(match("jawOpen", {"mouthOpen", "Jaw_Open"}), 1);
    EXPECT_EQ(match("blendShape1.smile", {"frown", "Fcl_Smile"}), 1);
    EXPECT_EQ(match("cape_01", {"DEF-Cape.02", "DEF-Cape.01"}), 1);
    EXPECT_EQ(match("lip", {"upper_lip", "lower_lip"}), -1);
    EXPECT_EQ(match("ear", {"left_ear"}), -1);
    EXPECT_EQ(match("blink.L", {"wink.L"}), -1);
    EXPECT_EQ(match("", {""}), -1);
}

TEST(Roles, ComeFromTheShapeWhenNamesSayNothing) {
    for (const char* name : {"tall", "stocky"}) {
        const Loaded scrambled = sample_clip(name, "walk", [](Loaded& l) {
            for (int j = 0; j < l.asset.skeleton.size(); ++j)
                l.asset.skeleton.joints[j].name = fmt::format("n{}", j * 37 % 101);
        });
        expect_same_roles(scrambled.character.rig, load(sample(name)).character.rig);
        EXPECT_THAT(all_notes(scrambled.notes), HasSubstr("from its shape"));
    }
}

TEST(Roles, FollowTheShapeWhenNamesHaveTheSidesSwapped) {
    const Loaded swapped = sample_clip("tall", "walk", [](Loaded& l) {
        for (Joint& joint : l.asset.skeleton.joints)
            joint.name = joint.name.starts_with("Left") ? "Right" + joint.name.substr(4)
                                                        : replace_all(joint.name, "Right", "Left");
    });
    EXPECT_EQ(swapped.asset.skeleton[swapped.joint("left_hand")].name, "RightHand");
    EXPECT_GT(swapped.character.forward.z, 0.999);
    EXPECT_THAT(all_notes(swapped.notes), HasSubstr("against its name"));
}

TEST(Roles, TheConfigCorrectsSingleOnes) {
    SourceSettings settings;
    settings.rig = {{"head", {{"Neck", ""}}}, {"left_toes", {}}};
    const Loaded loaded = load(sample("tall"), settings);
    EXPECT_EQ(loaded.character.rig.head, loaded.joint("Neck"));
    EXPECT_TRUE(loaded.character.rig.neck.empty());
    EXPECT_EQ(loaded.character.rig.sides[0].toes, kNoJoint);
    EXPECT_NE(loaded.character.rig.sides[1].toes, kNoJoint);
}

void hold_a_frame_of_the_run(Loaded& l) {
    for (int j = 0; j < l.asset.skeleton.size(); ++j)
        l.asset.skeleton.joints[j].rest = local_at(l.character.skeleton, l.clip(), j, 3);
}

TEST(RestPose, ComesFromTheBindPoseOrAnotherFileWhenTheNodesHoldMotion) {
    const Loaded tall = load(sample("tall"));
    const Loaded posed = sample_clip("tall", "run", hold_a_frame_of_the_run);
    const Path bare = save(posed.asset, false);
    EXPECT_FALSE(load(bare).character.rest_is_neutral);
    SourceSettings settings;
    settings.rest_pose = sample("tall");
    for (const Character& character : {posed.character, load(bare, settings).character}) {
        EXPECT_TRUE(character.rest_is_neutral);
        for (const char* role : {"left_hand", "right_foot", "head"}) {
            EXPECT_LT(
                glm::distance(character.rest[tall.joint(role)] * kUp, tall.character.rest[tall.joint(role)] * kUp),
                0.01 * kMm);
        }
    }
    settings.rest_pose = sample("stocky");
    EXPECT_THROW(static_cast<void>(load(bare, settings)), UsageError);
}

TEST(FootShape, ComesFromTheSole) {
    const Character character = load(sample("tall")).character;
    const FootShape shape = character.skinned_feet[0].value_or(FootShape());
    // The generator's shoe is 0.27 m long, with 23% of it behind an ankle that is 0.08 m high.
    EXPECT_LT(glm::distance(shape.heel, Vec3(0, -0.08, -0.0621)), 0.1 * kMm);
    EXPECT_LT(glm::distance(shape.ball + shape.tip, Vec3(0, -0.08, 0.2079)), 0.1 * kMm);
    EXPECT_NEAR(character.leg_length, 0.87, 1e-6);
}

}  // namespace
}  // namespace rigbake
