#pragma once

namespace rigbake {

struct Range {
    double low = -1e9;
    double high = 1e9;
};

constexpr Range kUnitRange{0, 1};

}  // namespace rigbake
