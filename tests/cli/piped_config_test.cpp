#include "cli/program.hpp"

namespace rigbake {
namespace {

TEST(PipedConfig, BakesAsTheSameFileDoesAndIsCachedByItsText) {
    write_scratch("base.json", R"({"layers": [{"type": "mirror"}]})");
    write_scratch("a.json", R"({"extends": "base.json"})");
    const std::string piped = "bake tall.glb -c - -o piped.glb --depfile piped.d <a.json";
    ASSERT_EQ(shell("rigbake bake tall.glb -c a.json -o file.glb && rigbake " + piped).code, 0);
    EXPECT_TRUE(read_file(scratch("piped.glb")) == read_file(scratch("file.glb")));
    EXPECT_THAT(read_file(scratch("piped.d")),
                testing::AllOf(HasSubstr("base.json"), testing::Not(HasSubstr("standard"))));
    EXPECT_THAT(run_rigbake(piped).err, HasSubstr("up to date"));
    write_scratch("a.json", "{}");
    EXPECT_THAT(run_rigbake(piped).err, HasSubstr("baked"));
}

TEST(PipedConfig, ServesEveryCommandAndIsNamedInErrors) {
    write_scratch("limits.json", R"({"check": {"ground_m": 0.5}})");
    EXPECT_EQ(run_rigbake("check tall.glb -c - --junit a.xml <limits.json").code, 1);
    write_scratch("wrong.json", R"({"layer": []})");
    expect_refusal("inspect tall.glb -c - <wrong.json", 2, "standard input: /layer");
    write_scratch("empty.json", "");
    expect_refusal("bake tall.glb -c - -o a.glb <empty.json", 2, "standard input: the config is empty");
}

TEST(PipedConfig, DoesNotPruneWhatAnotherOneWrote) {
    write_scratch("a.json", R"({"output": {"file_name": "a_{file}"}})");
    write_scratch("b.json", R"({"output": {"file_name": "b_{file}"}})");
    ASSERT_EQ(
        shell("rigbake bake tall.glb -c - -o out/ <a.json && rigbake bake tall.glb -c - -o out/ --prune <b.json").code,
        0);
    EXPECT_TRUE(is_file(scratch("out/a_tall.glb")) && is_file(scratch("out/b_tall.glb")));
}

}  // namespace
}  // namespace rigbake
