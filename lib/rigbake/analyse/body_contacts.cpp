#include "rigbake/analyse/body_contacts.hpp"

#include "rigbake/analyse/body_reading.hpp"
#include "rigbake/analyse/footsteps.hpp"
#include "rigbake/analyse/plunges.hpp"
#include "rigbake/analyse/seats.hpp"

namespace rigbake {
namespace {

/// Metres and seconds, on a body of the standard height.
struct TouchRules {
    double passing_s = 0.12;      ///< A hand that is near the trunk or a leg for under twice this is passing by.
    Falloff sweeping{0.25, 0.6};  ///< So is one that goes this fast over it, or over the floor.
    double brushing = 0.8;        ///< The weight that is left to such a hand if it touches.
    double still_speed = 0.13;    ///< A hand that is slower may be planted,
    double still_travel = 0.06;   ///< if in all it goes no further than this,
    double planted_s = 0.07;      ///< for this long on the floor,
    double held_s = 0.3;          ///< or this long above it,
    double leaning = 3;           ///< where its shoulder must also go this many times as far.
    double rolling_speed = 0.05;  ///< It rolls on to its fingers when its wrist is this much faster than its palm.
    /// Capture misses how far shoulders rise in a handstand, so a wrist that carries the body may seem this high,
    double carrying_height = 0.33;
    double carrying_rival = 0.09;  ///< and this far above the other,
    double carrying_speed = 1;     ///< and to slide this fast.
    double grip_speed = 0.06;      ///< Hands that hold one thing part no faster than this,
    double grip_s = 0.5;           ///< for this long,
    double grip_travel = 0.15;     ///< while they carry it this far round the chest, or touch.
    double firm_grip = 0.02;       ///< If they part by no more than this in all, they are held exactly.
};
constexpr TouchRules kTouch;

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
                track[i].palm = static_cast<float>(reading.on_palms.at(side)[i]);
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

/// A body that is upside down and over a hand that hardly moves is carried by it. That hand is on the floor and cannot
/// slide, however a capture has it. `floor` is a height on the standard body.
void find_carrying_hand(BodyReading& reading, int side, double floor, bool from_skin) {
    const std::vector<Vec3>& wrist = reading.wrists.at(side);
    const std::vector<Vec3>& other = reading.wrists.at(1 - side);
    const std::vector<double>& on_palm = reading.on_palms.at(side);
    std::vector<Touch>& track = reading.ground.at(index_of({PartKind::hand, side}));
    const auto is_over = [&](int i) { return reading.upside_down[i] && on_palm[i] > 0.9; };
    for (int i = 0; !from_skin && i + 1 < std::ssize(wrist); ++i) {
        const double highest =
            std::min(floor + kTouch.carrying_height, other.empty() ? HUGE_VAL : other[i].y + kTouch.carrying_rival);
        const double speed = glm::length(flattened(wrist[i + 1] - wrist[i])) * reading.rate;
        if (is_over(i) && wrist[i].y < highest && speed < kTouch.carrying_speed && (track.empty() || !track[i].still))
            reading.set(track, i, {});
    }
    const auto is_firm = [&](int i) { return track[i].weight > 0.9F; };
    for (const Run& run : find_runs({0, static_cast<int>(std::min(track.size(), wrist.size())) - 1},
                                    [&](int i) { return track[i].weight > 0 && on_palm[i] > 0; })) {
        if (find_runs(run, [&](int i) { return is_over(i) && is_firm(i); }).empty()) continue;
        for (int i = run.first; i <= run.last; ++i) {
            if (track[i].still) continue;
            track[i].still = is_firm(i);
            track[i].palm = static_cast<float>(on_palm[i]) * track[i].weight;
        }
    }
}

/// A guessed hand that sweeps along may be just above the floor. Taken to touch it, it would be dragged over it.
void drop_floor_sweeps(BodyReading& reading, int side, const Vec3& floor_velocity) {
    const std::vector<Vec3>& palm = reading.palms.at(side);
    std::vector<Touch>& track = reading.ground.at(index_of({PartKind::hand, side}));
    const int last = static_cast<int>(std::min(track.size(), palm.size())) - 1;
    for (int i = 0; i <= last && last > 0; ++i) {
        if (track[i].still || track[i].doubt == 0) continue;
        const Run step{std::max(i - 1, 0), std::min(i + 1, last)};
        const Vec3 velocity =
            flattened(palm[step.last] - palm[step.first]) / (reading.times[step.last] - reading.times[step.first]);
        const double speed = std::min(glm::length(velocity), glm::distance(velocity, floor_velocity));
        track[i].weight *= static_cast<float>(kTouch.sweeping.at(speed));
    }
}

/// Hands that move as one hold one thing, however far apart they are.
void find_grips(const BodyReading& reading, std::vector<Touch>& track) {
    if (reading.palm_to_palm.empty()) return;
    const auto is_rigid = [&](int i) {
        return track[i].gap > 0 && track[i + 1].gap > 0 &&
               glm::distance(reading.palm_to_palm[i], reading.palm_to_palm[i + 1]) * reading.rate < kTouch.grip_speed;
    };
    for (const Run& run : slow_runs(reading, kTouch.grip_s, is_rigid)) {
        const auto touches = [](const Touch& touch) { return touch.weight == 1; };
        // In a push-up they only seem to move, as the chest goes past them.
        const double carried =
            std::min(travel_of(reading, reading.palms_in_chest, run), travel_of(reading, reading.palms[0], run));
        if (carried < kTouch.grip_travel && !std::all_of(&track[run.first], &track[run.last] + 1, touches)) continue;
        const bool is_firm = travel_of(reading, reading.palm_to_palm, run) < kTouch.firm_grip;
        for (int i = run.first; i <= run.last; ++i) {
            track[i].weight = 1;
            track[i].still = is_firm;
        }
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

/// A hand that sweeps over a part is not resting on it. Where the gap is under `sure_gap` it brushes it, which is worth
/// keeping near but is no contact. `size` is the part's half size.
void drop_sweeps(std::vector<Touch>& track, const Vec3& size, double rate, double sure_gap) {
    const std::vector<Touch> read = track;
    for (std::size_t i = 0; i < track.size(); ++i) {
        if (read[i].weight == 0) continue;
        const std::size_t from = i > 0 && read[i - 1].weight > 0 ? i - 1 : i;
        const std::size_t to = i + 1 < read.size() && read[i + 1].weight > 0 ? i + 1 : i;
        const double speed = glm::length(Vec3(read[to].place - read[from].place) * size) * rate /
                             std::max(static_cast<double>(to - from), 1.0);
        track[i].weight *=
            static_cast<float>(std::max(kTouch.sweeping.at(speed), read[i].gap < sure_gap ? kTouch.brushing : 0));
    }
}

/// A contact with no weight still says how deep the source has a part in another, or in the ground.
void append_runs(const std::vector<Touch>& track, Part part, std::optional<Part> on, std::vector<Contact>& list) {
    const auto matters = [&](int i) { return track[i].weight > 0 || track[i].gap < 0; };
    for (const Run& run : find_runs({0, static_cast<int>(track.size()) - 1}, matters))
        list.push_back({part, on, run, 0, {}, {track.begin() + run.first, track.begin() + run.last + 1}});
}

}  // namespace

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

void find_body_contacts(const Character& character, Clip& clip, const Timeline& timeline, SpareThreads* spare) {
    if (clip.contacts.has_body || !shape_of(character)[{PartKind::trunk}].exists()) return;
    find_footsteps(character, clip, timeline);
    const Floor floor = body_floor(character, clip);
    const double scale = shape_of(character).scale;
    const std::vector<int> samples = sample_frames(clip, {timeline.first, clip.frames - 1});
    BodyReading reading = read_body(character, clip, samples, floor, spare);
    reading.loops = timeline.cycle.has_value();
    for (const Run& plunge : find_plunges(reading.lowest)) {
        for (std::vector<Touch>& track : reading.ground) {
            for (int i = plunge.first; i <= plunge.last; ++i)
                reading.set(track, i, {.weight = 0, .gap = static_cast<float>(reading.lowest[i])});
        }
    }

    Contacts found;
    found.list = find_seats(character, clip, samples, floor);
    for (std::size_t k = 0; k < reading.self.size(); ++k) {
        const auto [part, other] = self_pairs()[k];
        if (reading.self[k].empty()) continue;
        if (other.kind == PartKind::hand) {
            find_grips(reading, reading.self[k]);
        } else if (other.kind != PartKind::head) {
            const double sure_gap = shape_of(character).from_skin ? kNearness.ground.full : 0;
            drop_sweeps(reading.self[k], shape_of(character)[other].solid.half_size / scale, reading.rate, sure_gap);
            drop_passes(reading.self[k], static_cast<int>(std::lround(kTouch.passing_s * reading.rate)), sure_gap,
                        reading.loops);
        }
        append_runs(reading.self[k], part, other, found.list);
    }
    for (int side = 0; side < 2; ++side) {
        for (Contact& hold : find_planted_hand(reading, side, floor.velocity / scale)) {
            const Vec3 palm = reading.palms.at(side)[(hold.frames.first + hold.frames.last) / 2] * scale;
            hold.height_legs = glm::dot(palm - floor.plane.point, floor.plane.normal) / character.leg_length;
            found.list.push_back(std::move(hold));
        }
        find_carrying_hand(reading, side, floor.plane.point.y / scale, shape_of(character).from_skin);
        drop_floor_sweeps(reading, side, floor.velocity / scale);
    }
    for (const Part part : kBodyParts) append_runs(reading.ground.at(index_of(part)), part, std::nullopt, found.list);
    for (Contact& contact : resample_contacts(found, sample_places(samples, clip.frames), 1).list)
        clip.contacts.list.push_back(std::move(contact));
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
