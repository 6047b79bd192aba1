// What a bake did to the performance: its lines against those of its source at the same moment.

#include "rigbake/quality/faults.hpp"

namespace rigbake {
namespace {

constexpr int kLastingLooks = 3;  ///< A change of pose counts if it lasts this long. A briefer one is a snap.
constexpr int kNearbyLooks = 2;   ///< A quick turn may come this much earlier or later than in the source.

double degrees_between(const Vec3f& a, const Vec3f& b) {
    return angle_between(Vec3(a), Vec3(b)) / kDegree;
}

/// A quick test, before an angle is worked out: the cosine that two lines within `degrees` of each other pass.
float cosine_of(double degrees) {
    return static_cast<float>(std::cos(std::min(degrees * kDegree, kPi)));
}

BodyLines lines_at(const Performance& source, double time, bool mirrors) {
    const double position = source.timing.frame_at(time);
    const auto before = static_cast<std::size_t>(position);
    const BodyLines& from = source.poses[before];
    const BodyLines& to = source.poses[std::min(before + 1, source.poses.size() - 1)];
    const auto share = static_cast<float>(position - static_cast<double>(before));
    BodyLines lines;
    for (int line = 0; line < kLineCount; ++line) {
        Vec3f way = from[line] + (to[line] - from[line]) * share;
        // Any upright plane will do, since headings are not compared. The hips' line still runs from right to left.
        if (mirrors) way *= line == kHipLine ? Vec3f(1, -1, -1) : Vec3f(-1, 1, 1);
        lines[mirrors ? opposite_line(line) : line] = way;
    }
    return lines;
}

/// One look at a baked clip and its source.
struct ChangeLook {
    int frame = 0;
    BodyLines source;
    std::array<float, kLineCount> allowed{};  ///< Degrees.
};

/// Lines that both characters have, and that the config has not asked to change.
std::bitset<kLineCount> compared_lines(const BodyLines& source, const BodyLines& baked, const AskedChanges& asked) {
    std::bitset<kLineCount> lines = ~asked.lines;
    for (int line = 0; line < kLineCount; ++line)
        lines[line] = lines[line] && source[line] != Vec3f(0) && baked[line] != Vec3f(0);
    return lines;
}

/// The turn about the vertical that takes the source's lines nearest to the baked ones.
Quatf heading_change(const BodyLines& source, const BodyLines& baked, const std::bitset<kLineCount>& lines) {
    double along = 0;
    double across = 0;
    for (int line = 0; line < kLineCount; ++line) {
        if (!lines[line]) continue;
        along += source[line].x * baked[line].x + source[line].z * baked[line].z;
        across += source[line].z * baked[line].x - source[line].x * baked[line].z;
    }
    return yaw_rotation(arc_tangent(across, along));
}

std::vector<ChangeLook> take_looks(const MeasuredClip& measured) {
    const Performance& source = *measured.hints.source;
    const AskedChanges& asked = measured.hints.asked;
    std::vector<ChangeLook> looks;
    looks.reserve(measured.clip.frames / measured.frames_a_glance() + 1);
    for (int f = measured.timeline.first; f < measured.clip.frames; f += measured.frames_a_glance()) {
        const double time = measured.clip.source_time.at(f);
        ChangeLook& look = looks.emplace_back(ChangeLook{f, lines_at(source, time, asked.mirrors)});
        for (const double shift : {-asked.blur_s, asked.blur_s}) {
            if (shift == 0) continue;
            const BodyLines near = lines_at(source, time + shift, asked.mirrors);
            for (int line = 0; line < kLineCount; ++line)
                look.allowed[line] =
                    std::max<float>(look.allowed[line], degrees_between(look.source[line], near[line]));
        }
    }
    if (!asked.closes_loop) return looks;
    // A cycle may start anywhere between the two ends that were joined.
    const std::vector<float>& times = measured.clip.source_time.values;
    const auto [earliest, latest] = std::minmax_element(times.begin() + looks.front().frame, times.end());
    const BodyLines start = lines_at(source, *earliest, asked.mirrors);
    const BodyLines end = lines_at(source, *latest, asked.mirrors);
    const Quatf turn = heading_change(start, end, std::bitset<kLineCount>().set());
    for (int line = 0; line < kLineCount; ++line) {
        const auto gap = static_cast<float>(degrees_between(turn * start[line], end[line]));
        for (ChangeLook& look : looks) look.allowed[line] += gap;
    }
    return looks;
}

/// `sizes` has one a look.
void consider_lasting(const std::vector<double>& sizes, const std::vector<ChangeLook>& looks, int joint,
                      WorstPlace& worst) {
    const std::size_t span = std::min<std::size_t>(kLastingLooks, sizes.size());
    for (std::size_t i = 0; i + span <= sizes.size(); ++i) {
        const auto first = sizes.begin() + static_cast<std::ptrdiff_t>(i);
        worst.consider(*std::min_element(first, first + static_cast<std::ptrdiff_t>(span)), joint,
                       looks[i + span / 2].frame);
    }
}

/// One that is no larger than `least` may be passed over.
void consider_snaps(const std::vector<BodyLines>& baked, const std::vector<ChangeLook>& looks, int line, int joint,
                    double least, WorstPlace& worst) {
    const int last = static_cast<int>(looks.size()) - 1;
    const float too_small = cosine_of(std::max(least, worst.size));
    worst.consider(0, joint, looks[0].frame);
    for (int i = 1; i <= last; ++i) {
        const Vec3f& from = baked[looks[i - 1].frame][line];
        const Vec3f& to = baked[looks[i].frame][line];
        if (glm::dot(from, to) > too_small) continue;
        double own = 0;
        for (int k = std::max(i - kNearbyLooks, 1); k <= std::min(i + kNearbyLooks, last); ++k)
            own = std::max(own, degrees_between(looks[k - 1].source[line], looks[k].source[line]));
        worst.consider(degrees_between(from, to) - own, joint, looks[i].frame);
    }
}

}  // namespace

std::vector<Figure> measure_changes(const MeasuredClip& measured, const std::vector<BodyLines>& baked) {
    const Rig& rig = measured.character.rig;
    const QualityHints& hints = measured.hints;
    const std::vector<ChangeLook> looks = take_looks(measured);
    const auto lines = compared_lines(looks[0].source, baked[looks[0].frame], hints.asked);
    std::vector<Quatf> turns;
    turns.reserve(looks.size());
    std::array<float, kLineCount> least_cosines{};
    least_cosines.fill(1);
    for (const ChangeLook& look : looks) {
        const glm::mat3 turn =
            glm::mat3_cast(turns.emplace_back(heading_change(look.source, baked[look.frame], lines)));
        for (int line = 0; line < kLineCount; ++line)
            least_cosines[line] =
                std::min(least_cosines[line], glm::dot(turn * look.source[line], baked[look.frame][line]));
    }
    WorstPlace lean;
    WorstPlace limb;
    WorstPlace knee;
    WorstPlace snap;
    std::vector<double> sizes(looks.size());
    for (int line = 0; line < kLineCount; ++line) {
        if (!lines[line] || line == kHipLine) continue;
        consider_snaps(baked, looks, line, joint_of_line(rig, line), hints.least(Fault::snap), snap);
        if (least_cosines[line] > cosine_of(hints.least(line == kTrunkLine ? Fault::lean : Fault::limb))) continue;
        for (std::size_t i = 0; i < looks.size(); ++i) {
            const ChangeLook& look = looks[i];
            sizes[i] = degrees_between(turns[i] * look.source[line], baked[look.frame][line]) - look.allowed[line];
        }
        consider_lasting(sizes, looks, joint_of_line(rig, line), line == kTrunkLine ? lean : limb);
    }
    for (const int thigh : {kLeftLeg, kRightLeg}) {
        // A knee's bend changes by no more than its two lines do together.
        if (!lines[thigh] || !lines[thigh + 1] ||
            std::min(least_cosines[thigh], least_cosines[thigh + 1]) > cosine_of(hints.least(Fault::knee) / 2))
            continue;
        const auto bend = [&](const BodyLines& pose) { return degrees_between(pose[thigh], pose[thigh + 1]); };
        for (std::size_t i = 0; i < looks.size(); ++i) {
            const ChangeLook& look = looks[i];
            sizes[i] =
                std::abs(bend(baked[look.frame]) - bend(look.source)) - look.allowed[thigh] - look.allowed[thigh + 1];
        }
        consider_lasting(sizes, looks, joint_of_line(rig, thigh + 1), knee);
    }
    std::vector<Figure> figures;
    for (const auto& [fault, worst] :
         {std::pair{Fault::lean, lean}, {Fault::limb, limb}, {Fault::knee, knee}, {Fault::snap, snap}}) {
        if (worst.joint != kNoJoint) figures.push_back(measured.figure(fault, worst));
    }
    return figures;
}

}  // namespace rigbake
