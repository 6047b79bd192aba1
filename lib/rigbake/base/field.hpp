#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rigbake/base/files.hpp"
#include "rigbake/base/json.hpp"
#include "rigbake/base/range.hpp"

namespace rigbake {

/// What reading one config file has found so far.
struct FieldLog {
    struct Object {
        const Json* value = nullptr;
        std::vector<std::string> keys;  ///< Those that the reader asked for. Any other is unknown.
    };
    Path file;
    std::vector<std::string> errors;
    std::map<std::string, Object> objects;  ///< By JSON pointer.
    std::vector<Path> named_files;
};

/// Adds an error for each key that nothing asked for.
void report_unknown_keys(FieldLog& log);

/// A place in a config, which may be absent. Each read gives nothing when the value is absent or wrong; a wrong one is
/// also logged with its file and JSON pointer, so that one run reports every problem.
class Field {
public:
    Field(const Json* value, std::string pointer, FieldLog& log)
        : value_(value), pointer_(std::move(pointer)), log_(&log) {}

    /// A member of an object. Asking for it makes its key a known one.
    [[nodiscard]] Field operator[](const std::string& key) const;
    [[nodiscard]] std::vector<Field> items() const;
    /// The members of an object whose keys are the user's own.
    [[nodiscard]] std::vector<std::pair<std::string, Field>> members() const;
    /// The items of a list, or else this one value.
    [[nodiscard]] std::vector<Field> one_or_more() const;

    [[nodiscard]] bool present() const { return value_ != nullptr; }
    [[nodiscard]] bool is_null() const;
    [[nodiscard]] bool is_text() const;
    [[nodiscard]] bool is_list() const;
    [[nodiscard]] bool has(const char* key) const;

    [[nodiscard]] std::optional<double> number(Range range = {}) const;
    [[nodiscard]] std::optional<int> integer(Range range) const;
    [[nodiscard]] std::optional<bool> flag() const;
    [[nodiscard]] std::optional<std::string> text() const;
    /// Relative to the config's own folder.
    [[nodiscard]] std::optional<Path> existing_file() const;
    /// A list of exactly `count` numbers.
    [[nodiscard]] std::optional<std::vector<double>> numbers(std::size_t count, Range range = {}) const;
    /// The position of this text among `names`.
    [[nodiscard]] std::optional<std::size_t> choice(const std::vector<std::string>& names) const;
    /// `names` are in the order of the enum's values.
    template <class Enum>
    void choose(const std::vector<std::string>& names, Enum& out) const {
        if (const auto index = choice(names)) out = static_cast<Enum>(*index);
    }

    /// This field, with an error logged if it is absent. `what` says what belongs there.
    [[nodiscard]] const Field& required(std::string_view what) const;
    void error(std::string_view message) const;
    /// Stops this object's other keys from being reported, when it is too wrong to say which belong.
    void skip_members() const;
    /// "file: /json/pointer", as errors begin.
    [[nodiscard]] std::string place() const;

private:
    [[nodiscard]] bool expect(bool right, std::string_view what) const;

    const Json* value_;
    std::string pointer_;
    FieldLog* log_;
};

/// Sets `out` only when there is a value.
template <class T, class Out>
void assign(const std::optional<T>& value, Out& out) {
    if (value) out = *value;
}

/// `key` as one step of a JSON pointer.
[[nodiscard]] std::string pointer_step(const std::string& key);

}  // namespace rigbake
