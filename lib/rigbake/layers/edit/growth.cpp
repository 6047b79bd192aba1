#include "rigbake/layers/edit/growth.hpp"

#include "rigbake/base/limits.hpp"

namespace rigbake {

void check_growth(const char* layer, const Clip& clip, double frames, const LayerContext& context, const char* mend) {
    // A few bytes of config can ask for any length, and what a layer makes is copied on its way to the file. So the
    // clips of a file share an eighth of the limit on what is read, though any may grow to a few times its size.
    constexpr double kMadePoses = static_cast<double>(limits::kPoses) / 8;
    constexpr double kUsualGrowth = 10;
    const double clips = std::max<double>(static_cast<double>(context.source_clips.size()), 1);
    const double joints = std::max(context.character.skeleton.size(), 1);
    const double most =
        std::min(std::max(kMadePoses / clips / joints, kUsualGrowth * clip.frames), 8 * kMadePoses / joints);
    if (frames <= most) return;
    fail("{}: {} would make {:.0f} frames of clip \"{}\", past the limit of {:.0f}; {}", context.input, layer, frames,
         clip.name, most, mend);
}

}  // namespace rigbake
