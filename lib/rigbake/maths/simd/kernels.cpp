// Highway includes this file again for each instruction set. Only its headers are used: its library takes longer to
// load than a short clip takes to bake.

#include "rigbake/maths/simd/kernels.hpp"

#include <cstdlib>
#include <vector>

#include "rigbake/base/error.hpp"

// With no fused multiply-add, every x86 processor gives the same bits.
#define HWY_DISABLE_BMI2_FMA
#define HWY_DISABLE_F16C
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLED_TARGETS \
    (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#define HWY_IS_DEBUG_BUILD 0  // Its assertions are in the library.
#if defined(__x86_64__) && defined(__GNUC__)
#define RIGBAKE_CHOOSES_AVX2
#elif !defined(HWY_COMPILE_ONLY_STATIC)
#define HWY_COMPILE_ONLY_STATIC
#endif

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rigbake/maths/simd/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>

#include "rigbake/maths/simd/lanes.inl"
#include "rigbake/maths/simd/joints.inl"
#include "rigbake/maths/simd/band.inl"
#include "rigbake/maths/simd/skin.inl"
#include "rigbake/maths/simd/solids.inl"
#include "rigbake/maths/simd/steps.inl"
// clang-format on

namespace rigbake::HWY_NAMESPACE {

constexpr Kernels kKernels{HWY_TARGET == HWY_AVX2 ? "avx2" : "baseline",
                           compose,
                           multiply,
                           blend_rotations,
                           differ,
                           orient,
                           from_euler,
                           turn_keys,
                           turn_rate,
                           add_outer,
                           solve_band,
                           heights,
                           lower,
                           lowest_sole,
                           map_joint,
                           map_carrier,
                           map_fold,
                           place_points,
                           ball_gaps,
                           box_gaps,
                           probe_solid,
                           probe_others,
                           furthest,
                           turn_steps};

}  // namespace rigbake::HWY_NAMESPACE

#if HWY_ONCE
namespace rigbake {
namespace {

const Kernels& choose_kernels() {
    const char* wanted = std::getenv("RIGBAKE_SIMD");
    std::string names;
    for (const Kernels* set : available_kernels()) {
        if (wanted == nullptr || *wanted == '\0' || std::string_view(wanted) == set->name) return *set;
        names += fmt::format("{}\"{}\"", names.empty() ? "" : " or ", set->name);
    }
    throw UsageError(
        fmt::format("RIGBAKE_SIMD is \"{}\", but this processor has {}; set it to that, or unset it", wanted, names));
}

}  // namespace

std::span<const Kernels* const> available_kernels() {
    static const std::vector<const Kernels*> sets = [] {
        std::vector<const Kernels*> list;
#if defined(RIGBAKE_CHOOSES_AVX2) && HWY_STATIC_TARGET != HWY_AVX2
        if (__builtin_cpu_supports("avx2")) list.push_back(&N_AVX2::kKernels);
#endif
        list.push_back(&HWY_NAMESPACE::kKernels);
        return list;
    }();
    return sets;
}

const Kernels& kernels() {
    static const Kernels& chosen = choose_kernels();
    return chosen;
}

}  // namespace rigbake
#endif
