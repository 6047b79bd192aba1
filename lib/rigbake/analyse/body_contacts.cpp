#include "rigbake/analyse/body_contacts.hpp"

#include "rigbake/analyse/footsteps.hpp"
#include "rigbake/analyse/seats.hpp"

namespace rigbake {
namespace {

/// A weight that is 1 up to `full` and 0 from `none` on.
struct Falloff {
    double full = 0;
    double none = 0;

    [[nodiscard]] double at(double value) const { return 1 - smooth_step((value - full) / (none - full)); }
};

/// Metres and seconds, on a body of the standard height.
struct TouchRules {
    Falloff ground{0.025, 0.09};
    Falloff body{0.03, 0.12};
    Falloff head_or_hand{0.05, 0.2};  ///< A salute, or two hands round a cup, is meant from further off.
    Falloff hanging{0.03, 0.05};      ///< An arm that just hangs is near the thigh by chance.
    Falloff rival{0.015, 0.06};       ///< How much further off than the nearest part another may be, and still count.
    double pressed = 0.01;            ///< A foot this deep in the ground bears weight.
    double guess_error = 0.03;        ///< A guessed shape may be this much slimmer than the performer.
    double passing_s = 0.12;          ///< A hand that is near the trunk or a leg for under twice this is passing by.
    double still_speed = 0.13;        ///< A hand that is slower may be planted,
    double still_travel = 0.06;       ///< if in all it goes no further than this,
    double rolling_speed = 0.05;      ///< It rolls on to its fingers when its wrist is this much faster than its palm.
    double planted_s = 0.07;          ///< for this long on the floor,
    double held_s = 0.3;              ///< or this long above it,
    double leaning = 3;               ///< where its shoulder must also go this many times as far.
    double grip_width = 0.6;          ///< Hands further apart hold no one thing.
    double grip_speed = 0.06;         ///< Hands that do, part no faster than this,
    double grip_s = 0.5;              ///< for this long,
    double grip_travel = 0.15;        ///< while they carry it this far round the chest.
};
constexpr TouchRules kTouch;

/// What is measured on each sample, before contacts are told from near misses.
struct BodyReading {
    std::vector<double> times;
    double rate = 30;  ///< Samples a second.
    bool loops = false;
    // One a sample, or none for a part that is never near.
    std::array<std::vector<Touch>, kPartCount> ground;
    std::vector<std::vector<Touch>> self{self_pairs().size()};
    // By side; world, on the standard body.
    std::array<std::vector<Vec3>, 2> palms;
    std::array<std::vector<Vec3>, 2> wrists;
    std::array<std::vector<Vec3>, 2> shoulders;
    std::vector<Vec3> palm_to_palm;  ///< From the right to the left, in the right hand's axes.
    std::vector<Vec3> palms_in_chest;

    [[nodiscard]] int size() const { return static_cast<int>(times.size()); }
    void set(std::vector<Touch>& track, int sample, const Touch& touch) const {
        track.resize(times.size(), Touch{0});
        track[sample] = touch;
    }
};

/// How near the ground each part must be to count. On short legs a knee or a belly is never far from it.
std::array<Falloff, kPartCount> ground_falloffs(const Character& character, const BodyShape& shape) {
    std::array<Falloff, kPartCount> falloffs;
    falloffs.fill(kTouch.ground);
    for (const Part part : kBodyParts) {
        if (!character.ground || !shape.from_skin || is_stood_on(character, part)) continue;
        double lowest = HUGE_VAL;
        for (const SkinPatch& patch : shape[part].patches) {
            if (patch.half == 1 && (part.kind == PartKind::shin || part.kind == PartKind::forearm)) continue;
            for (const SkinPoint& point : patch.points)
                lowest = std::min(lowest, (character.rest[point.ties[0].joint] * Vec3(point.ties[0].local)).y);
        }
        const double none = std::clamp((lowest - *character.ground) / shape.scale / 2, 0.01, kTouch.ground.none);
        falloffs.at(index_of(part)) = {std::min(kTouch.ground.full, none / 2), none};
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

void read_self(const Character& character, ShapePose& pose, int sample, BodyReading& reading) {
    const BodyShape& shape = pose.shape();
    const std::vector<PartPair>& pairs = self_pairs();
    const std::array hanging{hanging_share(character, pose, 0), hanging_share(character, pose, 1)};
    std::array nearest{HUGE_VAL, HUGE_VAL};
    for (std::size_t k = 0; k < pairs.size(); ++k) {
        const auto [part, other] = pairs[k];
        const bool rests = part.kind == PartKind::hand && !character.rig.quadruped;
        if (!rests && !shape.from_skin) continue;
        const bool hands = other.kind == PartKind::hand;
        const Falloff& falloff = hands || other.kind == PartKind::head ? kTouch.head_or_hand : kTouch.body;
        const double range = !rests ? 0 : (hands ? kTouch.grip_width : falloff.none);
        double gap = nearer(pose.nearest(part, other, range * shape.scale)).distance / shape.scale;
        if (gap == HUGE_VAL) continue;
        // A guess says where a hand is, but not that it is inside.
        if (!shape.from_skin) gap = std::max(gap, 0.0);
        Touch touch{0, static_cast<float>(gap)};
        if (rests) {
            const bool beside = other.kind == PartKind::thigh || other.kind == PartKind::trunk;
            const double by_chance = shape.from_skin ? kTouch.hanging.at(gap) : 0;
            touch.weight = static_cast<float>(blend(falloff.at(gap), by_chance, beside ? hanging.at(part.side) : 0));
            set_place(character, pose, pairs[k], touch);
            nearest.at(part.side) = std::min(nearest.at(part.side), std::max(gap, 0.0));
        }
        reading.set(reading.self[k], sample, touch);
    }
    for (std::size_t k = 0; k < pairs.size(); ++k) {
        if (reading.self[k].empty() || pairs[k].other.kind == PartKind::hand) continue;
        Touch& touch = reading.self[k][sample];
        if (touch.weight > 0)
            touch.weight *= static_cast<float>(kTouch.rival.at(touch.gap - nearest.at(pairs[k].part.side)));
    }
}

void read_hands(const Character& character, ShapePose& pose, BodyReading& reading) {
    const BodyShape& shape = pose.shape();
    for (int s = 0; s < 2; ++s) {
        const Side& side = character.rig.sides.at(s);
        if (!side.has_arm() || !shape[{PartKind::hand, s}].exists() || character.rig.quadruped) continue;
        reading.palms.at(s).push_back(pose.centre({PartKind::hand, s}) / shape.scale);
        reading.wrists.at(s).push_back(pose.world(side.hand).position / shape.scale);
        reading.shoulders.at(s).push_back(pose.world(side.upper_arm).position / shape.scale);
    }
    if (reading.palms[0].empty() || reading.palms[1].empty()) return;
    const auto last = [](const std::array<std::vector<Vec3>, 2>& both) { return both[0].back() + both[1].back(); };
    reading.palm_to_palm.push_back(glm::conjugate(pose.animated_rotation(character.rig.sides[1].hand)) *
                                   (reading.palms[0].back() - reading.palms[1].back()));
    reading.palms_in_chest.push_back((last(reading.palms) - last(reading.shoulders)) / 2.0 *
                                     chest_axes(character, pose));
}

BodyReading read_body(const Character& character, const Clip& clip, const std::vector<int>& samples,
                      const Floor& floor) {
    ShapePose pose(character, clip);
    const BodyShape& shape = pose.shape();
    const std::array<Falloff, kPartCount> falloffs = ground_falloffs(character, shape);
    BodyReading reading;
    for (const int frame : samples) reading.times.push_back(clip.time(frame));
    if (samples.size() > 1) reading.rate = clip.fps * (reading.size() - 1) / (samples.back() - samples.front());
    for (int i = 0; i < reading.size(); ++i) {
        pose.seek(samples[i]);
        const Plane plane{floor.plane.point + kUp * (floor.drift.empty() ? 0.0 : floor.drift[samples[i]]),
                          floor.plane.normal};
        const double error = shape.from_skin ? 0 : kTouch.guess_error;
        for (int p = 0; p < kPartCount; ++p) {
            const Part part = kBodyParts.at(p);
            const EndGaps ends = pose.lowest(part, plane, (falloffs.at(p).none + error) * shape.scale);
            const double measured = bearing_end(part, ends).distance / shape.scale;
            const double gap = shape.from_skin ? measured : std::max(measured - error, 0.0);
            if (gap >= falloffs.at(p).none) continue;
            reading.set(reading.ground.at(p), i, {static_cast<float>(falloffs.at(p).at(gap)), static_cast<float>(gap)});
        }
        read_self(character, pose, i, reading);
        read_hands(character, pose, reading);
    }
    return reading;
}

/// The size of the box round a path, seen from something that moves at `velocity`.
double travel_of(const BodyReading& reading, const std::vector<Vec3>& path, Run run, const Vec3& velocity = Vec3(0)) {
    Vec3 low(HUGE_VAL);
    Vec3 high(-HUGE_VAL);
    for (int i = run.first; i <= run.last; ++i) {
        low = glm::min(low, path[i] - velocity * reading.times[i]);
        high = glm::max(high, path[i] - velocity * reading.times[i]);
    }
    return glm::distance(low, high);
}

/// The runs of at least `seconds` in which `is_slow(i)` holds of each step, from sample `i` to the next.
template <class Predicate>
std::vector<Run> slow_runs(const BodyReading& reading, double seconds, Predicate is_slow) {
    std::vector<Run> runs = find_runs({0, reading.size() - 2}, is_slow);
    for (Run& run : runs) ++run.last;
    std::erase_if(runs, [&](const Run& run) {
        const bool cut_short = reading.loops && (run.first == 0 || run.last == reading.size() - 1);
        return run.length() - 1 < seconds * reading.rate / (cut_short ? 2 : 1) - 0.5;
    });
    return runs;
}

/// Marks where a hand is planted on the floor, and returns where it holds on to something above it. The place of a
/// planted hand is what it turns about: along +Y, from 0 at the wrist to 1 at its lowest point.
std::vector<Contact> find_planted_hand(BodyReading& reading, int side, const Vec3& floor_velocity) {
    const Part hand{PartKind::hand, side};
    std::vector<Touch>& track = reading.ground.at(index_of(hand));
    const std::vector<Vec3>& held = reading.palms.at(side);
    // On the floor only level motion is sliding: a hand that lands or lifts straight is planted while it is low.
    std::vector<Vec3> palm = held;
    std::vector<Vec3> wrist = reading.wrists.at(side);
    for (std::vector<Vec3>* path : {&palm, &wrist})
        std::transform(path->begin(), path->end(), path->begin(), flattened);
    const auto weight = [&](int i) { return track.empty() ? 0 : track[i].weight; };
    const auto is_free = [&](int i) {
        for (std::size_t k = 0; k < reading.self.size(); ++k) {
            const PartPair& pair = self_pairs()[k];
            if ((pair.part == hand || pair.other == hand) && !reading.self[k].empty() &&
                reading.self[k][i].weight > 0.5F)
                return false;
        }
        return weight(i) == 0;
    };
    std::vector<Contact> holds;
    for (const bool rides : {true, false}) {
        if (palm.empty() || (rides && glm::length(floor_velocity) < kTouch.still_speed)) continue;
        const Vec3 velocity = rides ? floor_velocity : Vec3(0);
        const auto is_slow = [&](const std::vector<Vec3>& path, int i) {
            const double step = reading.times[i + 1] - reading.times[i];
            return glm::length(path[i + 1] - path[i] - velocity * step) < kTouch.still_speed * step;
        };
        const auto is_down = [&](int i) {
            return std::min(weight(i), weight(i + 1)) > 0.9F && (is_slow(palm, i) || is_slow(wrist, i));
        };
        for (const Run& run : slow_runs(reading, kTouch.planted_s, is_down)) {
            if (std::min(travel_of(reading, palm, run, velocity), travel_of(reading, wrist, run, velocity)) >
                kTouch.still_travel)
                continue;
            for (int i = run.first; i <= run.last; ++i) {
                const Run step{std::min(i, run.last - 1), std::min(i + 1, run.last)};
                const double wrist_lead =
                    travel_of(reading, wrist, step, velocity) - travel_of(reading, palm, step, velocity);
                track[i].still = true;
                track[i].rides = rides;
                track[i].place.y = static_cast<float>(smooth_step(wrist_lead * reading.rate / kTouch.rolling_speed));
            }
        }
        if (rides) continue;
        for (const Run& run : slow_runs(reading, kTouch.held_s,
                                        [&](int i) { return is_slow(held, i) && is_free(i) && is_free(i + 1); })) {
            const double travel = travel_of(reading, held, run);
            const double leans = travel_of(reading, reading.shoulders.at(side), run);
            if (travel > kTouch.still_travel || leans < std::max(kTouch.leaning * travel, kTouch.still_travel))
                continue;
            holds.push_back({hand, std::nullopt, run, 0, {}, std::vector(run.length(), Touch{.still = true})});
        }
    }
    return holds;
}

/// Hands that move as one hold one thing, however far apart they are.
void find_grips(const BodyReading& reading, std::vector<Touch>& track) {
    if (reading.palm_to_palm.empty()) return;
    const auto is_rigid = [&](int i) {
        return track[i].gap > 0 && track[i + 1].gap > 0 &&
               glm::distance(reading.palm_to_palm[i], reading.palm_to_palm[i + 1]) * reading.rate < kTouch.grip_speed;
    };
    for (const Run& run : slow_runs(reading, kTouch.grip_s, is_rigid)) {
        // In a push-up they only seem to move, as the chest goes past them.
        const double carried =
            std::min(travel_of(reading, reading.palms_in_chest, run), travel_of(reading, reading.palms[0], run));
        if (carried < kTouch.grip_travel) continue;
        for (int i = run.first; i <= run.last; ++i) track[i].weight = 1;
    }
}

/// Takes out the peaks that are narrower than twice `radius`, but not where the gap is under `sure_gap`.
void drop_passes(std::vector<Touch>& track, int radius, double sure_gap, bool loops) {
    std::vector<double> weights;
    weights.reserve(track.size());
    for (const Touch& touch : track) weights.push_back(-touch.weight);
    weights = running_maximum(weights, radius, loops);
    for (double& weight : weights) weight = -weight;
    weights = running_maximum(weights, radius, loops);
    for (std::size_t i = 0; i < track.size(); ++i) {
        if (track[i].gap >= sure_gap) track[i].weight = std::min(track[i].weight, static_cast<float>(weights[i]));
    }
}

/// A contact with no weight still says how deep the source has one part in another.
void append_runs(const std::vector<Touch>& track, Part part, std::optional<Part> on, std::vector<Contact>& list) {
    const auto matters = [&](int i) { return track[i].weight > 0 || track[i].gap < 0; };
    for (const Run& run : find_runs({0, static_cast<int>(track.size()) - 1}, matters))
        list.push_back({part, on, run, 0, {}, {track.begin() + run.first, track.begin() + run.last + 1}});
}

/// A foot that is pressed into the ground while no other stands carries the body, as at a take-off. What lies between
/// its footsteps is then no swing to be lifted clear.
void keep_pressed_feet_down(const Character& character, Clip& clip) {
    std::vector<Contact>& list = clip.contacts.list;
    std::vector<bool> stepping(clip.frames, false);
    for (const Contact& step : list) {
        if (step.is_footstep()) std::fill_n(stepping.begin() + step.frames.first, step.frames.length(), true);
    }
    for (const Contact& contact : list) {
        if (contact.on || contact.touches.empty() || !is_stood_on(character, contact.part)) continue;
        const auto presses = [&](int f) {
            return !stepping[f] && contact.touches[f - contact.frames.first].gap < -kTouch.pressed;
        };
        for (const Run& run : find_runs(contact.frames, presses)) {
            if (run.length() < kTouch.planted_s * clip.fps) continue;
            Contact* before = nullptr;
            Contact* after = nullptr;
            for (Contact& step : list) {
                if (!step.is_footstep() || step.part != contact.part) continue;
                if (step.frames.last < run.first) before = &step;
                if (step.frames.first > run.last && after == nullptr) after = &step;
            }
            if (before != nullptr) before->after.slides = true;
            if (after != nullptr) after->before.slides = true;
        }
    }
}

}  // namespace

const std::vector<PartPair>& self_pairs() {
    static const std::vector<PartPair> pairs = [] {
        std::vector<PartPair> list{{{PartKind::hand, 0}, {PartKind::hand, 1}}};
        for (const int side : {0, 1}) {
            const int across = 1 - side;
            for (const PartKind kind : {PartKind::hand, PartKind::forearm}) {
                for (const Part other : {Part{PartKind::trunk}, Part{PartKind::head}, Part{PartKind::thigh, side},
                                         Part{PartKind::thigh, across}, Part{PartKind::forearm, across}})
                    list.push_back({{kind, side}, other});
            }
            for (const Part other :
                 {Part{PartKind::upper_arm, across}, Part{PartKind::shin, side}, Part{PartKind::shin, across}})
                list.push_back({{PartKind::hand, side}, other});
            for (const PartKind kind : {PartKind::thigh, PartKind::shin})
                list.push_back({{PartKind::shin, side}, {kind, across}});
        }
        return list;
    }();
    return pairs;
}

Floor body_floor(const Character& character, const Clip& clip) {
    constexpr double kNearLevelM = 0.1;  // For the standard height.
    const std::vector<Contact>& list = clip.contacts.list;
    const bool steps =
        std::any_of(list.begin(), list.end(), [](const Contact& contact) { return contact.is_footstep(); });
    Floor floor = clip.contacts.floor;
    const Plane modelled{kUp * character.ground.value_or(0)};
    const bool near = character.ground && floor.plane.normal == kUp && floor.drift.empty() &&
                      std::abs(floor.plane.point.y - modelled.point.y) < kNearLevelM * shape_of(character).scale;
    if (near || !steps) floor.plane = modelled;
    return floor;
}

std::vector<int> sample_frames(const Clip& clip, const Timeline& timeline) {
    constexpr double kSampleRate = 30;
    const int span = clip.frames - 1 - timeline.first;
    const double stride = std::max(std::round(clip.fps / kSampleRate), 1.0);
    const int steps = static_cast<int>(std::ceil(span / stride));
    std::vector<int> samples{timeline.first};
    for (int i = 1; i <= steps; ++i)
        samples.push_back(timeline.first + static_cast<int>(std::lround(1.0 * span * i / steps)));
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

Mat3 chest_axes(const Character& character, ShapePose& pose) {
    const int chest = character.rig.spine.empty() ? character.rig.hips : character.rig.spine.back();
    const Mat3 turned = pose.world(chest).basis * inverse(character.rest[chest]).basis;
    const Vec3 up = unit_or(turned * kUp, kUp);
    const Vec3 front = unit_or(reject(turned * character.forward, up), any_perpendicular(up));
    return {glm::cross(up, front), up, front};
}

Vec3 point_at_place(const Solid& solid, const Vec3& place, double standoff) {
    const Vec3 surface = gap_to(solid, place * solid.half_size).surface;
    return surface +
           unit_or(surface - kUp * std::clamp(surface.y, -solid.half_line, solid.half_line), kForward) * standoff;
}

void find_body_contacts(const Character& character, Clip& clip, const Timeline& timeline) {
    if (clip.contacts.has_body || !shape_of(character)[{PartKind::trunk}].exists()) return;
    find_footsteps(character, clip, timeline);
    const Floor floor = body_floor(character, clip);
    const double scale = shape_of(character).scale;
    const std::vector<int> samples = sample_frames(clip, timeline);
    BodyReading reading = read_body(character, clip, samples, floor);
    reading.loops = timeline.cycle.has_value();

    Contacts found;
    found.list = find_seats(character, clip, samples, floor);
    for (std::size_t k = 0; k < reading.self.size(); ++k) {
        const auto [part, other] = self_pairs()[k];
        if (reading.self[k].empty()) continue;
        if (other.kind == PartKind::hand) {
            find_grips(reading, reading.self[k]);
        } else if (other.kind != PartKind::head) {
            drop_passes(reading.self[k], static_cast<int>(std::lround(kTouch.passing_s * reading.rate)),
                        shape_of(character).from_skin ? kTouch.ground.full : 0, reading.loops);
        }
        append_runs(reading.self[k], part, other, found.list);
    }
    for (int side = 0; side < 2; ++side) {
        for (Contact& hold : find_planted_hand(reading, side, floor.velocity / scale)) {
            const Vec3 palm = reading.palms.at(side)[(hold.frames.first + hold.frames.last) / 2] * scale;
            hold.height_legs = glm::dot(palm - floor.plane.point, floor.plane.normal) / character.leg_length;
            found.list.push_back(std::move(hold));
        }
    }
    for (const Part part : kBodyParts) append_runs(reading.ground.at(index_of(part)), part, std::nullopt, found.list);
    for (Contact& contact : resample_contacts(found, sample_places(samples, clip.frames), 1).list)
        clip.contacts.list.push_back(std::move(contact));
    keep_pressed_feet_down(character, clip);
    clip.contacts.has_body = true;
}

std::string surface_name(const BodyTouch& touch) {
    return touch.on ? part_name(*touch.on) : (touch.above_ground ? "support" : "ground");
}

std::vector<BodyTouch> list_body_contacts(const Clip& clip) {
    constexpr float kListedWeight = 0.9F;
    std::vector<BodyTouch> list;
    for (const Contact& contact : clip.contacts.list) {
        if (contact.touches.empty() || contact.part.kind == PartKind::foot) continue;
        const auto bears = [&](int f) { return contact.touches[f - contact.frames.first].weight >= kListedWeight; };
        for (const Run& run : find_runs(contact.frames, bears))
            list.push_back({contact.part, contact.on, contact.height_legs != 0, run});
    }
    std::stable_sort(list.begin(), list.end(),
                     [](const BodyTouch& a, const BodyTouch& b) { return a.frames.first < b.frames.first; });
    return list;
}

}  // namespace rigbake
