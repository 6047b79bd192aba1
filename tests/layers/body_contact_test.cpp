#include "rigbake/analyse/body_contacts.hpp"
#include "rigbake/io/gltf/gltf.hpp"
#include "support.hpp"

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

TEST(BodyContacts, AHemThatTouchesTheFloorBetweenStepsPullsNoOtherBodyDown) {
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
    const Path source = scratch("robed.glb");
    write_files(gltf::write_new(walk.asset.skeleton, robed, walk.asset.clips, source, {}, notes));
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

}  // namespace
}  // namespace rigbake
