#include "rigbake/io/fbx/node_limits.hpp"

namespace rigbake::fbx {
namespace {

constexpr std::array kLimitedNames{"Translation", "Rotation", "Scaling"};

/// The property that switches one bound on, such as "RotationMinX".
std::string switch_name(int placement, const char* bound, int axis) {
    return fmt::format("{}{}{}", kLimitedNames.at(placement), bound, "XYZ"[axis]);
}

}  // namespace

Limits read_limits(const Object& model, int placement) {
    Limits limits;
    const std::string kind = kLimitedNames.at(placement);
    if (number_property(model, kind + "Active", 0) == 0) return limits;
    const Vec3 low = vector_property(model, kind + "Min", Vec3(0));
    const Vec3 high = vector_property(model, kind + "Max", Vec3(placement == kScaling ? 1 : 0));
    for (int axis = 0; axis < 3; ++axis) {
        if (number_property(model, switch_name(placement, "Min", axis), 0) != 0) limits.low[axis] = low[axis];
        if (number_property(model, switch_name(placement, "Max", axis), 0) != 0) limits.high[axis] = high[axis];
    }
    return limits;
}

bool lift_passed_limits(const Object& model, const NodeCurves& curves, Record& record) {
    constexpr double kRounding = 0.005;
    bool lifted = false;
    for (int placement = 0; placement < 3; ++placement) {
        if (!curves.needed.at(placement)) continue;
        const Limits limits = read_limits(model, placement);
        for (int axis = 0; axis < 3; ++axis) {
            const std::vector<float>& values = curves.components.at(placement)[axis].values;
            const auto [least, most] = std::minmax_element(values.begin(), values.end());
            for (const auto& [bound, excess] :
                 {std::pair{"Min", limits.low[axis] - *least}, {"Max", *most - limits.high[axis]}}) {
                if (excess > kRounding) set_property(record, switch_name(placement, bound, axis), "bool", "", "", {0});
                lifted = lifted || excess > kRounding;
            }
        }
    }
    return lifted;
}

}  // namespace rigbake::fbx
