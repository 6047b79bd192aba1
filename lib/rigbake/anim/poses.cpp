#include "rigbake/anim/poses.hpp"

#include "rigbake/anim/pose.hpp"

namespace rigbake {
namespace {

/// Floats place a joint this far from its parent to within a few micrometres.
constexpr double kFarthestInFloatsM = 16;

/// A joint in its parent's space over a block.
struct LocalBlock {
    JointBlock::Lanes<float> x, y, z, qw, qx, qy, qz, scale;
};

/// Calls `store(lane, value)` for `lanes` lanes, of which the first `count` are frames of the clip.
template <class T, class Store>
void gather(const Channel<T>& channel, const T& rest, int first, int count, int lanes, Store store) {
    const bool varies = channel.values.size() > 1;
    const T held = channel.values.empty() ? rest : channel.values[0];
    const T* values = varies ? &channel.values[first] : nullptr;
    for (int i = 0; varies && i < count; ++i) store(i, values[i]);
    for (int i = varies ? count : 0; i < lanes; ++i) store(i, held);
}

void gather_local(const Transform& rest, const Track& track, int first, int count, int lanes, LocalBlock& out) {
    gather(track.translation, Vec3f(rest.translation), first, count, lanes, [&](int i, const Vec3f& v) {
        out.x[i] = v.x;
        out.y[i] = v.y;
        out.z[i] = v.z;
    });
    gather(track.rotation, Quatf(rest.rotation), first, count, lanes, [&](int i, const Quatf& q) {
        out.qw[i] = q.w;
        out.qx[i] = q.x;
        out.qy[i] = q.y;
        out.qz[i] = q.z;
    });
    gather(track.scale, Vec3f(rest.scale), first, count, lanes,
           [&](int i, const Vec3f& v) { out.scale[i] = v.x + (v.y + v.z - 2 * v.x) / 3; });
}

/// Plain loops over arrays that do not overlap, which compilers turn into SIMD.
void compose(const JointBlock& __restrict parent, const LocalBlock& __restrict local, int lanes,
             JointBlock& __restrict out) {
    for (int i = 0; i < lanes; ++i) {
        const float w = parent.qw[i], x = parent.qx[i], y = parent.qy[i], z = parent.qz[i];
        const float vx = local.x[i] * parent.scale[i], vy = local.y[i] * parent.scale[i],
                    vz = local.z[i] * parent.scale[i];
        const float tx = 2 * (y * vz - z * vy), ty = 2 * (z * vx - x * vz), tz = 2 * (x * vy - y * vx);
        out.x[i] = parent.x[i] + (vx + w * tx + (y * tz - z * ty));
        out.y[i] = parent.y[i] + (vy + w * ty + (z * tx - x * tz));
        out.z[i] = parent.z[i] + (vz + w * tz + (x * ty - y * tx));
        const float qw = w * local.qw[i] - x * local.qx[i] - y * local.qy[i] - z * local.qz[i];
        const float qx = w * local.qx[i] + x * local.qw[i] + y * local.qz[i] - z * local.qy[i];
        const float qy = w * local.qy[i] - x * local.qz[i] + y * local.qw[i] + z * local.qx[i];
        const float qz = w * local.qz[i] + x * local.qy[i] - y * local.qx[i] + z * local.qw[i];
        const float to_unit = 1 / std::sqrt(qw * qw + qx * qx + qy * qy + qz * qz + 1e-30F);
        out.qw[i] = qw * to_unit;
        out.qx[i] = qx * to_unit;
        out.qy[i] = qy * to_unit;
        out.qz[i] = qz * to_unit;
        out.scale[i] = parent.scale[i] * local.scale[i];
    }
}

void set_lane(JointBlock& block, int lane, const Vec3& position, const Quatf& rotation, double scale) {
    block.x[lane] = position.x;
    block.y[lane] = position.y;
    block.z[lane] = position.z;
    block.qw[lane] = rotation.w;
    block.qx[lane] = rotation.x;
    block.qy[lane] = rotation.y;
    block.qz[lane] = rotation.z;
    block.scale[lane] = static_cast<float>(scale);
}

/// The largest of `measure` over a channel's values, or its rest value.
template <class Measure>
double largest_of(const Channel<Vec3f>& channel, const Vec3& rest, Measure measure) {
    float largest = channel.values.empty() ? measure(Vec3f(rest)) : 0;
    for (const Vec3f& value : channel.values) largest = std::max(largest, measure(value));
    return largest;
}

}  // namespace

PoseBlock::PoseBlock(const Skeleton& skeleton, const Clip& clip, std::span<const int> joints)
    : skeleton_(skeleton), clip_(clip), slots_(skeleton.joints.size() + 1, 0) {
    for (const int joint : joints) {
        for (int j = joint; j != kNoJoint && slots_[j + 1] == 0; j = skeleton[j].parent) {
            slots_[j + 1] = 1;
            order_.push_back(j);
        }
    }
    std::sort(order_.begin(), order_.end());
    // By slot; the world's is the first.
    std::vector<bool> uneven{false};
    std::vector<double> largest_scale{1};
    const auto size_of = [](const Vec3f& v) { return std::abs(v.x) + std::abs(v.y) + std::abs(v.z); };
    for (const int j : order_) {
        const Track& track = clip.tracks[j];
        const Transform& rest = skeleton[j].rest;
        const int parent = slots_[skeleton[j].parent + 1];
        slots_[j + 1] = static_cast<int>(uneven.size());
        uneven.push_back(uneven[parent] || largest_of(track.scale, rest.scale, [](const Vec3f& v) {
                                               return is_even_scale(v) ? 0.0F : 1.0F;
                                           }) > 0);
        largest_scale.push_back(largest_scale[parent] * largest_of(track.scale, rest.scale, size_of) / 3);
        const double farthest = largest_scale[parent] * largest_of(track.translation, rest.translation, size_of);
        // With no parent, a translation is only copied.
        const bool copied = parent == 0 && !track.translation.values.empty();
        is_exact_.push_back(uneven.back() || (farthest > kFarthestInFloatsM && !copied));
    }
    blocks_.resize(uneven.size());
    for (int lane = 0; lane < kBlockFrames; ++lane) set_lane(blocks_[0], lane, Vec3(0), kNoRotation, 1);
}

int PoseBlock::load(int first) {
    constexpr int kWidestRegister = 8;
    const int count = std::min(kBlockFrames, clip_.frames - first);
    const int lanes = (count + kWidestRegister - 1) / kWidestRegister * kWidestRegister;
    if (std::find(is_exact_.begin(), is_exact_.end(), true) != is_exact_.end()) {
        Pose pose(skeleton_, clip_);
        for (int lane = 0; lane < count; ++lane) {
            pose.seek(first + lane);
            for (std::size_t i = 0; i < order_.size(); ++i) {
                const int j = order_[i];
                if (is_exact_[i]) set_lane(blocks_[i + 1], lane, pose.position(j), pose.rotation(j), pose.scale(j));
            }
        }
    }
    LocalBlock local;
    for (std::size_t i = 0; i < order_.size(); ++i) {
        if (is_exact_[i]) continue;
        const int j = order_[i];
        gather_local(skeleton_[j].rest, clip_.tracks[j], first, count, lanes, local);
        compose((*this)[skeleton_[j].parent], local, lanes, blocks_[i + 1]);
    }
    return count;
}

}  // namespace rigbake
