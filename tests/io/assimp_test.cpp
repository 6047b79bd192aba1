#include "cli/program.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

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

/// One node whose X goes from 0 to 1 in a second, with handles at a half and at the whole of it.
Path collada_slide(const std::string& mode) {
    std::string sources;
    std::string inputs;
    for (const auto& [semantic, numbers, stride] : {std::tuple{"INPUT", "0 1", 1},
                                                    {"OUTPUT", "0 1", 1},
                                                    {"IN_TANGENT", "0 0 0.6666667 1", 2},
                                                    {"OUT_TANGENT", "0.3333333 0 1 1", 2}}) {
        sources +=
            fmt::format(R"(<source id="{0}"><float_array id="{0}a" count="{2}">{1}</float_array><technique_common>
            <accessor source="#{0}a" count="2" stride="{3}"><param type="float"/></accessor></technique_common></source>)",
                        semantic, numbers, 2 * stride, stride);
        inputs += fmt::format(R"(<input semantic="{0}" source="#{0}"/>)", semantic);
    }
    return write_scratch("slide.dae", fmt::format(R"(<COLLADA version="1.4.1"><library_animations><animation id="a">{}
        <source id="i"><Name_array id="ia" count="2">{} LINEAR</Name_array></source>
        <sampler id="s">{}<input semantic="INTERPOLATION" source="#i"/></sampler><channel source="#s" target="b/t.X"/>
        </animation></library_animations><library_visual_scenes><visual_scene id="S">
        <node id="b" name="bone" type="JOINT"><translate sid="t">0 0 0</translate></node></visual_scene></library_visual_scenes>
        <scene><instance_visual_scene url="#S"/></scene></COLLADA>)",
                                                  sources, mode, inputs));
}

TEST(Collada, EvaluatesInterpolationOrSaysSo) {
    EXPECT_NEAR(load(collada_slide("BEZIER")).position("bone", 6).x, 0.104, 1e-5);
    EXPECT_EQ(load(collada_slide("STEP")).position("bone", 29).x, 0);
    EXPECT_THAT(all_notes(load(collada_slide("BSPLINE")).notes), HasSubstr("BSPLINE keys are not evaluated"));
}

TEST(Collada, TheProgramReadsItApartAsTheLibraryDoesInPlace) {
    const std::string text = read_file(collada_slide("BEZIER"));
    for (const char* name : {"in/a.dae", "in/走る.dae", "in/c.dae"}) write_scratch(name, text);
    write_scratch("in/bad.x", "xof 0303txt 0032 Frame {");
    const Outcome outcome = run_rigbake("bake in -o out --fps 10 -j 4");
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("error: in/bad.x: "), HasSubstr("3 baked, 0 cached, 1 failed")));
    const Loaded apart = load(scratch("out/走る.glb"));
    EXPECT_EQ(apart.clip().name, "走る");
    EXPECT_EQ(worst_distance(apart, bake(scratch("in/a.dae"), R"({"output": {"fps": 10}})")), 0);
}

TEST(Md5, TakesTheClipBesideItsMesh) {
    write_scratch(
        "arm.md5anim",
        "MD5Version 10\ncommandline \"\"\nnumFrames 2\nnumJoints 1\nframeRate 24\nnumAnimatedComponents 1\n"
        "hierarchy {\n\"bone\" -1 1 0\n}\nbaseframe {\n( 0 0 0 ) ( 0 0 0 )\n}\nframe 0 {\n0\n}\nframe 1 {\n2\n}\n");
    const Baked baked = bake(write_scratch("arm.md5mesh",
                                           "MD5Version 10\ncommandline \"\"\nnumJoints 1\nnumMeshes 1\n"
                                           "joints {\n\"bone\" -1 ( 0 0 0 ) ( 0 0 0 )\n}\nmesh {\nnumverts 3\nvert 0 ( "
                                           "0 0 ) 0 1\nvert 1 ( 0 0 ) 1 1\nvert 2 ( 0 0 ) 2 1\n"
                                           "numtris 1\ntri 0 0 1 2\nnumweights 3\nweight 0 0 1 ( 0 0 0 )\nweight 1 0 1 "
                                           "( 1 0 0 )\nweight 2 0 1 ( 0 0 1 )\n}\n"));
    EXPECT_NEAR(baked.position("bone", baked.frames() - 1).x, 2, 1e-6);
    EXPECT_NEAR(baked.clip().duration, 1.0 / 24, 1e-6);
    Notes notes;
    EXPECT_EQ(read_model(baked.asset, ModelParts::skins, notes).meshes.at(0).bones.size(), 1);
}

TEST(Terrain, GivesTrianglesButIsNoClip) {
    for (const auto& [name, text] :
         {std::pair{"t.obj", "mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 2 1\nf 1 2 3\n"},
          {"t.stl",
           "solid t\nfacet normal 0 1 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 2 "
           "1\nendloop\nendfacet\nendsolid t\n"},
          {"t.ply",
           "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
           "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 2 1\n3 0 1 2\n"}}) {
        Notes notes;
        const Mesh mesh =
            read_model(read_asset(write_scratch(name, text), {}, notes), ModelParts::everything, notes).meshes.at(0);
        ASSERT_EQ(mesh.corners.size(), 3) << name;
        EXPECT_EQ(mesh.positions[mesh.corners[2]], Vec3f(0, 2, 1)) << name;
        EXPECT_FALSE(format_of(name));
    }
}

}  // namespace
}  // namespace rigbake
