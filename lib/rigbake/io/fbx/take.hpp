#pragma once

#include <map>

#include "rigbake/io/fbx/curve.hpp"
#include "rigbake/io/fbx/document.hpp"

namespace rigbake::fbx {

// A take as the file stores it: curves, gathered by the property that they drive, in layers.

struct StoredTimes;

/// One component of an AnimationCurveNode.
struct Component {
    double fixed = 0;  ///< Its value when it has no keys.
    const Record* curve = nullptr;
    StoredTimes* times = nullptr;
    std::string place;  ///< For errors.
};

/// An array of key times. After key reduction each curve has its own, which is only unpacked as the curve is sampled.
struct StoredTimes {
    Component first_user;
    std::uint32_t count = 0;
    bool is_kept = false;  ///< Several curves share it, or the take's range or rate is read from it.
    KeyTimes kept;
};

struct Layer {
    enum Mode { additive = 0, overriding = 1, passthrough = 2 };
    bool is_base = false;
    bool muted = false;
    std::int64_t mode = additive;
    bool composes_rotation = true;  ///< As rotations, not angle by angle.
    bool composes_scale = true;     ///< By multiplying.
    Component weight_percent;
};

/// What one layer says about one property.
struct Contribution {
    Layer* layer = nullptr;
    std::map<std::string, Component, std::less<>> components;
};

struct Driven {
    const Object* object = nullptr;
    std::string property;
    std::vector<Contribution> contributions;  ///< From the base layer up.
};

struct Take {
    const Object* stack = nullptr;
    int origin = 0;
    double fps = 0;
    std::int64_t start_ticks = 0;
    double ticks_per_second = 0;
    double duration = 0;
    std::vector<Layer> layers;
    std::map<std::tuple<char, bool, std::uint32_t, std::string_view>, StoredTimes>
        times;                                                       ///< By the array as it is stored.
    std::vector<StoredTimes*> curve_times;                           ///< One for each curve that drives something.
    std::map<std::pair<const Object*, std::string>, Driven> driven;  ///< Objects are in one array, so in file order.
    std::vector<double> frame_times;
};

/// The result of `work()`. An error in it gains the curve's place.
template <class Work>
auto at_curve(const Component& component, Work work) {
    try {
        return work();
    } catch (const FileError& error) {
        fail("{}: {}", component.place, error.what());
    }
}

[[nodiscard]] KeyTimes read_times(const Take& take, const Component& user);

/// Its layers blended on each frame. Its range and rate must be known, and it is used up.
[[nodiscard]] Clip sample_take(const Document& document, Take& take, SpareThreads* spare);

}  // namespace rigbake::fbx
