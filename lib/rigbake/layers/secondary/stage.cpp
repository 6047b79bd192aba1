#include "rigbake/layers/secondary/stage.hpp"

namespace rigbake {
namespace {

/// For rotations a frame apart, where it is as good as a slerp.
Quat lerp_rotation(const Quat& a, const Quat& b, double share) {
    return glm::normalize(a * (1 - share) + b * (glm::dot(a, b) < 0 ? -share : share));
}

}  // namespace

SpringStage::SpringStage(const Character& character, const Clip& clip, const SpringChains& chains, const Ground& ground,
                         const std::vector<Affine>& worlds)
    : character_(character),
      clip_(clip),
      chains_(chains),
      ground_(ground),
      worlds_(worlds),
      meets_body_(std::ranges::any_of(chains.links, [](const SpringLink& link) { return !link.probes.empty(); })),
      block_(character.skeleton, clip),
      frames_{{{{}, ShapePose(character, block_)}, {{}, ShapePose(character, block_)}}} {
    constexpr double kBendAllowance = 1.2;
    for (std::size_t k = 0; k < kSpringObstacles.size(); ++k) {
        const Solid& solid = shape_of(character)[kSpringObstacles[k]].solid;
        for (const Vec4f& cell : solid.table) girths_[k] = std::max<double>(girths_[k], cell.w);
        if (solid.carriers.size() > 1) girths_[k] *= kBendAllowance;
    }
}

void SpringStage::read(Frame& frame, int number) {
    const int lane = number - block_.first();
    const Affine& world = worlds_[number];
    const Quat turn = glm::quat_cast(world.basis);
    frame.number = number;
    frame.to_clip = inverse(world);
    frame.hips_height = character_.rig.hips == kNoJoint ? HUGE_VAL : block_[character_.rig.hips].position(lane).y;
    Props& props = frame.props;
    props.links.clear();
    for (const SpringLink& link : chains_.links) {
        const Vec3 pivot = block_[link.joint].position(lane);
        LinkPose& pose = props.links.emplace_back(
            LinkPose{world * pivot, world.basis * (block_.to_world(link.joint, link.tail, lane) - pivot),
                     turn * (block_[link.anchor].rotation(lane) * link.anchor_down),
                     turn * renormalised(block_[link.joint].rotation(lane))});
        if (link.declared == nullptr || link.declared->centre == kNoJoint) continue;
        pose.centre = world * block_[link.declared->centre].position(lane);
        pose.centre_rotation = turn * renormalised(block_[link.declared->centre].rotation(lane));
    }
    props.colliders = chains_.colliders;
    for (SpringCollider& collider : props.colliders) {
        const JointBlock& joint = block_[collider.joint];
        collider.start = world * block_.to_world(collider.joint, collider.start, lane);
        collider.end = collider.is_plane ? turn * (joint.rotation(lane) * collider.end)
                                         : world * block_.to_world(collider.joint, collider.end, lane);
        collider.radius *= std::abs(joint.scale[lane]);
    }
    if (!meets_body_) return;
    frame.shape.seek(number);
    for (std::size_t k = 0; k < kSpringObstacles.size(); ++k) {
        if (girths_[k] == 0) continue;
        const double half = frame.shape.shape()[kSpringObstacles[k]].solid.half_line;
        const auto end = [&](double along) {
            return world * (frame.shape.from_solid(kSpringObstacles[k], along) * (kUp * along));
        };
        const Vec3 start = end(-half);
        props.shafts[k] = {start, end(half) - start};
    }
}

void SpringStage::seek(double time) {
    constexpr double kOnFrame = 1e-4;
    const double position = clip_.frame_at(time);
    const int before = std::clamp(static_cast<int>(position + kOnFrame), 0, std::max(clip_.frames - 2, 0));
    const int after = std::min(before + 1, clip_.frames - 1);
    if (before < block_.first() || after >= block_.first() + block_.count()) {
        block_.load(before);
        for (Frame& frame : frames_) frame.number = -1;
    }
    for (const int number : {before, after}) {
        if (frames_[number % 2].number != number) read(frames_[number % 2], number);
    }
    const bool is_early = position - before < 0.5;
    nearer_ = &frames_[(is_early ? before : after) % 2];
    further_ = &frames_[(is_early ? after : before) % 2];
    share_ = std::abs(position - nearer_->number) < kOnFrame ? 0 : std::abs(position - nearer_->number);
    now_ = nearer_->props;
    if (share_ == 0) return;
    const Props& other = further_->props;
    for (std::size_t i = 0; i < now_.links.size(); ++i) {
        LinkPose& pose = now_.links[i];
        const LinkPose& to = other.links[i];
        pose = {blend(pose.pivot, to.pivot, share_),
                blend(pose.bone, to.bone, share_),
                blend(pose.down, to.down, share_),
                lerp_rotation(pose.rotation, to.rotation, share_),
                blend(pose.centre, to.centre, share_),
                pose.centre_rotation == to.centre_rotation
                    ? to.centre_rotation
                    : lerp_rotation(pose.centre_rotation, to.centre_rotation, share_)};
    }
    for (std::size_t i = 0; i < now_.colliders.size(); ++i) {
        now_.colliders[i].start = blend(now_.colliders[i].start, other.colliders[i].start, share_);
        now_.colliders[i].end = blend(now_.colliders[i].end, other.colliders[i].end, share_);
    }
    for (std::size_t k = 0; k < now_.shafts.size() && meets_body_; ++k) {
        Shaft& shaft = now_.shafts[k];
        shaft = {blend(shaft.start, other.shafts[k].start, share_), blend(shaft.way, other.shafts[k].way, share_)};
    }
}

bool SpringStage::is_near(std::size_t obstacle, const Vec3& point, double range) const {
    if (girths_[obstacle] == 0) return false;
    const Shaft& shaft = now_.shafts[obstacle];
    Vec3 out = point - shaft.start;
    out -= shaft.way * std::clamp(glm::dot(out, shaft.way) / glm::dot(shaft.way, shaft.way), 0.0, 1.0);
    const double reach = girths_[obstacle] + std::max(range, 0.0);
    return glm::dot(out, out) < reach * reach;
}

std::optional<SurfaceGap> SpringStage::body_gap(std::size_t obstacle, const Vec3& point, double range) {
    if (!is_near(obstacle, point, range)) return std::nullopt;
    const Part part = kSpringObstacles[obstacle];
    const PartShape& shape = nearer_->shape.shape()[part];
    Vec3 local = nearer_->shape.to_solid(part, nearer_->to_clip * point);
    if (share_ > 0) local = blend(local, further_->shape.to_solid(part, further_->to_clip * point), share_);
    if (glm::length(glm::max(glm::abs(local) - shape.solid.half_size, Vec3(0))) > std::max(range, 0.0))
        return std::nullopt;
    SurfaceGap gap = gap_to(shape.solid, local);
    if (gap.distance >= range) return std::nullopt;
    const Mat3 axes = nearer_->shape.from_solid(part, local.y).basis;
    gap.normal = unit_or(worlds_[nearer_->number].basis * (axes * gap.normal), kUp);
    return gap;
}

Plane SpringStage::ground_at(const Vec3& point) const {
    const Vec3 own = nearer_->to_clip * point;
    const GroundPoint found =
        ground_near(ground_, own, nearer_->hips_height, character_.leg_length, clip_.time(nearer_->number));
    const Affine& world = worlds_[nearer_->number];
    return {world * Vec3(own.x, found.height, own.z), world.basis * found.normal};
}

}  // namespace rigbake
