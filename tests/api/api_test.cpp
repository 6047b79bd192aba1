#include "rigbake/api/api.hpp"

#include <thread>

#include "cli/program.hpp"

namespace rigbake {
namespace {

using testing::Contains;
using testing::IsEmpty;

api::File sample_in_memory(const std::string& name) {
    return {name + ".glb", read_file(sample(name))};
}

api::File config_in_memory(const std::string& text, api::FileReader read = {}) {
    return {"config", text, std::move(read)};
}

api::FileReader reader_of(const std::vector<api::EncodedFile>& files) {
    return [files](const std::string& name) -> std::optional<std::string> {
        for (const api::EncodedFile& file : files) {
            if (file.name == name) return file.bytes;
        }
        return std::nullopt;
    };
}

std::string error_of(api::Error::Kind kind, const std::function<void()>& work) {
    try {
        work();
    } catch (const api::Error& error) {
        EXPECT_EQ(error.kind, kind) << error.what();
        return error.what();
    }
    return "no error";
}

std::string file_error(const std::function<void()>& work) {
    return error_of(api::Error::Kind::file, work);
}

std::string usage_error(const std::function<void()>& work) {
    return error_of(api::Error::Kind::usage, work);
}

TEST(InMemory, OneCharacterGivesTheProgramsBytesAndReportForEachConfig) {
    write_scratch("stocky.glb", read_file(sample("stocky")));
    const api::Character tall(sample_in_memory("tall"));
    // The second gives the character a root, which the third must not see.
    for (const char* config : {"{}", R"({"layers": [{"type": "root_motion"}]})", R"({"layers": []})"}) {
        write_scratch("config.json", config);
        const api::Result result = api::bake({sample_in_memory("stocky")}, {tall, config_in_memory(config), {"walk"}});
        for (const std::string format : {"glb", "fbx"}) {
            ASSERT_EQ(
                run_rigbake(
                    "bake stocky.glb --target tall.glb -c config.json --clip walk --report r.json -o out/stocky." +
                    format)
                    .code,
                0);
            const api::Encoded encoded = result.encode({format, true});
            EXPECT_TRUE(encoded.files.at(0).bytes == read_file(scratch("out/stocky." + format))) << config << format;
            EXPECT_EQ(Json::parse(encoded.report)["files"][0]["clips"], scratch_json("r.json")["files"][0]["clips"]);
        }
    }
}

TEST(InMemory, ThreadsShareACharacter) {
    const api::BakeOptions options{api::Character(sample_in_memory("tall")),
                                   config_in_memory(R"({"layers": [{"type": "foot_roll"}, {"type": "root_motion"}]})"),
                                   {"walk"}};
    const api::File source = sample_in_memory("stocky");
    const auto bake_bytes = [&] { return api::bake({source}, options).encode().files.at(0).bytes; };
    std::vector<std::string> results(4);
    std::vector<std::thread> threads;
    for (std::string& result : results) threads.emplace_back([&] { result = bake_bytes(); });
    for (std::thread& thread : threads) thread.join();
    EXPECT_EQ(std::count(results.begin(), results.end(), bake_bytes()), 4);
}

TEST(InMemory, TracksAreThoseOfTheFileAndMakeItAgain) {
    const api::Result result =
        api::bake({sample_in_memory("tall")}, {api::Character(sample_in_memory("stocky")), {}, {"walk"}});
    const api::Clip& clip = result.clips().at(0);
    EXPECT_EQ(clip.rotations.size(), 4 * result.joints().size() * clip.frames);
    EXPECT_THAT(clip.contacts, Contains(testing::Field(&api::Contact::part, "left_foot")));
    const api::File written{"walk", result.encode().files.at(0).bytes};
    const api::Report same = api::diff(written, api::make_file("walk", result.joints(), {clip}));
    EXPECT_TRUE(same.passed) << same.json;
    api::Clip moved = clip;
    for (float& value : moved.translations) value += 0.01F;
    EXPECT_FALSE(api::diff(written, api::make_file("walk", result.joints(), {moved})).passed);
}

TEST(InMemory, WrongArraysAreNamed) {
    const auto refusal = [](const std::vector<api::Joint>& joints, const api::Clip& clip) {
        return usage_error([&] { static_cast<void>(api::make_file("mine", joints, {clip})); });
    };
    EXPECT_THAT(refusal({{"hip", 0}}, {"a", 30, 1}), HasSubstr("mine: joint \"hip\" has the parent 0"));
    EXPECT_THAT(refusal({{"hip"}}, {"a", 30, 2, {0, 0, 0}}), HasSubstr("3 numbers for its translations"));
    EXPECT_THAT(refusal({{"hip"}}, {"a", 30, 1, {}, {0, 0, 0, 0}}), HasSubstr("joint \"hip\", frame 0"));
    EXPECT_THAT(refusal({{"hip"}}, {"a", 30, 1, {NAN, 0, 0}}), HasSubstr("hip"));
    EXPECT_THAT(refusal({{"hip"}}, {"a", 0, 1}), HasSubstr("0 frames a second"));
}

TEST(InMemory, BytesWithNoExtensionAreKnownByTheirContents) {
    const api::Result walk = api::bake({sample_in_memory("tall")}, {{}, {}, {"walk"}});
    for (const char* format : {"glb", "gltf", "fbx", "bvh"}) {
        const std::vector<api::EncodedFile> files = walk.encode({format}).files;
        EXPECT_EQ(Json::parse(api::inspect({"clip", files[0].bytes, reader_of(files)}).json)["format"], format);
    }
    EXPECT_THAT(file_error([] {
                    static_cast<void>(api::inspect({"clip", "hello"}));
                }),
                HasSubstr("clip: it does not start as"));
}

TEST(InMemory, NothingIsReadFromTheDisk) {
    static_cast<void>(api::bake({sample_in_memory("tall")}).save(path_text(scratch("a.gltf"))));
    ASSERT_TRUE(is_file(scratch("a.bin")));
    const api::File model{path_text(scratch("a.gltf")), read_file(scratch("a.gltf"))};
    EXPECT_THAT(file_error([&] { static_cast<void>(api::bake({model})); }), HasSubstr("a.bin\" is missing"));
    const api::File config = config_in_memory(Json{{"retarget", {{"target", path_text(sample("stocky"))}}}}.dump());
    EXPECT_THAT(usage_error([&] {
                    static_cast<void>(api::bake({sample_in_memory("tall")}, {{}, config}));
                }),
                HasSubstr("config: /retarget/target: no file"));
}

TEST(InMemory, AConfigsFilesComeFromItsCallback) {
    const std::string text = read_file(source_file("configs/stairs.json"));
    const std::vector<api::EncodedFile> files{{"configs/stairs.json", text},
                                              {"samples/stairs.gltf", read_file(source_file("samples/stairs.gltf"))}};
    const auto baked_with = [](const api::File& config) {
        return api::bake({sample_in_memory("tall")}, {{}, config, {"walk", "idle"}}).encode().files.at(0).bytes;
    };
    const std::string extends = R"({"extends": "configs/stairs.json"})";
    EXPECT_TRUE(baked_with(config_in_memory(extends, reader_of(files))) ==
                baked_with({path_text(source_file("configs/stairs.json")), std::nullopt}));
    const auto broken = [](const std::string& /*name*/) -> std::optional<std::string> {
        throw std::runtime_error("offline");
    };
    EXPECT_EQ(file_error([&] { baked_with(config_in_memory(extends, broken)); }),
              "configs/stairs.json: cannot read it: offline");
}

TEST(InMemory, SeveralSourcesAreMergedIntoTheTarget) {
    const std::vector<api::File> sources{sample_in_memory("tall"), sample_in_memory("whole_body"),
                                         sample_in_memory("stocky")};
    const api::Result result = api::bake(
        sources, {api::Character(sample_in_memory("stocky")), config_in_memory(R"({"layers": []})"), {"idle"}});
    ASSERT_EQ(result.clips().size(), 2);
    EXPECT_EQ(result.clips()[1].name, "stocky");
    EXPECT_EQ(result.encode().files.at(0).name, "stocky.glb");
    EXPECT_THAT(usage_error([&] { static_cast<void>(api::bake(sources)); }), HasSubstr("give a target"));
}

TEST(InMemory, SavingKeepsInputsAndOtherPeoplesFiles) {
    const std::string input = path_text(write_scratch("walk.glb", read_file(sample("tall"))));
    const api::Result result = api::bake({{input, std::nullopt}});
    EXPECT_THAT(usage_error([&] { result.save(input); }), HasSubstr("would overwrite an input"));
    write_scratch("out.bin", "somebody's");
    EXPECT_THAT(file_error([&] { result.save(path_text(scratch("out.gltf"))); }), HasSubstr("out.bin"));
    EXPECT_FALSE(is_file(scratch("out.gltf")));
    EXPECT_EQ(result.save(path_text(scratch("out.gltf")), true).paths.size(), 2);
}

TEST(InMemory, CheckAndWarningsAreThePrograms) {
    const std::string limits = R"({"check": {"ground_m": 0.5}})";
    write_scratch("limits.json", limits);
    const api::Report report = api::check(sample_in_memory("tall"), config_in_memory(limits));
    EXPECT_FALSE(report.passed);
    EXPECT_EQ(report.json, run_rigbake("check tall.glb -c limits.json --json").out);
    EXPECT_THAT(api::bake({sample_in_memory("tall")}).messages().warnings, IsEmpty());
    const api::File idle = config_in_memory(R"({"layers": [{"type": "mirror", "clips": ["swim"]}]})");
    EXPECT_THAT(api::bake({sample_in_memory("tall")}, {{}, idle}).messages().warnings,
                Contains(HasSubstr("this layer did nothing")));
}

}  // namespace
}  // namespace rigbake
