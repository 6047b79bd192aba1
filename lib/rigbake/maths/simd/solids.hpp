#pragma once

#include <span>

#include "rigbake/maths/simd/blocks.hpp"

namespace rigbake {

// The plain data of the kernels that measure one part of the body against another.

/// A part is tested against others at this many points of its skin.
constexpr int kProbes = 24;

/// An affine map in floats, between spaces whose origins are near the character.
struct NearAffine {
    glm::mat3 basis{1};
    Vec3f position{0};

    [[nodiscard]] Vec3f operator*(const Vec3f& point) const { return basis * point + position; }
};

/// One for each frame.
struct AffineBlock {
    std::array<VectorBlock, 3> axes;
    VectorBlock position;

    [[nodiscard]] glm::mat3 basis(int lane) const { return {axes[0].at(lane), axes[1].at(lane), axes[2].at(lane)}; }
    void set(int lane, const NearAffine& map) {
        for (int i = 0; i < 3; ++i) axes[i].set(lane, map.basis[i]);
        position.set(lane, map.position);
    }
};

/// A solid's table has this many rays round its line, in rows: along the line, and over the dome at each end.
constexpr int kSolidColumns = 32;  // A power of two.
constexpr int kSolidDomeRows = 7;
constexpr int kSolidLineRows = 14;
constexpr int kSolidLastRow = 2 * kSolidDomeRows + kSolidLineRows;
/// The cosine between a ray and the surface's normal is taken to be at least this.
constexpr float kSolidSteepestSlant = 0.5F;

/// A `Solid` on a block of frames.
struct PosedSolid {
    struct Carrier {
        AffineBlock to_solid;
        float along = 0;
    };
    std::span<const Carrier> carriers;
    const Vec4f* table = nullptr;
    Vec3f half_size{0};
    float half_line = 0;
    const float* shares = nullptr;  ///< As `Solid::shares`, or null.
    /// Then two maps within its space: where the joints above and below it have taken the skin that they carry.
    const AffineBlock* folds = nullptr;
};

/// Where a part's probes are from a solid's surface. Metres, negative inside.
struct ProbeHits {
    std::array<Lanes<float>, kProbes> gaps{};
    // In the solid's space, for a finite gap.
    std::array<Lanes<float>, kProbes> heights{};
    std::array<VectorBlock, kProbes> normals;
    Lanes<float> least{};
};

}  // namespace rigbake
