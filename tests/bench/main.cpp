// The layers beside plain forward kinematics, in Google Benchmark. scripts/benchmark.py runs it.
// `rigbake_bench write FILE FRAMES FPS CLIPS` instead writes a file for the benchmarks of whole bakes.

#include <benchmark/benchmark.h>

#include "capture.hpp"
#include "rigbake/base/system.hpp"

namespace rigbake::bench {
namespace {

constexpr int kFrames = 600;

const Subject& capture() {
    static const Subject subject = make_capture(kFrames, 30, 1);
    return subject;
}

/// What a player does: a float matrix from each joint's keys, times its parent's.
void forward_kinematics(benchmark::State& state) {
    const Skeleton& skeleton = capture().asset.skeleton;
    const Clip& clip = capture().asset.clips[0];
    std::vector<glm::mat4> world(kJoints);
    while (state.KeepRunning()) {
        for (int f = 0; f < clip.frames; ++f) {
            for (int j = 0; j < kJoints; ++j) {
                const Track& track = clip.tracks[j];
                const Transform& rest = skeleton[j].rest;
                const Vec3f scale = track.scale.values.empty() ? Vec3f(rest.scale) : track.scale.at(f);
                glm::mat4 local = glm::mat4_cast(track.empty() ? Quatf(rest.rotation) : track.rotation.at(f));
                for (int c = 0; c < 3; ++c) local[c] *= scale[c];
                local[3] = Vec4f(track.empty() ? Vec3f(rest.translation) : track.translation.at(f), 1);
                world[j] = skeleton[j].parent == kNoJoint ? local : world[skeleton[j].parent] * local;
            }
            benchmark::DoNotOptimize(world.data());
            benchmark::ClobberMemory();
        }
    }
    state.SetItemsProcessed(state.iterations() * kFrames);
}

template <class Settings>
void run_layer(benchmark::State& state, const Settings& settings) {
    const Subject& subject = capture();
    Notes notes;
    LayerContext context{subject.character, subject.asset.clips, {}, notes, {}};
    BakedClip baked;
    while (state.KeepRunning()) {
        state.PauseTiming();
        baked = {subject.asset.clips[0], read_timeline(subject.character, subject.asset.clips[0])};
        state.ResumeTiming();
        apply_layer(settings, context, baked);
    }
    state.SetItemsProcessed(state.iterations() * kFrames);
}

void aim(benchmark::State& state) {
    Aim settings;
    settings.target.point = Keyed<Vec3>({8, 1.6, 30});
    run_layer(state, settings);
}

void foot_roll(benchmark::State& state) {
    run_layer(state, FootRoll());
}

BENCHMARK(forward_kinematics);
BENCHMARK(aim);
BENCHMARK(foot_roll);

void write_capture(const Path& path, int frames, double fps, int clips) {
    Notes notes;
    Asset asset = make_capture(frames, fps, clips).asset;
    std::vector<Clip> takes = std::move(asset.clips);
    write_files(encode_asset(asset, std::move(takes), path, {format_of(path).value_or(Format::glb)}, notes));
}

}  // namespace
}  // namespace rigbake::bench

int main(int argc, char** argv) try {
    rigbake::tune_allocator();
    if (argc == 6 && std::string_view(argv[1]) == "write") {
        rigbake::bench::write_capture(argv[2], std::stoi(argv[3]), std::stod(argv[4]), std::stoi(argv[5]));
        return 0;
    }
    benchmark::Initialize(&argc, argv);
    return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 3;
}
