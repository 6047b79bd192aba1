#include "support.hpp"

#include <random>

#include "rigbake/bake/source.hpp"
#include "rigbake/io/gltf/gltf.hpp"

namespace rigbake {
namespace {

Path& scratch_root() {
    static Path root;
    return root;
}

struct Cleaner : testing::EmptyTestEventListener {
    void OnTestEnd(const testing::TestInfo& /*test*/) override {
        if (!scratch_root().empty()) std::filesystem::remove_all(std::exchange(scratch_root(), {}));
    }
};

std::string fresh_name(const std::string& extension) {
    static int count = 0;
    return fmt::format("file{}{}", ++count, extension);
}

}  // namespace

Path source_file(const std::string& relative) {
    // Under Wine this adds the drive, which is not that of the scratch folder.
    return std::filesystem::absolute(path_from_text(RIGBAKE_SOURCE_DIR)) / relative;
}

Path sample(const std::string& name) {
    return source_file("samples/" + name + ".glb");
}

Path scratch(const std::string& name) {
    static const bool listening = (testing::UnitTest::GetInstance()->listeners().Append(new Cleaner), true);
    if (listening && scratch_root().empty()) {
        scratch_root() =
            std::filesystem::temp_directory_path() / fmt::format("rigbake-test-{:x}", std::random_device()());
        std::filesystem::create_directories(scratch_root());
    }
    return scratch_root() / path_from_text(name);
}

Path write_scratch(const std::string& name, const std::string& bytes) {
    write_files({{scratch(name), bytes}});
    return scratch(name);
}

const Clip& Loaded::clip(const std::string& name) const {
    for (const Clip& candidate : asset.clips) {
        if (name.empty() || candidate.name == name) return candidate;
    }
    throw std::runtime_error("no clip " + name);
}

int Loaded::joint(const std::string& name) const {
    const int node = find_joint(asset.skeleton, name);
    return node != kNoJoint ? node : resolve_joint(character, {name, "test"});
}

Affine Loaded::world(const std::string& name, int frame, const std::string& clip_name) const {
    Pose pose(asset.skeleton, clip(clip_name));
    pose.seek(frame);
    return pose.world(joint(name));
}

Quat Loaded::turn(const std::string& name, int frame) const {
    return rotation(name, frame) * glm::conjugate(orientation(character.rest[joint(name)].basis));
}

Loaded load(const Path& path, const SourceSettings& settings) {
    Loaded loaded;
    loaded.asset = read_source(path, settings, loaded.notes);
    loaded.character = characterise_asset(loaded.asset, settings, loaded.notes);
    return loaded;
}

Loaded sample_clip(const std::string& name, const std::string& clip, const std::function<void(Loaded&)>& edit) {
    Loaded loaded = load(sample(name));
    loaded.asset.clips = {loaded.clip(clip)};
    if (edit) edit(loaded);
    return load(save(loaded.asset));
}

Path save(const Asset& asset, bool meshes) {
    Notes notes;
    Path path = scratch(fresh_name(".glb"));
    write_files(gltf::write_new(asset.skeleton, meshes ? read_model(asset, ModelParts::everything, notes) : Model(),
                                asset.clips, path, {}, notes));
    return path;
}

FileResult try_bake(const Path& input, const std::string& config, const Path& output) {
    BatchOptions options{{{input}, output, write_scratch("config.json", config)}};
    options.use_cache = false;
    FileResult result;
    options.on_result = [&](const FileResult& announced) { result = announced; };
    static_cast<void>(run_batch(options));
    return result;
}

Baked bake(const Path& input, const std::string& config, const std::string& extension) {
    FileResult result = try_bake(input, config, scratch(fresh_name(extension)));
    if (result.failure != Failure::none) throw std::runtime_error(result.error);
    return {load(result.written.back().path), result};
}

Baked bake_layers(const Loaded& input, const std::string& layers) {
    return bake(input.asset.path, "{\"layers\": [" + layers + "]}");
}

double worst_distance(const Loaded& a, const Loaded& b, double lever) {
    if (a.asset.clips.empty() || a.asset.clips.size() != b.asset.clips.size())
        throw std::runtime_error("the clips differ in number");
    double worst = 0;
    for (std::size_t c = 0; c < a.asset.clips.size(); ++c) {
        if (a.asset.clips[c].frames != b.asset.clips[c].frames) throw std::runtime_error("the clips differ in length");
        Pose first(a.asset.skeleton, a.asset.clips[c]);
        Pose second(b.asset.skeleton, b.asset.clips[c]);
        for (int j = 0; j < a.asset.skeleton.size(); ++j) {
            const int other = b.joint(a.asset.skeleton[j].name);
            for (int f = 0; f < a.asset.clips[c].frames; ++f) {
                first.seek(f);
                second.seek(f);
                for (const Vec3& point : {kLeft * lever, kUp * lever, kForward * lever}) {
                    worst = std::max(worst, glm::distance(first.world(j) * point, second.world(other) * point));
                }
            }
        }
    }
    return worst;
}

std::string all_notes(const Notes& notes) {
    std::string text;
    for (const Note& note : notes.list) text += note.text + '\n';
    return text;
}

std::string json_vector(const Vec3& v) {
    return fmt::format("[{}, {}, {}]", v.x, v.y, v.z);
}

}  // namespace rigbake
