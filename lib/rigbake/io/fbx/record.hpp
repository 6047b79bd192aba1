#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rigbake::fbx {

/// One value of a record, typed as in a binary file. Arrays stay as stored until they are asked for.
struct Value {
    /// Integers `C` `B` `Y` `I` `L`, reals `F` `D`, text `S`, raw bytes `R`, arrays `b` `c` `i` `l` `f` `d`.
    char type = 'I';
    bool deflated = false;
    std::uint32_t count = 0;  ///< Of an array's elements.
    std::int64_t integer = 0;
    double real = 0;
    std::string bytes;

    Value() = default;
    // Implicit, so that a record's values can be written as a plain list.
    Value(std::int32_t value) : integer(value), real(value) {}
    Value(std::int64_t value) : type('L'), integer(value), real(static_cast<double>(value)) {}
    Value(double value);
    Value(const char* text) : type('S'), bytes(text) {}
    Value(std::string text) : type('S'), bytes(std::move(text)) {}
};

[[nodiscard]] Value raw_value(std::string bytes);
[[nodiscard]] Value flag_value(char flag);

/// For `std::uint8_t`, `std::int32_t`, `std::int64_t`, `float` and `double`.
template <class T>
[[nodiscard]] Value array_value(const std::vector<T>& elements);

/// A node of the file's tree. Everything in an FBX file is one.
struct Record {
    std::string name;
    std::vector<Value> values;
    std::vector<Record> children;
    bool has_block = false;  ///< It has a list of children even if that is empty, which some readers depend on.
    std::string_view lent;   ///< Its array's bytes, where they were left in the file's and not copied to its value.

    // An absent child or value reads as an empty one, so look-ups can be chained.
    [[nodiscard]] const Record& operator[](std::string_view child) const;
    [[nodiscard]] const Value& value(std::size_t index) const;
    [[nodiscard]] const std::string& text(std::size_t index = 0) const { return value(index).bytes; }
    [[nodiscard]] std::string_view array_bytes() const { return lent.empty() ? std::string_view(text()) : lent; }
    [[nodiscard]] bool exists() const { return !name.empty(); }

    /// The first child of this name, added if there is none.
    Record& child(std::string_view child_name);
    Record& add(std::string child_name, std::vector<Value> child_values = {});
};

/// A record's array, converted to `std::int32_t`, `std::int64_t`, `float` or `double`.
template <class T>
[[nodiscard]] std::vector<T> read_array(const Record& record);

/// The bytes of one element of an array type, or 0 for other types.
[[nodiscard]] std::size_t element_bytes(char type);

/// Compresses an array that is not yet compressed, if it is long enough to gain.
void deflate(Value& value);

/// The "name\0\1Class" form in which objects are named.
[[nodiscard]] std::string object_name(std::string_view name, std::string_view kind);

/// The bytes of an object's name, if `name` is what they were read as; otherwise `name`.
[[nodiscard]] std::string stored_name(const Record& object, const std::string& name);

/// Sets `P: name, type, label, flags, values...` in an object's Properties70, keeping the flags of one that exists.
void set_property(Record& object, const std::string& name, const char* type, const char* label, const char* flags,
                  const std::vector<Value>& values);

struct File {
    int version = 7400;
    Record root;
    std::string footer_id;  ///< 16 bytes that go with the FileId and CreationTime records. Empty for ASCII.
};

/// Keys are most of an animated file. If they are `lent`, the arrays of each AnimationCurve in Objects point into
/// `bytes`, and have to be dropped before those are freed or the file is written.
enum class CurveArrays { copied, lent };

[[nodiscard]] File parse_binary(std::string_view bytes, CurveArrays arrays = CurveArrays::copied);

/// Gives each value the type that it has in a binary file.
[[nodiscard]] File parse_ascii(std::string_view text);

/// The binary type of the numbers in a record of FBX 7, or 0 where any will do.
[[nodiscard]] char number_type(const Record& record);

/// Whether an array of this name holds integers.
[[nodiscard]] bool holds_integers(std::string_view name);

[[nodiscard]] std::string write_binary(File file);

/// Throws, saying how to export again, unless this is FBX 6 or 7.
void require_supported(int version);

}  // namespace rigbake::fbx
