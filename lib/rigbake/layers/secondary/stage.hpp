#pragma once

#include "rigbake/body/shape/shape_pose.hpp"
#include "rigbake/layers/secondary/chains.hpp"

namespace rigbake {

/// A link as the clip has it.
struct LinkPose {
    Vec3 pivot{0};
    Vec3 bone{0};
    Vec3 down{0};  ///< Where its anchor has turned the gravity that it was modelled under.
    Quat rotation = kNoRotation;
    Vec3 centre{0};  ///< Of a declared bone.
    Quat centre_rotation = kNoRotation;
};

/// All that the chains hang from or can hit, at any time of a clip. It is in the `steady_world`, in metres.
class SpringStage {
public:
    /// All must outlive it. `worlds` are from `steady_world`.
    SpringStage(const Character& character, const Clip& clip, const SpringChains& chains, const Ground& ground,
                const std::vector<Affine>& worlds);

    /// It is fastest with times that rise.
    void seek(double time);

    [[nodiscard]] const std::vector<LinkPose>& links() const { return now_.links; }
    [[nodiscard]] const std::vector<SpringCollider>& colliders() const { return now_.colliders; }
    /// Whether one of `kSpringObstacles` may be nearer than `range`. It is quick.
    [[nodiscard]] bool is_near(std::size_t obstacle, const Vec3& point, double range) const;
    /// From one of them, if it may be nearer than `range`.
    [[nodiscard]] std::optional<SurfaceGap> body_gap(std::size_t obstacle, const Vec3& point, double range);
    [[nodiscard]] Plane ground_at(const Vec3& point) const;

private:
    /// The line of an obstacle's solid, which all of it is near.
    struct Shaft {
        Vec3 start{0};
        Vec3 way{0};
    };
    struct Props {
        std::vector<LinkPose> links;
        std::vector<SpringCollider> colliders;
        std::array<Shaft, kSpringObstacles.size()> shafts{};
    };
    struct Frame {
        Props props;
        ShapePose shape;
        int number = -1;
        Affine to_clip;
        double hips_height = 0;  ///< In the clip's world.
    };

    void read(Frame& frame, int number);

    const Character& character_;
    const Clip& clip_;
    const SpringChains& chains_;
    const Ground& ground_;
    const std::vector<Affine>& worlds_;
    bool meets_body_;
    std::array<double, kSpringObstacles.size()> girths_{};  ///< How near to its shaft; zero for a part with no solid.
    PoseBlock block_;
    std::array<Frame, 2> frames_;  ///< An even one and an odd one.
    Frame* nearer_ = nullptr;
    Frame* further_ = nullptr;
    double share_ = 0;  ///< Of the way from the nearer to the further.
    Props now_;
};

}  // namespace rigbake
