#include "layers/bodies.hpp"
#include "rigbake/analyse/body_contacts.hpp"
#include "rigbake/io/gltf/gltf.hpp"

namespace rigbake {
namespace {

TEST(Shape, ItsLowestPointIsTheSkins) {
    const Loaded loaded = load(sample("whole_body"));
    const Character& character = loaded.character;
    for (const Clip& clip : loaded.asset.clips) {
        PoseBlock block(character.skeleton, clip);
        ShapePose pose(character, block);
        pose.seek(0);
        std::vector<Affine> world;
        world.reserve(character.skeleton.size());
        for (int j = 0; j < character.skeleton.size(); ++j) world.push_back(pose.world(j));
        for (const Vec3& normal : {kUp, kForward, glm::normalize(Vec3(1, -2, 3))}) {
            double skin = HUGE_VAL;
            for (const Mesh& mesh : character.skin->meshes) {
                for (std::size_t v = 0; v < mesh.positions.size(); ++v)
                    skin = std::min(skin, glm::dot(posed_vertex(mesh, v, world), normal));
            }
            double shape = HUGE_VAL;
            for (const Part part : kBodyParts)
                shape = std::min(shape, nearer(pose.lowest(part, {Vec3(0), normal})).distance);
            EXPECT_NEAR(shape, skin, 4 * kMm) << clip.name;
        }
    }
}

TEST(Shape, AnOpenTubeIsClosedAndMeasured) {
    const std::vector<Vec3> corners{{-1, -3, -1}, {1, -3, -1}, {1, -3, 1}, {-1, -3, 1},
                                    {-1, 3, -1},  {1, 3, -1},  {1, 3, 1},  {-1, 3, 1}};
    std::vector<std::array<int, 3>> sides;
    for (int i = 0; i < 4; ++i)
        sides.insert(sides.end(), {{i, (i + 1) % 4, i + 4}, {(i + 1) % 4, (i + 1) % 4 + 4, i + 4}});
    Solid solid;
    solid.half_size = {1, 3, 1};
    fit_radii(solid, corners, sides);
    EXPECT_NEAR(gap_to(solid, {1.2, 0.5, 0}).distance, 0.2, 0.01);
    EXPECT_NEAR(gap_to(solid, {0, -1, -0.7}).distance, -0.3, 0.01);
    EXPECT_NEAR(gap_to(solid, {0, -1, -0.7}).normal.z, -1, 0.01);
    EXPECT_NEAR(gap_to(solid, {0, 3.5, 0}).distance, 0.5, 0.05);
    EXPECT_LT(gap_to(solid, Vec3(0)).distance, -0.9);
}

TEST(Shape, WithNoSkinASleeperStillLiesOnItsBack) {
    Loaded loaded = load(save(load(sample("whole_body")).asset, false));
    EXPECT_FALSE(shape_of(loaded.character).from_skin);
    Clip clip = loaded.clip("sleep");
    find_body_contacts(loaded.character, clip, {});
    const std::vector<BodyTouch> touches = list_body_contacts(clip);
    EXPECT_TRUE(std::any_of(touches.begin(), touches.end(),
                            [](const BodyTouch& touch) { return touch.part.kind == PartKind::trunk && !touch.on; }));
}

TEST(BodyContacts, AWalkRestsOnlyItsFeetOnTheGroundAndItsHandsOnlyBrushItsThighs) {
    const Loaded loaded = load(sample("tall"));
    Clip clip = loaded.clip("walk");
    find_body_contacts(loaded.character, clip, read_timeline(loaded.character, clip));
    EXPECT_TRUE(clip.contacts.has_body);
    for (const BodyTouch& touch : list_body_contacts(clip))
        ADD_FAILURE() << part_name(touch.part) << " on " << surface_name(touch) << " at " << touch.frames.first;
}

/// The sample walk, on a body whose hips' skin hangs to the floor.
Path robed_walk() {
    const Loaded walk = sample_clip("tall", "walk");
    Notes notes;
    Model robed = read_model(walk.asset, ModelParts::everything, notes);
    for (Mesh& mesh : robed.meshes) {
        for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
            const Influence& heaviest = mesh.influences[v].front();
            if (mesh.bones[heaviest.bone].joint == walk.joint("hips") && heaviest.weight > 0.9F)
                mesh.positions[v].y = 0;
        }
    }
    Path file = scratch("robed.glb");
    write_files(gltf::write_new(walk.asset.skeleton, robed, walk.asset.clips, file, {}, notes));
    return file;
}

TEST(BodyContacts, ARobeLiftsNoBodyOutOfACrouchAndIsJudgedAsCloth) {
    const Loaded crouch = posed_sample("stocky", 0.5, [](const Loaded& l, PoseEditor& pose, double /*time*/) {
        for (const Side& side : l.character.rig.sides) {
            pose.turn(side.upper_leg, rotation_about(kLeft, -55 * kDegree));
            pose.turn(side.lower_leg, rotation_about(kLeft, 110 * kDegree));
            pose.turn(side.foot, rotation_about(kLeft, -55 * kDegree));
        }
        const Vec3 lift = pose.position(l.joint("left_foot")) - l.character.rest[l.joint("left_foot")].position;
        pose.move_to(l.joint("hips"), pose.position(l.joint("hips")) - lift);
    });
    const auto onto = [&](const Path& target) {
        return bake(crouch.asset.path, fmt::format(R"({{"retarget": {{"target": "{}"}}}})", path_text(target)));
    };
    const Baked bare = onto(sample("tall"));
    const Baked robed = onto(robed_walk());
    for (int f = 0; f < bare.frames(); ++f)
        EXPECT_NEAR(robed.position("hips", f).y, bare.position("hips", f).y, 5 * kMm) << f;
    EXPECT_THAT(robed.result.clips.at(0).added_faults, testing::Contains(testing::Field(&Finding::kind, "cloth")));
}

TEST(BodyContacts, AHemThatTouchesTheFloorBetweenStepsPullsNoOtherBodyDown) {
    const Path source = robed_walk();
    const auto with = [&](const char* layers) {
        return bake(source, fmt::format(R"({{"retarget": {{"target": "{}"}}, "layers": [{}]}})",
                                        path_text(sample("stocky")), layers));
    };
    const Baked plain = with("");
    const Baked baked = with(
        R"({"type": "body_contact"}, {"type": "foot_roll", "contacts": {"left": [[0, 0.2]], "right": [[1.4, 1.7]]}})");
    for (int f = 0; f < baked.frames(); ++f)
        EXPECT_NEAR(baked.position("hips", f).y, plain.position("hips", f).y, 0.04) << f;
}

/// The contacts of the left hand with the floor, in the first pose of a push-up with no skin. The body is tipped about
/// its wrists until the hips are `hips_rise` radians above the shoulders, and goes along at `speed`.
std::vector<Touch> left_hand_in_plank(std::optional<double> hips_rise, double speed) {
    const Loaded loaded = load(save(sample_clip("whole_body", "push_up").asset, false));
    const Vec3 trunk = loaded.position("hips", 0) - loaded.position("left_upper_arm", 0);
    const Vec3 across = unit_or(loaded.position("left_hand", 0) - loaded.position("right_hand", 0), kLeft);
    const double angle = hips_rise ? *hips_rise - elevation_of(trunk) : 0;
    const Quat tip = rotation_about(across, std::copysign(angle, glm::cross(across, trunk).y));
    const Vec3 wrist = loaded.position("left_hand", 0);
    Clip clip = loaded.clip();
    for (Track& track : clip.tracks)
        track.rotation.values.resize(std::min<std::size_t>(track.rotation.values.size(), 1));
    PoseEditor pose(loaded.character.skeleton, clip);
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        pose.turn(loaded.joint("hips"), tip);
        pose.move_to(loaded.joint("hips"),
                     wrist + tip * (loaded.position("hips", 0) - wrist) + kForward * (speed * clip.time(f)));
    }
    find_body_contacts(loaded.character, clip, {});
    std::vector<Touch> touches;
    for (const Contact& contact : clip.contacts.list) {
        if (contact.part == Part{PartKind::hand, 0} && !contact.on)
            touches.insert(touches.end(), contact.touches.begin(), contact.touches.end());
    }
    return touches;
}

TEST(BodyContacts, AGuessedHandThatSweepsOverTheFloorIsNotPutOnIt) {
    EXPECT_THAT(left_hand_in_plank(std::nullopt, 0), testing::Contains(testing::Field(&Touch::weight, 1)));
    EXPECT_THAT(left_hand_in_plank(std::nullopt, 1), testing::IsEmpty());
}

TEST(BodyContacts, AHandThatSlidesIsHeldUnderAHandstandButNotInACrawl) {
    const auto is_held = testing::Contains(testing::Field(&Touch::still, true));
    EXPECT_THAT(left_hand_in_plank(25 * kDegree, 0.3), is_held);
    EXPECT_THAT(left_hand_in_plank(5 * kDegree, 0.3), testing::Not(is_held));
}

TEST(BodyContacts, AHandThatWouldSwingThroughTheGroundClearsIt) {
    const Loaded walk = sample_clip("tall", "walk");
    Notes notes;
    Model model = read_model(walk.asset, ModelParts::everything, notes);
    Skeleton skeleton = walk.asset.skeleton;
    // The arms of the T-pose grow until they would hang below the soles.
    const double shoulder = walk.character.rest[walk.joint("left_upper_arm")].position.x;
    constexpr double kGrowth = 2.1;
    for (int j = 0; j < skeleton.size(); ++j) {
        if (std::abs(walk.character.rest[j].position.x) > shoulder + kMm)
            skeleton.joints[j].rest.translation *= kGrowth;
    }
    const std::vector<Affine> rest = rest_world(skeleton);
    for (Mesh& mesh : model.meshes) {
        for (Vec3f& position : mesh.positions)
            position.x += static_cast<float>(
                std::copysign((kGrowth - 1) * std::max(std::abs(position.x) - shoulder, 0.0), position.x));
        for (SkinBone& bone : mesh.bones) bone.inverse_bind = inverse(rest[bone.joint]);
    }
    const Path ape = scratch("ape.glb");
    write_files(gltf::write_new(skeleton, model, {}, ape, {}, notes));
    const auto lowest_hand = [&](const char* layers) {
        const Baked baked = bake(save(walk.asset), fmt::format(R"({{"retarget": {{"target": "{}"}}, "layers": [{}]}})",
                                                               path_text(ape), layers));
        PoseBlock block(baked.character.skeleton, baked.clip());
        ShapePose pose(baked.character, block);
        double lowest = HUGE_VAL;
        for (int f = 0; f < baked.frames(); ++f) {
            pose.seek(f);
            lowest = std::min(lowest, nearer(pose.lowest({PartKind::hand, 0}, {})).distance);
        }
        return lowest;
    };
    EXPECT_LT(lowest_hand(""), 0);
    EXPECT_GT(lowest_hand(R"({"type": "body_contact"}, {"type": "foot_roll"})"), 15 * kMm);
}

}  // namespace
}  // namespace rigbake
