#include "rigbake/base/text.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

/// A stick figure in centimetres, 220 from toe to crown. The chest has position channels; `up` places a height.
std::string stick_figure(const std::function<std::string(int)>& up, int chest_channel) {
    return fmt::format(R"(HIERARCHY
ROOT hips
{{
    OFFSET 0 0 0
    CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
    JOINT leg
    {{
        OFFSET {0}
        CHANNELS 3 Zrotation Xrotation Yrotation
        End Site
        {{
            OFFSET {0}
        }}
    }}
    JOINT chest
    {{
        OFFSET {1}
        CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
        End Site
        {{
            OFFSET {1}
        }}
    }}
}}
MOTION
Frames: 2
Frame Time: 0.008333
{2} 0 0 0 0 0 0 {3} 0 0 0
{2} 0 0 0 0 0 0 {3} 90 90 0
)",
                       up(-50), up(60), up(100), up(chest_channel));
}

std::string y_up(int height) {
    return fmt::format("0 {} 0", height);
}

TEST(Bvh, InfersUnitUpAxisAndWhatPositionsMean) {
    const auto z_up = [](int height) { return fmt::format("0 0 {}", height); };
    for (const std::string& text :
         {stick_figure(y_up, 60), stick_figure(y_up, 0), replace_all(stick_figure(z_up, 60), "\n", "\r\n")}) {
        for (const char* extension : {".glb", ".fbx"}) {
            const Baked baked = bake(write_scratch("stick.bvh", text), "{}", extension);
            EXPECT_EQ(baked.clip().name, "stick");
            EXPECT_EQ(baked.clip().fps, 120);
            EXPECT_LT(glm::distance(baked.position("chest", 0), Vec3(0, 1.6, 0)), 1e-6);
            EXPECT_THAT(all_notes(baked.result.notes), HasSubstr("a unit of 0.01 m"));
            EXPECT_TRUE(std::none_of(baked.asset.skeleton.joints.begin(), baked.asset.skeleton.joints.end(),
                                     [](const Joint& j) { return j.has_mesh; }));
        }
    }
}

TEST(Bvh, AppliesRotationsInChannelOrderAndObeysTheConfig) {
    const Path file = write_scratch("stick.bvh", stick_figure(y_up, 60));
    EXPECT_LT(glm::distance(load(file).world("chest", 1).basis * kUp, kForward), 1e-6);
    const Baked baked = bake(file, R"({"source": {"unit": "mm", "up": "z", "bvh_positions": "add"}})");
    EXPECT_LT(glm::distance(baked.position("chest", 0), Vec3(0, 0, -0.22)), 1e-6);
}

TEST(Bvh, RefusesMoreFramesThanItHolds) {
    const Path file =
        write_scratch("stick.bvh", replace_all(stick_figure(y_up, 60), "Frames: 2", "Frames: 2000000000"));
    EXPECT_THAT(try_bake(file, "{}", scratch("out.glb")).error, HasSubstr("truncated"));
}

TEST(Collada, ReadsUnitAxesAndKeys) {
    const Path file = write_scratch("slide.dae", R"(<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
  <asset><unit name="centimeter" meter="0.01"/><up_axis>Z_UP</up_axis></asset>
  <library_animations><animation id="a">
    <source id="t"><float_array id="ta" count="2">0 1</float_array>
      <technique_common><accessor source="#ta" count="2"><param name="TIME" type="float"/></accessor></technique_common></source>
    <source id="v"><float_array id="va" count="2">0 200</float_array>
      <technique_common><accessor source="#va" count="2"><param name="Z" type="float"/></accessor></technique_common></source>
    <sampler id="s"><input semantic="INPUT" source="#t"/><input semantic="OUTPUT" source="#v"/></sampler>
    <channel source="#s" target="bone/move.Z"/>
  </animation></library_animations>
  <library_visual_scenes><visual_scene id="scene">
    <node id="bone" name="bone" type="JOINT"><translate sid="move">100 0 0</translate></node>
  </visual_scene></library_visual_scenes>
  <scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>)");
    EXPECT_LT(glm::distance(bake(file).position("bone", 15), Vec3(1, 1, 0)), 1e-5);
}

}  // namespace
}  // namespace rigbake
