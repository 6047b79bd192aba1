#include "rigbake/world/ground.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

/// A level triangle over the origin.
std::array<Vec3, 3> storey_at(double height) {
    return {Vec3(-1, height, -1), Vec3(2, height, -1), Vec3(-1, height, 2)};
}

Ground ground_with(std::vector<std::array<Vec3, 3>> triangles) {
    return {{Vec3(0, -5, 0), kUp}, Vec3(0), std::make_shared<const Terrain>(make_terrain(std::move(triangles)))};
}

TEST(Ground, ASlopedPlaneMovesUnderAnInPlaceClip) {
    const Ground ground{{Vec3(0), glm::normalize(Vec3(0, 1, -0.5))}, Vec3(0, 0, -1), nullptr};
    EXPECT_NEAR(ground_under(ground, {7, 9, 2}).height, 1, 1e-12);
    EXPECT_NEAR(ground_under(ground, {7, 9, 2}, 2).height, 2, 1e-12);
}

TEST(Ground, TakesTheStoreyUnderThePointOrElseTheLowest) {
    const Ground ground = ground_with({storey_at(3), storey_at(0), storey_at(6)});
    EXPECT_EQ(ground_under(ground, {0, 5.9, 0}).height, 3);
    EXPECT_EQ(ground_under(ground, {0, 100, 0}).height, 6);
    EXPECT_EQ(ground_under(ground, {0, -1, 0}).height, 0);
    EXPECT_EQ(ground_under(ground, {-1, 1, -1}).height, 0) << "a corner";
    EXPECT_EQ(ground_under(ground, {9, 1, 9}).height, -5) << "outside it";
}

TEST(Ground, WallsAndTrianglesWithNoAreaAreNoGroundAndWindingDoesNotMatter) {
    EXPECT_TRUE(make_terrain({{Vec3(0), kUp, kLeft}, {kLeft, kLeft, kLeft}, {Vec3(std::nan("")), kUp, kForward}})
                    .nodes.empty());
    std::array<Vec3, 3> flipped = storey_at(1);
    std::swap(flipped[0], flipped[1]);
    EXPECT_EQ(ground_under(ground_with({flipped}), Vec3(0)).normal, kUp);
}

}  // namespace
}  // namespace rigbake
