// What the layers are measured against. The compiler is free to vectorise it.

#include <benchmark/benchmark.h>

#include "capture.hpp"

namespace rigbake::bench {
namespace {

/// What a player does: a float matrix from each joint's keys, times its parent's.
void forward_kinematics(benchmark::State& state) {
    const Skeleton& skeleton = short_capture().asset.skeleton;
    const Clip& clip = short_capture().asset.clips[0];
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
    state.SetItemsProcessed(state.iterations() * clip.frames);
}

BENCHMARK(forward_kinematics);

}  // namespace
}  // namespace rigbake::bench
