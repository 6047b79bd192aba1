#include "rigbake/base/text.hpp"

#include "support.hpp"

namespace rigbake {
namespace {

TEST(Text, PatternsIgnoreCaseAndSpanAnyRun) {
    EXPECT_TRUE(matches_pattern("*idle*", "Crouch_Idle_Loop"));
    EXPECT_TRUE(matches_pattern("w?lk", "w\xC3\xA4lk"));
    EXPECT_TRUE(matches_pattern("*", ""));
    EXPECT_FALSE(matches_pattern("walk", "walking"));
    EXPECT_FALSE(matches_pattern("a*b", "a_b_c"));
}

TEST(Text, SuggestsOnlyWhatIsClose) {
    const std::vector<std::string> names{"spine_01", "spine_02", "mixamorig:Hips", "weight"};
    EXPECT_EQ(did_you_mean("spine_1", names), "; did you mean \"spine_01\"?");
    EXPECT_EQ(did_you_mean("wieght", names), "; did you mean \"weight\"?");
    EXPECT_EQ(did_you_mean("Hips", names), "; did you mean \"mixamorig:Hips\"?");
    EXPECT_EQ(did_you_mean("tail", names), "");
}

TEST(Text, FileNamesAreSafeAndDistinct) {
    EXPECT_EQ(safe_file_name("../a|b: c?. "), "_._a_b_ c_");
    EXPECT_EQ(safe_file_name("NUL"), "_NUL");
    EXPECT_EQ(safe_file_name(".."), "unnamed");
    DistinctNames taken;
    EXPECT_EQ(taken.claim("Walk"), "Walk");
    EXPECT_EQ(taken.claim("walk_3"), "walk_3");
    EXPECT_EQ(taken.claim("walk"), "walk_2");
    EXPECT_EQ(taken.claim("walk"), "walk_4");
}

TEST(Text, DecodesWhatFilesHold) {
    EXPECT_EQ(valid_utf8("t\xEAte"), "t\xC3\xAAte");
    EXPECT_EQ(decode_text_file(std::string("\xFF\xFE\x3D\xD8\x00\xDE", 6)), "\xF0\x9F\x98\x80");
    EXPECT_EQ(decode_base64("cmln\nYmFrZQ=="), "rigbake");
    EXPECT_EQ(decode_base64("a*b"), std::nullopt);
    EXPECT_EQ(decode_percent("a%20b%2"), "a b%2");
    EXPECT_EQ(encode_percent("../a b#.png"), "../a%20b%23.png");
}

TEST(Files, AFailedWriteLeavesNothing) {
    std::filesystem::create_directories(scratch("out/taken"));
    EXPECT_THROW(write_files({{scratch("out/first"), "1"}, {scratch("out/taken"), "2"}}), FileError);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch("out")), {}), 1);
}

TEST(Text, EveryDeviceNameOfWindowsIsEscaped) {
    for (const std::string name : {"CONIN$", "conout$.fbx", "COM¹", "lpt³.glb", "nul .x"})
        EXPECT_EQ(safe_file_name(name), '_' + name);
    for (const std::string name : {"CONIN", "com10", "come"}) EXPECT_EQ(safe_file_name(name), name);
}

}  // namespace
}  // namespace rigbake
