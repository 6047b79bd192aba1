#include "rigbake/io/gltf/accessor.hpp"

#include <limits>

#include "rigbake/base/bytes.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/io/gltf/meshopt.hpp"

namespace rigbake::gltf {
namespace {

std::size_t component_bytes(std::size_t type) {
    if (type == kByte || type == kUnsignedByte) return 1;
    if (type == kShort || type == kUnsignedShort) return 2;
    if (type == kUnsignedInt || type == kFloat) return 4;
    fail("componentType {} is not one of glTF's; export the file again", type);
}

/// Where elements lie in a buffer view.
struct Layout {
    std::size_t type = kFloat;
    std::size_t offset = 0;
    std::size_t stride = 0;  ///< 0 when they are packed.
    std::size_t count = 0;
    std::size_t width = 1;
    bool normalised = false;
};

template <class Stored, class T>
void convert(const char* bytes, std::size_t stride, const Layout& layout, T* out) {
    if (std::is_same_v<Stored, T> && stride == layout.width * sizeof(T)) {
        std::memcpy(out, bytes, layout.count * stride);
        return;
    }
    for (std::size_t i = 0; i < layout.count; ++i) {
        for (std::size_t c = 0; c < layout.width; ++c) {
            const auto value = load<Stored>(bytes + i * stride + c * sizeof(Stored));
            *out = static_cast<T>(value);  // NOLINT(bugprone-signed-char-misuse): a signed byte is a number here
            if constexpr (std::is_integral_v<Stored> && std::is_floating_point_v<T>) {
                if (layout.normalised)
                    *out = std::max(*out / static_cast<T>(std::numeric_limits<Stored>::max()), T(-1));
            }
            ++out;
        }
    }
}

template <class T>
std::vector<T> decode(std::string_view view, const Layout& layout) {
    const std::size_t size = component_bytes(layout.type) * layout.width;
    const std::size_t stride = layout.stride > 0 ? layout.stride : size;
    if (layout.count == 0) return {};
    if (stride < size || layout.offset + (layout.count - 1) * stride + size > view.size()) {
        fail("its {} elements do not fit in its buffer view of {} bytes; export the file again", layout.count,
             view.size());
    }
    if (std::is_integral_v<T> && layout.type == kFloat) fail("it holds floats where indices belong; export it again");
    std::vector<T> values(layout.count * layout.width);
    const char* bytes = view.data() + layout.offset;
    switch (layout.type) {
        case kByte: convert<std::int8_t>(bytes, stride, layout, values.data()); break;
        case kUnsignedByte: convert<std::uint8_t>(bytes, stride, layout, values.data()); break;
        case kShort: convert<std::int16_t>(bytes, stride, layout, values.data()); break;
        case kUnsignedShort: convert<std::uint16_t>(bytes, stride, layout, values.data()); break;
        case kUnsignedInt: convert<std::uint32_t>(bytes, stride, layout, values.data()); break;
        default: convert<float>(bytes, stride, layout, values.data()); break;
    }
    return values;
}

/// A `width` of 0 accepts any.
void require_shape(const Layout& layout, int width) {
    if (width != 0 && static_cast<int>(layout.width) != width) {
        fail("it has {} numbers an element where {} belong; export the file again", layout.width, width);
    }
    if (layout.count * layout.width > limits::kArrayValues) {
        fail("it claims {} elements, past the limit of {} numbers; split the file", layout.count, limits::kArrayValues);
    }
}

}  // namespace

int accessor_width(const Json& accessor) {
    const auto& type = member(accessor, "type").get_ref<const std::string&>();
    if (type == "SCALAR") return 1;
    const int size = type.size() == 4 ? type[3] - '0' : 0;
    if (size >= 2 && size <= 4 && type.starts_with("VEC")) return size;
    if (size >= 2 && size <= 4 && type.starts_with("MAT")) return size * size;
    fail("type \"{}\" is not one of glTF's; export the file again", type);
}

std::string_view accessor_type(int width) {
    constexpr std::array kNames{"SCALAR", "VEC2", "VEC3", "VEC4"};
    return width == 16 ? "MAT4" : (width == 9 ? "MAT3" : kNames.at(width - 1));
}

std::size_t element_bytes(const Json& accessor) {
    return component_bytes(size_member(accessor, "componentType")) * accessor_width(accessor);
}

std::string_view AccessorReader::view_bytes(const Json& index) {
    const Json& view = element(document_.json, "bufferViews", index);
    const char* extension = meshopt_extension(view);
    if (extension == nullptr) return stored_bytes(document_, view);
    const std::lock_guard lock(decompressing_);
    std::string& bytes = decompressed_[index.get<std::size_t>()];
    const Json& settings = view["extensions"][extension];
    if (bytes.empty()) bytes = decode_meshopt(stored_bytes(document_, settings), settings);
    return bytes;
}

template <class T>
std::vector<T> AccessorReader::read(const Json& index, int width) {
    const Json& accessor = accessors_[index_below(accessors_.is_array() ? accessors_.size() : 0, "accessors", index)];
    if (const auto found = supplied_.find(index.get<std::size_t>()); found != supplied_.end()) {
        std::vector<T> values;
        for (const double number : found->second)
            values.push_back(static_cast<T>(std::is_integral_v<T> && !(number >= 0 && number < 4e9) ? 4e9 : number));
        return values;
    }
    return at_place(
        [&] { return fmt::format("/accessors/{}", index.get<std::size_t>()); },
        [&] {
            if (accessor.is_discarded()) {
                const StoredKeys& keys = document_.keys[index.get<std::size_t>()];
                const Layout packed{kFloat, keys.offset, 0, keys.count, static_cast<std::size_t>(keys.width)};
                require_shape(packed, width);
                return decode<T>(stored_bytes(document_, keys), packed);
            }
            Layout layout;
            layout.type = size_member(accessor, "componentType");
            layout.offset = size_member(accessor, "byteOffset");
            layout.count = size_member(accessor, "count");
            layout.width = accessor_width(accessor);
            layout.normalised = layout.type != kFloat && member(accessor, "normalized") == true;
            require_shape(layout, width);
            std::vector<T> values;
            if (const Json& view = member(accessor, "bufferView"); view.is_null()) {
                if (layout.count * layout.width > limits::kUnstoredValues) {
                    fail("it claims {} elements and stores none, past the limit of {} numbers; export the file again",
                         layout.count, limits::kUnstoredValues);
                }
                values.resize(layout.count * layout.width);
            } else {
                layout.stride = size_member(element(document_.json, "bufferViews", view), "byteStride");
                values = decode<T>(view_bytes(view), layout);
            }
            const Json& sparse = member(accessor, "sparse");
            if (sparse.is_null()) return values;
            const Json& rows = sparse.at("indices");
            const Json& patch = sparse.at("values");
            const std::size_t count = size_member(sparse, "count");
            const auto where =
                decode<std::uint32_t>(view_bytes(rows.at("bufferView")),
                                      {size_member(rows, "componentType"), size_member(rows, "byteOffset"), 0, count});
            const auto replacements =
                decode<T>(view_bytes(patch.at("bufferView")),
                          {layout.type, size_member(patch, "byteOffset"), 0, count, layout.width, layout.normalised});
            for (std::size_t i = 0; i < count; ++i) {
                if (where[i] >= layout.count) fail("sparse index {} is out of range; export the file again", where[i]);
                std::copy_n(&replacements[i * layout.width], layout.width, &values[where[i] * layout.width]);
            }
            return values;
        });
}

void AccessorReader::supply(const Json& index, std::vector<double> numbers) {
    supplied_[checked_index(document_.json, "accessors", index)] = std::move(numbers);
}

std::vector<float> AccessorReader::floats(const Json& index, int width) {
    return read<float>(index, width);
}

std::vector<std::uint32_t> AccessorReader::integers(const Json& index, int width) {
    return read<std::uint32_t>(index, width);
}

}  // namespace rigbake::gltf
