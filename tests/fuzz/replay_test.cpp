#include "support.hpp"
#include "targets.hpp"

namespace rigbake {
namespace {

TEST(Fuzz, TheSeedsAreSound) {
    for (const char* target : fuzz::kTargets) {
        for (const std::string& seed : fuzz::make_seeds(target, scratch("")))
            EXPECT_EQ(fuzz::run_target(target, seed, scratch("")), "") << target;
    }
    for (const char* name : {"features.fbx", "features.gltf", "version6.fbx"})
        EXPECT_FALSE(bake(source_file("tests/fuzz") / name).asset.clips.empty());
}

TEST(Fuzz, WhatWasFoundStaysMended) {
    int count = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_file("tests/fuzz/found"))) {
        if (!entry.is_regular_file()) continue;
        const std::string target = path_text(entry.path().parent_path().filename());
        EXPECT_EQ(fuzz::run_target(target, read_file(entry.path()), scratch("")), "") << entry.path();
        ++count;
    }
    EXPECT_GT(count, 0);
}

TEST(Fuzz, EachFormatHasASeedThatGetsAsFarAsARetarget) {
    const std::string config = Json{{"retarget", {{"target", path_text(sample("stocky"))}}}}.dump();
    for (const auto& [target, name] : {std::pair{"fbx_binary", "a.fbx"},
                                       {"fbx_ascii", "a.fbx"},
                                       {"fbx6", "a.fbx"},
                                       {"gltf", "a.glb"},
                                       {"bvh", "a.bvh"}}) {
        const Path seed = write_scratch(name, fuzz::make_seeds(target, scratch("")).at(0));
        EXPECT_EQ(try_bake(seed, config, scratch("out.glb")).error, "") << target;
    }
}

}  // namespace
}  // namespace rigbake
