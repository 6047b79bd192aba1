#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace rigbake {

static_assert(std::endian::native == std::endian::little, "GLB and FBX numbers are copied as they are stored");

/// The caller has checked that `sizeof(T)` bytes are there.
template <class T>
[[nodiscard]] T load(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof(T));
    return value;
}

template <class T>
void append(std::string& bytes, T value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

template <class T>
[[nodiscard]] std::string_view bytes_of(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

inline void pad_to(std::string& bytes, std::size_t multiple, char filler = '\0') {
    bytes.append((multiple - bytes.size() % multiple) % multiple, filler);
}

}  // namespace rigbake
