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

TEST(Fuzz, DamagedNumPyFilesAreReadOrRefused) {
    for (const std::string& seed : fuzz::make_seeds("numpy", scratch(""))) {
        int refused = 0;
        for (std::size_t at = 0; at < seed.size(); at += at < 100 || at + 200 > seed.size() ? 1 : 37) {
            std::string changed = seed;
            changed[at] = static_cast<char>(at % 2 == 0 ? 0xFF : '9');
            for (const std::string& bytes : {changed, seed.substr(0, at)}) {
                try {
                    Notes notes;
                    EXPECT_EQ(decode_asset(fuzz::as_numpy_file(bytes), "a.npz", {}, notes).clips.size(), 1U);
                } catch (const FileError&) {
                    ++refused;
                }
            }
        }
        EXPECT_GT(refused, 100);
    }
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
                                       {"bvh", "a.bvh"},
                                       {"numpy", "a.npy"}}) {
        const Path seed = write_scratch(name, fuzz::make_seeds(target, scratch("")).at(0));
        EXPECT_EQ(try_bake(seed, config, scratch("out.glb")).error, "") << target;
    }
}

}  // namespace
}  // namespace rigbake
