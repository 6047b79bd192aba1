// Paths as Windows has them, through the program.

#ifdef _WIN32

#include <fstream>

#include "cli/program.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

/// With its drive and backslashes.
std::string windows_text(const Path& path) {
    return replace_all(path_text(path), "/", "\\");
}

/// Bakes a library, with its config and target, by paths that all start with `root`.
void expect_library_bakes_under(const std::string& root, const Path& folder) {
    const std::string tall = read_file(sample("tall"));
    write_files({{folder / "in/deep" / path_from_text("走る 🏃.glb"), tall},
                 {folder / "in/a.glb", tall},
                 {folder / "hero.glb", tall}});
    write_scratch("c.json", Json{{"retarget", {{"target", root + "\\hero.glb"}}}, {"layers", Json::array()}}.dump());
    const std::string command = fmt::format(R"(bake '{0}\in\**\*.glb' --clip run -c '{1}' -o '{0}\выход\' --prune)",
                                            root, windows_text(scratch("c.json")));
    EXPECT_THAT(run_rigbake(command).err, HasSubstr("2 baked, 0 cached, 0 failed"));
    EXPECT_TRUE(is_file(folder / path_from_text("выход/deep/走る 🏃.glb")));
    EXPECT_THAT(run_rigbake(command).err, HasSubstr("0 baked, 2 cached, 0 failed"));
    std::filesystem::remove(folder / "in/a.glb");
    EXPECT_THAT(run_rigbake(command + " --force").err, testing::AllOf(HasSubstr("baked "), HasSubstr("deleted ")));
    EXPECT_FALSE(is_file(folder / path_from_text("выход/a.glb")));
}

TEST(Windows, TakesDrivesBackslashesGlobsAndAnyScript) {
    ASSERT_TRUE(scratch("").has_root_name());
    expect_library_bakes_under(windows_text(scratch("art")), scratch("art"));
}

TEST(Windows, TakesAShare) {
    const char* share = std::getenv("RIGBAKE_TEST_SHARE");
    if (share == nullptr) GTEST_SKIP() << "RIGBAKE_TEST_SHARE names no share to write in";
    const Path folder = path_from_text(share) / scratch("a").parent_path().filename();
    expect_library_bakes_under(windows_text(folder), folder);
    std::filesystem::remove_all(folder);
}

TEST(Windows, AnInputIsKnownHoweverItIsSpelt) {
    write_scratch("ходьба.glb", read_file(sample("tall")));
    for (const std::string& name : {std::string("ХОДЬБА.GLB"), std::string(R"(none\..\ходьба.glb)"),
                                    lower_case(windows_text(scratch("ходьба.glb")))})
        expect_refusal(fmt::format("bake ходьба.glb -o '{}'", name), 2, "overwrite an input");
}

TEST(Windows, AnOutputThatStaysOpenElsewhereIsKept) {
    const std::ifstream viewer(write_scratch("out/a.glb", "old"));
    expect_refusal("bake tall.glb -o out/a.glb --no-cache", 3, "out/a.glb: cannot write it");
    EXPECT_EQ(shell("ls -A out; cat out/a.glb").out, "a.glb\nold");
}

TEST(Windows, NulIsWrittenToAndADepfileKeepsItsDrive) {
    EXPECT_EQ(run_rigbake("bake tall.glb -o a.glb --report NUL").code, 0);
    const std::string input = path_text(scratch("tall.glb"));
    EXPECT_THAT(run_rigbake(fmt::format("bake '{}' -o a.glb --depfile /dev/stdout", input)).out,
                testing::StartsWith("a.glb: \\\n  " + input.substr(0, 3)));
}

TEST(Windows, ATextureNameThatIsNotUnicodeIsOnlyMissing) {
    Json document = Json::parse(read_file(source_file("tests/fuzz/features.gltf")));
    document["images"][0]["uri"] = "%83%41.png";
    EXPECT_THAT(all_notes(bake(write_scratch("a.gltf", document.dump())).result.notes), HasSubstr("was not found"));
}

}  // namespace
}  // namespace rigbake

#endif
