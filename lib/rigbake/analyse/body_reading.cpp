#include "rigbake/analyse/body_reading.hpp"

#include "rigbake/body/hand.hpp"
#include "rigbake/body/shape/shape_gaps.hpp"

namespace rigbake {
namespace {

/// How near the ground each part must be to count. On short legs a knee or a belly is never far from it.
std::array<Falloff, kPartCount> ground_falloffs(const Character& character, const BodyShape& shape) {
    std::array<Falloff, kPartCount> falloffs;
    falloffs.fill(kNearness.ground);
    for (const Part part : kBodyParts) {
        if (!character.ground || !shape.from_skin || is_stood_on(character, part)) continue;
        double lowest = HUGE_VAL;
        for (const SkinPatch& patch : shape[part].patches) {
            if (patch.half == 1 && (part.kind == PartKind::shin || part.kind == PartKind::forearm)) continue;
            for (const SkinPoint& point : patch.points)
                lowest = std::min(lowest, (character.rest[point.ties[0].joint] * Vec3(point.ties[0].local)).y);
        }
        const double none = std::clamp((lowest - *character.ground) / shape.scale / 2, 0.01, kNearness.ground.none);
        falloffs.at(index_of(part)) = {std::min(kNearness.ground.full, none / 2), none};
    }
    return falloffs;
}

/// 1 for an arm that hangs down the trunk, and 0 for one that is bent or raised.
double hanging_share(const Character& character, ShapePose& pose, int side) {
    const Side& arm = character.rig.sides.at(side);
    if (!arm.has_arm()) return 0;
    const Vec3 forearm = pose.world(arm.hand).position - pose.world(arm.lower_arm).position;
    const Vec3 whole = pose.world(arm.hand).position - pose.world(arm.upper_arm).position;
    const Vec3 down = -chest_axes(character, pose)[1];
    return Falloff{30 * kDegree, 50 * kDegree}.at(std::max(angle_between(forearm, down), angle_between(whole, down)));
}

void set_place(const Character& character, ShapePose& pose, const PartPair& pair, Touch& touch) {
    const BodyShape& shape = pose.shape();
    if (pair.other.kind == PartKind::hand) {
        const Vec3 apart = pose.centre(pair.other) - pose.centre(pair.part);
        touch.place = unit_or(apart * chest_axes(character, pose), -kLeft);
        // In the hands' own sizes, as far as they are what lies between the palms.
        const double hands = shape[pair.part].radius + shape[pair.other].radius;
        touch.standoff = static_cast<float>((glm::length(apart) - touch.gap * shape.scale) / hands);
        return;
    }
    const Solid& solid = shape[pair.other].solid;
    const Vec3 palm = pose.to_solid(pair.other, pose.centre(pair.part));
    const SurfaceGap gap = gap_to(solid, palm);
    touch.place = gap.surface / solid.half_size;
    touch.standoff = static_cast<float>(std::copysign(glm::distance(palm, gap.surface), gap.distance) / shape.scale);
}

bool may_rest(const Character& character, const PartPair& pair) {
    return pair.part.kind == PartKind::hand && !character.rig.quadruped;
}

const Falloff& falloff_on(Part other) {
    return other.kind == PartKind::hand || other.kind == PartKind::head ? kNearness.head_or_hand : kNearness.body;
}

/// By pair, on the standard body; infinity where they are too far apart to matter.
void measure_pairs(const Character& character, ShapeGaps& gaps, std::vector<Lanes<float>>& widths) {
    const BodyShape& shape = shape_of(character);
    gaps.start_block();
    for (std::size_t k = 0; k < widths.size(); ++k) {
        const PartPair& pair = self_pairs()[k];
        widths[k].fill(HUGE_VALF);
        if (!may_rest(character, pair) && !shape.from_skin) continue;
        const double far = pair.other.kind == PartKind::hand ? kNearness.grip_width : falloff_on(pair.other).none;
        Lanes<float> range;
        range.fill(may_rest(character, pair) ? static_cast<float>(far * shape.scale) : 0);
        gaps.measure(pair.part, pair.other, range);
        for (int lane = 0; lane < kBlockFrames; ++lane) {
            if (gaps.least(lane) < range[lane]) widths[k][lane] = gaps.least(lane) / static_cast<float>(shape.scale);
        }
    }
}

void read_self(const Character& character, ShapePose& pose, const std::vector<Lanes<float>>& widths,
               BodyReading& reading) {
    const BodyShape& shape = pose.shape();
    const int sample = pose.frame();
    const std::vector<PartPair>& pairs = self_pairs();
    const std::array hanging{hanging_share(character, pose, 0), hanging_share(character, pose, 1)};
    std::array nearest{HUGE_VAL, HUGE_VAL};
    for (std::size_t k = 0; k < pairs.size(); ++k) {
        const auto [part, other] = pairs[k];
        double gap = widths[k][sample - pose.block().first()];
        if (gap == HUGE_VAL) continue;
        // A guess says where a hand is, but not that it is inside.
        if (!shape.from_skin) gap = std::max(gap, 0.0);
        Touch touch{0, static_cast<float>(gap)};
        if (may_rest(character, pairs[k])) {
            const bool beside = other.kind == PartKind::thigh || other.kind == PartKind::trunk;
            const double by_chance = shape.from_skin ? kNearness.hanging.at(gap) : 0;
            touch.weight =
                static_cast<float>(blend(falloff_on(other).at(gap), by_chance, beside ? hanging.at(part.side) : 0));
            set_place(character, pose, pairs[k], touch);
            nearest.at(part.side) = std::min(nearest.at(part.side), std::max(gap, 0.0));
        }
        reading.set(reading.self[k], sample, touch);
    }
    for (std::size_t k = 0; k < pairs.size(); ++k) {
        if (reading.self[k].empty() || pairs[k].other.kind == PartKind::hand) continue;
        Touch& touch = reading.self[k][sample];
        if (touch.weight > 0)
            touch.weight *= static_cast<float>(kNearness.rival.at(touch.gap - nearest.at(pairs[k].part.side)));
    }
}

/// A hand on the ground bears weight when its arm stands on it. It then lies on its palm, unless skin and fingers show
/// that it was put on a fist or on its fingertips.
double palm_share(const Character& character, ShapePose& pose, int s) {
    constexpr Falloff kArmLean{50 * kDegree, 70 * kDegree};
    constexpr Falloff kPalmTilt{25 * kDegree, 45 * kDegree};
    const Side& side = character.rig.sides.at(s);
    const Vec3 wrist = pose.position(side.hand);
    const double lean = std::max(angle_between(pose.position(side.upper_arm) - wrist, kUp),
                                 angle_between(pose.position(side.lower_arm) - wrist, kUp));
    const double bears = kArmLean.at(lean);
    if (bears == 0 || !pose.shape().from_skin || !knuckles_of(side)) return bears;
    const Quat turn = pose.rotation(side.hand) * glm::conjugate(orientation(character.rest[side.hand].basis));
    return bears * kPalmTilt.at(angle_between(turn * palm_normal(character, s), -kUp));
}

bool is_upside_down(const Rig& rig, ShapePose& pose) {
    constexpr double kLeastSlope = 20 * kDegree;  // Of the trunk. Lying on the belly also puts a shoulder lowest.
    Vec3 shoulder(HUGE_VAL);
    double foot = -HUGE_VAL;
    for (const Side& side : rig.sides) {
        if (side.has_arm() && pose.position(side.upper_arm).y < shoulder.y) shoulder = pose.position(side.upper_arm);
        if (side.foot != kNoJoint) foot = std::max(foot, pose.position(side.foot).y);
    }
    return foot > shoulder.y && elevation_of(pose.position(rig.hips) - shoulder) > kLeastSlope;
}

void read_hands(const Character& character, ShapePose& pose, BodyReading& reading) {
    const BodyShape& shape = pose.shape();
    reading.upside_down.push_back(is_upside_down(character.rig, pose));
    for (int s = 0; s < 2; ++s) {
        const Side& side = character.rig.sides.at(s);
        if (!side.has_arm() || !shape[{PartKind::hand, s}].exists() || character.rig.quadruped) continue;
        reading.palms.at(s).push_back(pose.centre({PartKind::hand, s}) / shape.scale);
        reading.wrists.at(s).push_back(pose.world(side.hand).position / shape.scale);
        reading.on_palms.at(s).push_back(palm_share(character, pose, s));
        reading.shoulders.at(s).push_back(pose.world(side.upper_arm).position / shape.scale);
    }
    if (reading.palms[0].empty() || reading.palms[1].empty()) return;
    const auto last = [](const std::array<std::vector<Vec3>, 2>& both) { return both[0].back() + both[1].back(); };
    reading.palm_to_palm.push_back(glm::conjugate(pose.rotation(character.rig.sides[1].hand)) *
                                   (reading.palms[0].back() - reading.palms[1].back()));
    reading.palms_in_chest.push_back((last(reading.palms) - last(reading.shoulders)) / 2.0 *
                                     chest_axes(character, pose));
}

BodyReading read_piece(const Character& character, const Clip& clip, std::span<const int> samples, const Floor& floor) {
    PoseBlock block(character.skeleton, clip, samples);
    ShapePose pose(character, block);
    const BodyShape& shape = pose.shape();
    const std::array<Falloff, kPartCount> falloffs = ground_falloffs(character, shape);
    ShapeGaps gaps(character, block);
    std::vector<Lanes<float>> widths(self_pairs().size());
    BodyReading reading;
    for (const int frame : samples) reading.times.push_back(clip.time(frame));
    for (int i = 0; i < reading.size(); ++i) {
        pose.seek(i);
        if (i == block.first()) measure_pairs(character, gaps, widths);
        const Plane plane{floor.plane.point + kUp * (floor.drift.empty() ? 0.0 : floor.drift[samples[i]]),
                          floor.plane.normal};
        const double error = shape.from_skin ? 0 : kNearness.guess_error;
        double& lowest = reading.lowest.emplace_back(HUGE_VAL);
        for (int p = 0; p < kPartCount; ++p) {
            const Part part = kBodyParts.at(p);
            const EndGaps ends = pose.lowest(part, plane, (falloffs.at(p).none + error) * shape.scale);
            // A cartoon's head and arms go deep into the floor that it lies on.
            if (part.kind <= PartKind::trunk) lowest = std::min(lowest, nearer(ends).distance / shape.scale);
            const double measured = bearing_end(part, ends).distance / shape.scale;
            const double gap = shape.from_skin ? measured : std::max(measured - error, 0.0);
            if (gap >= falloffs.at(p).none) continue;
            reading.set(reading.ground.at(p), i,
                        {.weight = static_cast<float>(falloffs.at(p).at(gap)),
                         .gap = static_cast<float>(gap),
                         .doubt = static_cast<float>(2 * error)});
        }
        read_self(character, pose, widths, reading);
        read_hands(character, pose, reading);
    }
    return reading;
}

void append_piece(BodyReading piece, BodyReading& whole) {
    const auto append = [](const auto& from, auto& to) { to.insert(to.end(), from.begin(), from.end()); };
    const auto append_track = [&](std::vector<Touch>& from, std::vector<Touch>& to) {
        if (from.empty() && to.empty()) return;
        from.resize(piece.times.size(), Touch{0});
        to.resize(whole.times.size(), Touch{0});
        append(from, to);
    };
    for (std::size_t p = 0; p < piece.ground.size(); ++p) append_track(piece.ground[p], whole.ground[p]);
    for (std::size_t k = 0; k < piece.self.size(); ++k) append_track(piece.self[k], whole.self[k]);
    for (std::size_t s = 0; s < 2; ++s) {
        append(piece.palms[s], whole.palms[s]);
        append(piece.wrists[s], whole.wrists[s]);
        append(piece.shoulders[s], whole.shoulders[s]);
        append(piece.on_palms[s], whole.on_palms[s]);
    }
    append(piece.lowest, whole.lowest);
    append(piece.upside_down, whole.upside_down);
    append(piece.palm_to_palm, whole.palm_to_palm);
    append(piece.palms_in_chest, whole.palms_in_chest);
    append(piece.times, whole.times);
}

}  // namespace

std::vector<int> sample_frames(const Clip& clip, Run frames) {
    constexpr double kSampleRate = 20;
    const int span = frames.length() - 1;
    // Every frame of a clip at up to 40 a second counts. Capture is far denser than it changes.
    const double stride = clip.fps > 2 * kSampleRate ? std::round(clip.fps / kSampleRate) : 1;
    const int steps = static_cast<int>(std::ceil(span / stride));
    std::vector<int> samples{frames.first};
    for (int i = 1; i <= steps; ++i)
        samples.push_back(frames.first + static_cast<int>(std::lround(1.0 * span * i / steps)));
    return samples;
}

std::vector<double> sample_places(const std::vector<int>& samples, int frames) {
    std::vector<double> places(frames, -1);
    places[samples[0]] = 0;
    for (std::size_t i = 1; i < samples.size(); ++i) {
        for (int f = samples[i - 1] + 1; f <= samples[i]; ++f)
            places[f] = static_cast<double>(i) - 1.0 * (samples[i] - f) / (samples[i] - samples[i - 1]);
    }
    return places;
}

BodyReading read_body(const Character& character, const Clip& clip, const std::vector<int>& samples, const Floor& floor,
                      SpareThreads* spare) {
    constexpr std::size_t kPieceSamples = 1024;
    std::vector<BodyReading> pieces((samples.size() + kPieceSamples - 1) / kPieceSamples);
    parallel_for(spare, pieces.size(), [&](std::size_t i) {
        const std::span<const int> rest = std::span(samples).subspan(i * kPieceSamples);
        pieces[i] = read_piece(character, clip, rest.first(std::min(rest.size(), kPieceSamples)), floor);
    });
    BodyReading reading;
    for (BodyReading& piece : pieces) append_piece(std::move(piece), reading);
    if (samples.size() > 1) reading.rate = clip.fps * (reading.size() - 1) / (samples.back() - samples.front());
    return reading;
}

}  // namespace rigbake
