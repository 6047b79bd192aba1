// The .npy format, as numpy.lib.format describes it: a header that is a Python dictionary, and then the values.

#include <array>
#include <charconv>
#include <cmath>

#include "rigbake/base/bytes.hpp"
#include "rigbake/base/error.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/io/numpy/arrays.hpp"

namespace rigbake::numpy {
namespace {

[[noreturn]] void refuse_header(const std::string& name) {
    fail("{} has a damaged header; save it again with NumPy", name);
}

/// What follows a key of the header's dictionary.
std::string_view value_of(std::string_view header, std::string_view key, const std::string& name) {
    const std::size_t colon = header.find(':', header.find(key));
    const std::size_t start = colon == std::string_view::npos ? colon : header.find_first_not_of(' ', colon + 1);
    if (start == std::string_view::npos) refuse_header(name);
    return header.substr(start);
}

std::vector<std::size_t> parse_shape(std::string_view text, const std::string& name) {
    constexpr std::size_t kMostDimensions = 8;
    if (!text.starts_with('(') || text.find(')') == std::string_view::npos) refuse_header(name);
    text = text.substr(1, text.find(')') - 1);
    std::vector<std::size_t> shape;
    // Python 2 wrote an L after a long integer.
    for (std::size_t at = 0; (at = text.find_first_not_of(" ,L", at)) != std::string_view::npos;) {
        const auto [end, error] = std::from_chars(text.data() + at, text.data() + text.size(), shape.emplace_back());
        if (error != std::errc() || shape.size() > kMostDimensions) refuse_header(name);
        at = static_cast<std::size_t>(end - text.data());
    }
    return shape;
}

double from_half(std::uint16_t bits) {
    const int exponent = (bits >> 10U) & 31;
    const int fraction = bits & 1023;
    const double size =
        exponent == 31 ? HUGE_VAL : std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
    return bits >= 0x8000 ? -size : size;
}

template <class T>
double as_double(const char* bytes) {
    return static_cast<double>(load<T>(bytes));
}

using Decoder = double (*)(const char*);

/// For a type such as "f4"; null for one that is no number.
Decoder decoder_of(std::string_view type) {
    const std::map<std::string_view, Decoder> decoders{
        {"f2", [](const char* bytes) { return from_half(load<std::uint16_t>(bytes)); }},
        {"f4", as_double<float>},
        {"f8", as_double<double>},
        {"i1", as_double<std::int8_t>},
        {"i2", as_double<std::int16_t>},
        {"i4", as_double<std::int32_t>},
        {"i8", as_double<std::int64_t>},
        {"u1", as_double<std::uint8_t>},
        {"u2", as_double<std::uint16_t>},
        {"u4", as_double<std::uint32_t>},
        {"u8", as_double<std::uint64_t>}};
    const auto found = decoders.find(type);
    return found == decoders.end() ? nullptr : found->second;
}

/// Where the value with this place in C's order is stored in Fortran's.
std::size_t fortran_index(const std::vector<std::size_t>& shape, std::size_t index) {
    std::size_t stored = 0;
    for (std::size_t d = shape.size(); d-- > 0; index /= shape[d]) stored = stored * shape[d] + index % shape[d];
    return stored;
}

}  // namespace

std::string shape_text(const Array& array) {
    std::string text;
    for (const std::size_t size : array.shape) text += fmt::format("{}{}", text.empty() ? "" : ", ", size);
    return "[" + text + "]";
}

Array parse_array(std::string_view bytes, const std::string& name) {
    if (bytes.size() < 12 || !bytes.starts_with(kArrayMagic))
        fail("{} is not a NumPy array; save it with numpy.save", name);
    const bool is_short = bytes[6] == 1;
    const std::size_t start = is_short ? 10 : 12;
    const std::size_t length = is_short ? load<std::uint16_t>(&bytes[8]) : load<std::uint32_t>(&bytes[8]);
    if (bytes[6] < 1 || bytes[6] > 3 || length > bytes.size() - start) refuse_header(name);
    const std::string_view header = bytes.substr(start, length);
    const std::string_view data = bytes.substr(start + length);

    std::string_view type = value_of(header, "descr", name).substr(1);
    type = type.substr(0, type.find_first_of("'\""));
    if (type.size() > 1 && type[1] == 'O') {
        fail(
            "{} holds Python objects, which rigbake never unpickles; load it in Python and save its arrays of numbers "
            "with numpy.savez, as \"poses\" and \"trans\" or as \"joints\"",
            name);
    }
    const Decoder decode = type.size() == 3 ? decoder_of(type.substr(1)) : nullptr;
    if (decode == nullptr) fail("{} does not hold plain numbers; save it as float32 or float64", name);
    const auto width = static_cast<std::size_t>(type[2] - '0');

    Array array{parse_shape(value_of(header, "shape", name), name), {}};
    std::size_t count = 1;
    for (const std::size_t size : array.shape) {
        if (size == 0) fail("{} is empty, with the shape {}; save at least one frame", name, shape_text(array));
        if (size > limits::kArrayValues / count)
            fail("{} passes the limit of {} numbers; split the motion", name, limits::kArrayValues);
        count *= size;
    }
    if (count > data.size() / width) fail("{} is cut short for its shape {}; save it again", name, shape_text(array));
    const bool is_fortran = value_of(header, "fortran_order", name).starts_with("True");
    array.values.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        std::array<char, 8> value{};
        std::copy_n(&data[(is_fortran ? fortran_index(array.shape, i) : i) * width], width, value.begin());
        if (type[0] == '>') std::reverse(value.begin(), value.begin() + static_cast<std::ptrdiff_t>(width));
        array.values.push_back(decode(value.data()));
        if (!(std::abs(array.values.back()) < limits::kFarthestM)) {
            fail("{} has {} in row {}; fill in or cut out the frames that the tool lost", name, array.values.back(),
                 array.shape.empty() ? 0 : i / (count / array.shape[0]));
        }
    }
    return array;
}

}  // namespace rigbake::numpy
