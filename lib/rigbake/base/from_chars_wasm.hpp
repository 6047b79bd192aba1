#pragma once

// Emscripten's C++ library has no std::from_chars for doubles, so its build includes this before every source. It is
// the same parser that GCC's library has.

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>

namespace std {

inline from_chars_result from_chars(const char* first, const char* last, double& value) {
    double parsed = 0;
    const auto [end, error] = fast_float::from_chars(first, last, parsed);
    if (error != errc()) return {end, error};
    if (isinf(parsed) && end[-1] >= '0' && end[-1] <= '9') return {end, errc::result_out_of_range};
    value = parsed;
    return {end, error};
}

}  // namespace std
