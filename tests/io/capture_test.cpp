// Faults that capture files have, each put into a sample's motion.

#include "rigbake/base/text.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

/// The walk with no skin, after `edit`.
Loaded bare_walk(const std::function<void(Loaded&)>& edit = {}) {
    return load(save(sample_clip("tall", "walk", edit).asset, false));
}

/// As a BVH that rigbake does not know for its own.
Path as_bvh(const Loaded& loaded) {
    const Path own = scratch("own.bvh");
    EXPECT_EQ(try_bake(save(loaded.asset, false), "{}", own).error, "");
    return write_scratch("capture.bvh", replace_all(read_file(own), "}", "\n}"));
}

Baked onto_stocky(const Path& source) {
    return bake(source, fmt::format(R"({{"retarget": {{"target": "{}"}}}})", path_text(sample("stocky"))));
}

/// Gives the back other axes, so that it is folded over when no joint is turned. The motion stays as it is.
void fold_zero_pose(Loaded& l) {
    const Quat fold = rotation_about(kLeft, kPi / 2);
    const int spine = l.character.rig.spine[0];
    l.asset.skeleton.joints[spine].rest.rotation = l.asset.skeleton[spine].rest.rotation * fold;
}

/// Lays the body on its front, with its toes pointed and near the origin.
void lay_down(Loaded& l) {
    PoseEditor pose(l.asset.skeleton, l.asset.clips[0]);
    const int hips = l.character.rig.hips;
    for (int f = 0; f < l.frames(); ++f) {
        pose.seek(f);
        pose.turn(hips, rotation_about(kLeft, kPi / 2));
        pose.move_to(hips, {0, 0.25, 1.25});
        for (const Side& side : l.character.rig.sides) pose.turn(side.foot, rotation_about(kLeft, kPi / 3));
    }
}

Vec3 trunk_of(const Loaded& loaded, int frame) {
    return loaded.position("head", frame) - loaded.position("hips", frame);
}

TEST(Capture, AZeroPoseWithAFoldedBackIsNotTheReference) {
    const Baked baked = onto_stocky(as_bvh(bare_walk(fold_zero_pose)));
    EXPECT_LT(angle_between(trunk_of(baked, 10), kUp), 10 * kDegree);
    EXPECT_LT(angle_between(baked.turn("head", 10) * kUp, kUp), 15 * kDegree);
}

TEST(Capture, ACrawlAlongZKeepsYUpAndLiesDownOnItsTarget) {
    const Path crawl = as_bvh(bare_walk([](Loaded& l) {
        lay_down(l);
        fold_zero_pose(l);
    }));
    EXPECT_THAT(all_notes(load(crawl).notes), HasSubstr("+Y up"));
    EXPECT_LT(angle_between(trunk_of(onto_stocky(crawl), 10), kForward), 20 * kDegree);
}

TEST(Capture, FramesOnWhichTheBodyIsThrownAwayAreBridged) {
    const Baked clean = onto_stocky(save(bare_walk().asset, false));
    const Baked mended = onto_stocky(save(bare_walk([](Loaded& l) {
                                              std::vector<Vec3f>& places =
                                                  l.asset.clips[0].tracks[l.character.rig.hips].translation.values;
                                              places.at(20) = Vec3f(500);
                                              places.at(21) = Vec3f(-500);
                                          }).asset,
                                          false));
    EXPECT_LT(glm::distance(mended.position("hips", 20), clean.position("hips", 20)), 20 * kMm);
    EXPECT_THAT(all_notes(mended.result.notes), HasSubstr("thrown far away and back"));
}

TEST(Capture, ABodyThatDriftsAboveItsFloorIsLowered) {
    const Baked baked = onto_stocky(as_bvh(bare_walk([](Loaded& l) {
        std::vector<Vec3f>& places = l.asset.clips[0].tracks[l.character.rig.hips].translation.values;
        for (std::size_t f = 0; f < places.size(); ++f) places[f] += Vec3f(0.1 * static_cast<double>(f), 0.6, 0);
    })));
    EXPECT_LT(std::min(baked.position("left_foot", 10).y, baked.position("right_foot", 10).y), 0.15);
    EXPECT_THAT(all_notes(baked.result.notes), HasSubstr("lowered onto it"));
}

TEST(Capture, JointsThatAreAllInOnePlaceAreNoBody) {
    Loaded flat = bare_walk();
    for (Joint& joint : flat.asset.skeleton.joints) joint.rest.translation = Vec3(0);
    const Loaded loaded = load(save(flat.asset, false));
    EXPECT_FALSE(loaded.character.rig.has_legs());
    EXPECT_THAT(all_notes(loaded.notes), HasSubstr("its legs have no length"));
}

}  // namespace
}  // namespace rigbake
