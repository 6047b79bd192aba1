// The layers in Google Benchmark, beside baseline.cpp. scripts/benchmark.py runs it.
// `rigbake_bench write FILE FRAMES FPS CLIPS` instead writes a file for the benchmarks of whole bakes.

#include <benchmark/benchmark.h>

#include "capture.hpp"
#include "rigbake/base/system.hpp"
#include "rigbake/layers/contact/contact_layers.hpp"
#include "rigbake/layers/contact/samples.hpp"
#include "rigbake/solve/solve.hpp"

namespace rigbake::bench {
namespace {

template <class Settings>
void run_layer(benchmark::State& state, const Settings& settings) {
    const Subject& subject = short_capture();
    Notes notes;
    LayerContext context{subject.character, subject.asset.clips, {}, notes, {}};
    BakedClip baked;
    while (state.KeepRunning()) {
        state.PauseTiming();
        baked = {subject.asset.clips[0], read_timeline(subject.character, subject.asset.clips[0])};
        state.ResumeTiming();
        apply_layer(settings, context, baked);
    }
    state.SetItemsProcessed(state.iterations() * subject.asset.clips[0].frames);
}

void aim(benchmark::State& state) {
    Aim settings;
    settings.target.point = Keyed<Vec3>({8, 1.6, 30});
    run_layer(state, settings);
}

void foot_roll(benchmark::State& state) {
    const FootRoll settings;
    run_layer(state, ContactLayers{nullptr, &settings});
}

/// The solver alone: it holds each planted foot of the walk still, and on a floor that is a centimetre lower.
void solver(benchmark::State& state) {
    const Character& character = short_capture().character;
    const Clip& walk = short_capture().asset.clips[0];
    const FootRoll settings;
    const Gait gait = read_gait(character, walk, read_timeline(character, walk));
    FootPlan plan{&settings, true, false};
    plan.clearances = swing_clearances(settings.clearance_m, gait);
    const Plane lower{kUp * -0.01};
    plan.placement.ground.plane = lower;
    plan.phases = read_phases(gait);
    for (const FootMotion& foot : gait.feet) plan.placement.supports.emplace_back(foot.contacts.size(), lower);
    while (state.KeepRunning()) {
        state.PauseTiming();
        Clip clip = walk;
        Problem problem = make_problem(character, clip, contact_samples(plan, gait, clip), std::nullopt);
        std::ranges::fill(problem.free, ~(kTilt | kSpine));
        benchmark::DoNotOptimize(add_foot_terms(plan, gait, clip, problem));
        state.ResumeTiming();
        benchmark::DoNotOptimize(solve(problem, clip));
    }
    state.SetItemsProcessed(state.iterations() * walk.frames);
}

BENCHMARK(aim);
BENCHMARK(foot_roll);
BENCHMARK(solver);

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
