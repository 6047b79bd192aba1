#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

/// NumPy's files. Only arrays of numbers are ever decoded: an array of objects is a pickle, which can hold code.
namespace rigbake::numpy {

constexpr std::string_view kArrayMagic = "\x93NUMPY";

struct Array {
    std::vector<std::size_t> shape;
    std::vector<double> values;  ///< With the last index running fastest. All are finite.
};

/// Such as "[120, 22, 3]".
[[nodiscard]] std::string shape_text(const Array& array);

/// The contents of an .npy file. Throws a FileError, in which the array is called `name`.
[[nodiscard]] Array parse_array(std::string_view bytes, const std::string& name);

/// One array of an .npz file, as it is stored.
struct Member {
    std::string_view bytes;
    std::uint16_t method = 0;
    std::uint32_t crc = 0;
    std::size_t size = 0;  ///< Once inflated.
};

/// The members of an .npz file by name, without ".npy". They point into `bytes`.
[[nodiscard]] std::map<std::string, Member> list_members(std::string_view bytes);

[[nodiscard]] Array read_member(const Member& member, const std::string& name);

}  // namespace rigbake::numpy
