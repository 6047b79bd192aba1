// The layers in Google Benchmark, beside baseline.cpp. scripts/benchmark.py runs it.
// `rigbake_bench write FILE FRAMES FPS CLIPS` instead writes a file for the benchmarks of whole bakes.

#include <benchmark/benchmark.h>

#include "capture.hpp"
#include "rigbake/base/system.hpp"
#include "rigbake/layers/contact/contact_layers.hpp"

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
