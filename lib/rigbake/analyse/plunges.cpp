#include "rigbake/analyse/plunges.hpp"

namespace rigbake {

std::vector<Run> find_plunges(const std::vector<double>& heights) {
    constexpr double kSurfacedM = 0.02;  // A sole that stands may be this far in.
    const int count = static_cast<int>(heights.size());
    std::vector<Run> runs = find_runs({0, count - 1}, [&](int i) { return heights[i] < -kSurfacedM; });
    std::erase_if(runs, [&](const Run& run) {
        return run.length() == count ||
               *std::min_element(heights.begin() + run.first, heights.begin() + run.last + 1) > -kPlungeM;
    });
    const auto still_rises = [&](int from, int to) {
        return to >= 0 && to < count && heights[to] > heights[from] && heights[to] < 0;
    };
    for (Run& run : runs) {
        while (still_rises(run.first, run.first - 1)) --run.first;
        while (still_rises(run.last, run.last + 1)) ++run.last;
    }
    return runs;
}

}  // namespace rigbake
