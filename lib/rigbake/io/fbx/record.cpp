#include "rigbake/io/fbx/record.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "rigbake/base/bytes.hpp"
#include "rigbake/base/error.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake::fbx {
namespace {

std::int64_t to_integer(double value) {
    return std::abs(value) < 9e18 ? static_cast<std::int64_t>(value) : 0;
}

[[noreturn]] void refuse_damaged(const Record& record) {
    fail("array {}: its compressed data is damaged; copy or export the file again", record.name);
}

/// Fills `size` bytes at `out` with a record's array as it is when not compressed.
void unpack(const Record& record, void* out, std::size_t size) {
    const std::string_view stored = record.array_bytes();
    if (!record.value(0).deflated) {
        std::memcpy(out, stored.data(), size);
        return;
    }
    thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (libdeflate_zlib_decompress(inflater.get(), stored.data(), stored.size(), out, size, nullptr) !=
        LIBDEFLATE_SUCCESS)
        refuse_damaged(record);
}

template <class Stored, class T>
std::vector<T> convert(const Record& record) {
    std::vector<Stored> stored(record.value(0).count);
    unpack(record, stored.data(), stored.size() * sizeof(Stored));
    if constexpr (std::is_same_v<Stored, T>) {
        return stored;
    } else {
        std::vector<T> out(stored.size());
        for (std::size_t i = 0; i < out.size(); ++i) {
            if constexpr (std::is_integral_v<T> && std::is_floating_point_v<Stored>) {
                out[i] = static_cast<T>(to_integer(stored[i]));
            } else {
                out[i] = static_cast<T>(stored[i]);
            }
        }
        return out;
    }
}

}  // namespace

Value::Value(double value) : type('D'), integer(to_integer(value)), real(value) {}

Value raw_value(std::string bytes) {
    Value value(std::move(bytes));
    value.type = 'R';
    return value;
}

Value flag_value(char flag) {
    Value value(std::int32_t{flag});
    value.type = 'C';
    return value;
}

template <class T>
Value array_value(const std::vector<T>& elements) {
    Value value{std::string(bytes_of(elements))};
    if constexpr (std::is_floating_point_v<T>) {
        value.type = sizeof(T) == 4 ? 'f' : 'd';
    } else {
        value.type = sizeof(T) == 1 ? 'b' : (sizeof(T) == 4 ? 'i' : 'l');
    }
    value.count = static_cast<std::uint32_t>(elements.size());
    return value;
}
template Value array_value(const std::vector<std::uint8_t>&);
template Value array_value(const std::vector<std::int32_t>&);
template Value array_value(const std::vector<std::int64_t>&);
template Value array_value(const std::vector<float>&);
template Value array_value(const std::vector<double>&);

const Record& Record::operator[](std::string_view child) const {
    static const Record absent;
    const auto found = std::find_if(children.begin(), children.end(), [&](const Record& r) { return r.name == child; });
    return found != children.end() ? *found : absent;
}

const Value& Record::value(std::size_t index) const {
    static const Value absent;
    return index < values.size() ? values[index] : absent;
}

Record& Record::child(std::string_view child_name) {
    for (Record& record : children) {
        if (record.name == child_name) return record;
    }
    return add(std::string(child_name));
}

Record& Record::add(std::string child_name, std::vector<Value> child_values) {
    const bool block = child_values.empty();
    return children.emplace_back(Record{std::move(child_name), std::move(child_values), {}, block});
}

std::size_t element_bytes(char type) {
    if (type == 'b' || type == 'c') return 1;
    if (type == 'i' || type == 'f') return 4;
    return type == 'l' || type == 'd' ? 8 : 0;
}

template <class T>
std::vector<T> read_array(const Record& record) {
    const Value& value = record.value(0);
    const std::size_t size = element_bytes(value.type) * value.count;
    if (size == 0) return {};
    if (value.count > limits::kArrayValues) {
        fail("array {}: it claims {} numbers, past the limit of {}; split the file", record.name, value.count,
             limits::kArrayValues);
    }
    constexpr std::size_t kBestRatio = 1032;  // The most that deflate can achieve.
    if (value.deflated && size > record.array_bytes().size() * kBestRatio) refuse_damaged(record);
    if (!value.deflated && record.array_bytes().size() != size)
        fail("array {}: its length is wrong; copy or export the file again", record.name);
    switch (value.type) {
        case 'i': return convert<std::int32_t, T>(record);
        case 'l': return convert<std::int64_t, T>(record);
        case 'f': return convert<float, T>(record);
        case 'd': return convert<double, T>(record);
        default: return convert<std::uint8_t, T>(record);
    }
}
template std::vector<std::int32_t> read_array(const Record&);
template std::vector<std::int64_t> read_array(const Record&);
template std::vector<float> read_array(const Record&);
template std::vector<double> read_array(const Record&);

void deflate(Value& value) {
    constexpr std::size_t kShortest = 256;
    if (element_bytes(value.type) == 0 || value.deflated || value.bytes.size() < kShortest) return;
    thread_local const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> deflater(
        libdeflate_alloc_compressor(1), libdeflate_free_compressor);
    std::string out(value.bytes.size(), '\0');
    out.resize(
        libdeflate_zlib_compress(deflater.get(), value.bytes.data(), value.bytes.size(), out.data(), out.size()));
    if (out.empty()) return;  // It would not have been smaller.
    value.bytes = std::move(out);
    value.deflated = true;
}

std::string object_name(std::string_view name, std::string_view kind) {
    return std::string(name) + '\0' + '\1' + std::string(kind);
}

std::string stored_name(const Record& object, const std::string& name) {
    std::string bytes = object.text(1).substr(0, object.text(1).find('\0'));
    return valid_utf8(bytes) == name ? bytes : name;
}

void set_property(Record& object, const std::string& name, const char* type, const char* label, const char* flags,
                  const std::vector<Value>& values) {
    Record& list = object.child("Properties70");
    const auto found = std::find_if(list.children.begin(), list.children.end(),
                                    [&](const Record& property) { return property.text() == name; });
    Record& property = found != list.children.end() ? *found : list.add("P", {name, type, label, flags});
    property.values.resize(4, "");
    property.values.insert(property.values.end(), values.begin(), values.end());
}

void require_supported(int version) {
    if (version < 6000) {
        fail(
            "this is FBX {}.{}, and rigbake reads 6.1 and later; open it in Maya, MotionBuilder or Autodesk's FBX "
            "Converter and re-export it as FBX 2013 or newer",
            version / 1000, version / 100 % 10);
    }
    if (version >= 8000) fail("FBX version {} is newer than rigbake knows; re-export it as FBX 2020", version);
}

}  // namespace rigbake::fbx
