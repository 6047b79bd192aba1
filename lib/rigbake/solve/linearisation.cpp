#include "rigbake/solve/linearisation.hpp"

#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake {

Linearisation::Linearisation(const Problem& own_problem, const Clip& own_clip, std::vector<SampleState>& states,
                             Rows& rows)
    : problem(own_problem),
      clip(own_clip),
      block(own_problem.character.skeleton, own_clip),
      unknowns_(own_problem.freedoms.size()),
      states_(states),
      rows_(rows),
      drives_(own_problem.freedoms.drives.size()),
      half_links_(own_problem.terms.size()),
      heights_(own_problem.character, block) {}

void Linearisation::start_block(const CorrectionBlock& correction) {
    correction_ = &correction;
    for (DriveBlock& drive : drives_) drive.known = false;
    if (gaps_) gaps_->start_block();
    any_live_ = 0;
    wanted_.fill(0);
    const Freedoms& freedoms = problem.freedoms;
    for (int lane = 0; lane < count(); ++lane) {
        origins_[lane] = freedoms.pelvis != kNoJoint
                             ? block.to_world(freedoms.pelvis, freedoms.pelvis_centre, lane)
                             : block[freedoms.drives.empty() ? kNoJoint : freedoms.drives[0].joint].position(lane);
        SampleState& state = states_[sample(lane)];
        any_live_ |= state.live;
        wanted_[lane] = problem.cycle_turn && sample(lane) == problem.size() - 1 ? 0 : state.live;
        for (int group = 0; group < freedoms.group_count(); ++group) turned_[group][lane] = state.turned[group];
        std::erase_if(state.misses, [&](const auto& miss) { return (miss.first & state.live) != 0; });
    }
}

ShapePose& Linearisation::shape(int lane) {
    ShapePose& pose = shape_ ? *shape_ : shape_.emplace(problem.character, block);
    pose.seek(sample(lane));
    return pose;
}

EarlierShape& Linearisation::earlier() {
    EarlierShape& own = earlier_ ? *earlier_ : earlier_.emplace(problem.character, problem.earlier.value());
    if (own.block.first() != block.first() || own.block.count() != count()) {
        own.block.load(block.first(), count());
        own.gaps.start_block();
    }
    return own;
}

Lanes<float> Linearisation::turned(Groups groups) const {
    Lanes<float> sum{};
    for_each_group(groups, [&](int group) {
        for (int lane = 0; lane < kBlockFrames; ++lane) sum[lane] += turned_[group][lane];
    });
    return sum;
}

void Linearisation::pose_drive(int index) {
    DriveBlock& own = drives_[index];
    own.known = true;
    const Freedoms& freedoms = problem.freedoms;
    const Drive& drive = freedoms.drives[index];
    const bool is_pelvis = drive.joint == freedoms.pelvis;
    const RotationBlock& axes =
        block[is_pelvis ? drive.joint : problem.character.skeleton[drive.joint].parent].rotations;
    const VectorBlock turns = turns_of(drive, *correction_, count());
    for (int k = 0; k < drive.count; ++k)
        kernels().turn_rate(axes, turns, is_pelvis, drive.axes[k], count(), own.rates[k]);
    const JointBlock& joint = block[drive.joint];
    for (int lane = 0; !is_pelvis && lane < count(); ++lane)
        own.centres.set(lane, joint.position(lane) - origins_[lane]);
}

template <class Moment>
bool Linearisation::add_moments(Jacobian& sum, int joint, Groups movers, Moment moment) {
    const Freedoms& freedoms = problem.freedoms;
    const int lane = sum.sample - block.first();
    float* values = &rows_.values[sum.offset];
    movers &= problem.free[sum.sample];
    bool is_carried = false;
    for (int d = freedoms.drive_at[joint]; d >= 0; d = freedoms.drives[d].above) {
        const Drive& drive = freedoms.drives[d];
        is_carried = is_carried || drive.joint == freedoms.pelvis;
        if ((movers >> drive.group & 1U) == 0) continue;
        sum.groups |= Groups{1} << drive.group;
        const DriveBlock& own = drives_[d];
        if (!own.known) pose_drive(d);
        const Vec3f about = moment(own.centres.at(lane));
        for (int k = 0; k < drive.count; ++k) values[drive.first + k] += glm::dot(own.rates[k].at(lane), about);
    }
    return is_carried;
}

Jacobian Linearisation::moving(int lane, int joint, const Vec3& point, const Vec3& direction, Groups movers) {
    Jacobian jacobian = blank(lane);
    add_moving(jacobian, joint, point, direction, movers);
    return jacobian;
}

Jacobian Linearisation::moving(int lane, const SkinPoint& point, const Vec3& direction, Groups movers) {
    Jacobian jacobian = blank(lane);
    for (const SkinPoint::Tie& tie : point.ties) {
        if (tie.weight == 0) break;
        add_moving(jacobian, tie.joint, block.to_world(tie.joint, tie.local, lane), direction * double{tie.weight},
                   movers);
    }
    return jacobian;
}

void Linearisation::add_moving(Jacobian& sum, int joint, const Vec3& point, const Vec3& direction, Groups movers) {
    const int lane = sum.sample - block.first();
    const Vec3f place = point - origins_[lane];
    const Vec3f force = direction;
    const bool is_carried =
        add_moments(sum, joint, movers, [&](const Vec3f& centre) { return glm::cross(place - centre, force); });
    if (!is_carried || (movers & problem.free[sum.sample] & kShift) == 0 || force == Vec3f(0)) return;
    sum.groups |= kShift;
    const Vec3f along = glm::conjugate(correction_->headings[lane]) * direction;
    for (int k = 0; k < kShiftUnknowns; ++k) rows_.values[sum.offset + k] += along[k];
}

Jacobian Linearisation::turning(int lane, int joint, const Vec3& axis, Groups movers) {
    Jacobian jacobian = blank(lane);
    add_turning(jacobian, joint, axis, movers);
    return jacobian;
}

void Linearisation::add_turning(Jacobian& sum, int joint, const Vec3& axis, Groups movers) {
    add_moments(sum, joint, movers, [torque = Vec3f(axis)](const Vec3f& /*centre*/) { return torque; });
}

Jacobian Linearisation::bending(int lane, const Drive& drive, double factor) {
    Jacobian jacobian = blank(lane);
    jacobian.groups = Groups{1} << drive.group & problem.free[jacobian.sample];
    rows_.values[jacobian.offset + drive.first] = static_cast<float>(factor);
    return jacobian;
}

void Linearisation::require(const Jacobian& jacobian, double residual, const Firmness& firmness, const Jacobian& next) {
    if ((jacobian.groups | next.groups) == 0) return;
    const double weight = firmness.weight(residual);
    rows_.list.push_back({{jacobian, next}, residual, weight, firmness.is_unmet(residual, weight)});
}

void Linearisation::note_miss(int lane, Cause cause, int joint, double size) {
    states_[sample(lane)].misses.emplace_back(begun_, Miss{cause, joint, size, frame(lane)});
}

}  // namespace rigbake
