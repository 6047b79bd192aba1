#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "rigbake/io/gltf/document.hpp"

namespace rigbake::gltf {

enum ComponentType {
    kByte = 5120,
    kUnsignedByte = 5121,
    kShort = 5122,
    kUnsignedShort = 5123,
    kUnsignedInt = 5125,
    kFloat = 5126,
};

[[nodiscard]] int accessor_width(const Json& accessor);
[[nodiscard]] std::string_view accessor_type(int width);

/// The bytes in one element of an accessor.
[[nodiscard]] std::size_t element_bytes(const Json& accessor);

/// Decodes accessors: strided, sparse, normalised and meshopt-compressed. Several threads may read at once.
class AccessorReader {
public:
    explicit AccessorReader(const Document& document)
        : document_(document), accessors_(member(document.json, "accessors")) {}

    /// Throws unless each element has `width` numbers; 0 accepts any.
    [[nodiscard]] std::vector<float> floats(const Json& index, int width);
    [[nodiscard]] std::vector<std::uint32_t> integers(const Json& index, int width);
    [[nodiscard]] std::string_view view_bytes(const Json& index);

    /// Makes an accessor read as numbers that were decoded from elsewhere.
    void supply(const Json& index, std::vector<double> numbers);

private:
    template <class T>
    std::vector<T> read(const Json& index, int width);

    const Document& document_;
    const Json& accessors_;
    std::mutex decompressing_;
    std::map<std::size_t, std::string> decompressed_;
    std::map<std::size_t, std::vector<double>> supplied_;
};

/// Supplies `reader` with the attributes and indices of a Draco-compressed primitive, and returns its vertex count.
std::size_t decode_draco(const Document& document, const Json& primitive, AccessorReader& reader);

}  // namespace rigbake::gltf
