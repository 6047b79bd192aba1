#include "rigbake/base/field.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "rigbake/base/memory_files.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

std::string describe(const Json& value) {
    if (value.is_object()) return "an object";
    if (value.is_array()) return fmt::format("a list of {}", value.size());
    return value.dump();
}

/// A suggestion if one is close, else all that would do.
std::string suggest(std::string_view given, const std::vector<std::string>& valid) {
    const std::string suggestion = did_you_mean(given, valid);
    return suggestion.empty() ? "; use one of " + quoted_list(valid) : suggestion;
}

}  // namespace

std::string pointer_step(const std::string& key) {
    return '/' + replace_all(replace_all(key, "~", "~0"), "/", "~1");
}

void report_unknown_keys(FieldLog& log) {
    for (const auto& [pointer, object] : log.objects) {
        for (const auto& item : object.value->items()) {
            if (std::find(object.keys.begin(), object.keys.end(), item.key()) != object.keys.end()) continue;
            Field(&item.value(), pointer + pointer_step(item.key()), log)
                .error(fmt::format("unknown key \"{}\"{}", item.key(), suggest(item.key(), object.keys)));
        }
    }
}

Field Field::operator[](const std::string& key) const {
    const Json* member = nullptr;
    if (present() && expect(value_->is_object(), "an object in { }")) {
        FieldLog::Object& object = log_->objects[pointer_];
        object.value = value_;
        if (std::find(object.keys.begin(), object.keys.end(), key) == object.keys.end()) object.keys.push_back(key);
        if (value_->contains(key)) member = &value_->at(key);
    }
    return {member, pointer_ + pointer_step(key), *log_};
}

std::vector<Field> Field::items() const {
    std::vector<Field> fields;
    if (!present() || !expect(value_->is_array(), "a list in [ ]")) return fields;
    for (const Json& item : *value_) fields.emplace_back(&item, fmt::format("{}/{}", pointer_, fields.size()), *log_);
    return fields;
}

std::vector<std::pair<std::string, Field>> Field::members() const {
    std::vector<std::pair<std::string, Field>> fields;
    if (!present() || !expect(value_->is_object(), "an object in { }")) return fields;
    for (const auto& item : value_->items()) fields.emplace_back(item.key(), (*this)[item.key()]);
    return fields;
}

std::vector<Field> Field::one_or_more() const {
    return present() && !is_list() ? std::vector{*this} : items();
}

bool Field::is_null() const {
    return present() && value_->is_null();
}

bool Field::is_text() const {
    return present() && value_->is_string();
}

bool Field::is_list() const {
    return present() && value_->is_array();
}

bool Field::has(const char* key) const {
    return present() && value_->contains(key);
}

std::optional<double> Field::number(Range range) const {
    if (!present() || !expect(value_->is_number(), is_text() ? "a number without quotes" : "a number"))
        return std::nullopt;
    const double value = value_->get<double>();
    if (value >= range.low && value <= range.high) return value;
    error(range.high == Range().high && value < range.low
              ? fmt::format("{} is out of range; use {:g} or more", value_->dump(), range.low)
              : fmt::format("{} is out of range; use {:g} to {:g}", value_->dump(), range.low, range.high));
    return std::nullopt;
}

std::optional<int> Field::integer(Range range) const {
    const std::optional<double> value = number(range);
    if (!value || !expect(*value == std::floor(*value), "a whole number")) return std::nullopt;
    return static_cast<int>(*value);
}

std::optional<bool> Field::flag() const {
    if (!present() || !expect(value_->is_boolean(), "true or false")) return std::nullopt;
    return value_->get<bool>();
}

std::optional<std::string> Field::text() const {
    if (!present() || !expect(is_text(), "text in quotes")) return std::nullopt;
    return value_->get<std::string>();
}

std::optional<Path> Field::existing_file() const {
    const std::optional<std::string> name = text();
    if (!name) return std::nullopt;
    const Path path = path_from(log_->file.parent_path(), path_from_text(*name));
    if (is_file(path)) return log_->named_files.emplace_back(path);
    std::vector<std::string> neighbours;
    std::error_code ignored;
    if (!memory_of(path)) {
        for (const auto& entry : std::filesystem::directory_iterator(real_path(path).parent_path(), ignored))
            neighbours.push_back(path_text(entry.path().filename()));
    }
    std::sort(neighbours.begin(), neighbours.end());
    error(fmt::format("no file \"{}\" (paths are relative to the config){}", path_text(path),
                      did_you_mean(path_text(path.filename()), neighbours)));
    return std::nullopt;
}

std::optional<std::vector<double>> Field::numbers(std::size_t count, Range range) const {
    if (!present() || !expect(is_list() && value_->size() == count, fmt::format("a list of {} numbers", count)))
        return std::nullopt;
    std::vector<double> values;
    for (const Field& item : items()) {
        if (const std::optional<double> value = item.number(range)) values.push_back(*value);
    }
    if (values.size() != count) return std::nullopt;
    return values;
}

std::optional<std::size_t> Field::choice(const std::vector<std::string>& names) const {
    if (!present() || !expect(is_text(), "one of " + quoted_list(names))) return std::nullopt;
    const auto& name = value_->get_ref<const std::string&>();
    const auto found = std::find(names.begin(), names.end(), name);
    if (found != names.end()) return found - names.begin();
    error(fmt::format("unknown value \"{}\"{}", name, suggest(name, names)));
    return std::nullopt;
}

const Field& Field::required(std::string_view what) const {
    if (!present()) error(fmt::format("this key is missing; give {}", what));
    return *this;
}

void Field::error(std::string_view message) const {
    std::string line = fmt::format("{}: {}", place(), message);
    if (std::find(log_->errors.begin(), log_->errors.end(), line) == log_->errors.end())
        log_->errors.push_back(std::move(line));
}

void Field::skip_members() const {
    log_->objects.erase(pointer_);
}

std::string Field::place() const {
    return pointer_.empty() ? path_text(log_->file) : fmt::format("{}: {}", path_text(log_->file), pointer_);
}

bool Field::expect(bool right, std::string_view what) const {
    if (!right) error(fmt::format("expected {}, but found {}", what, describe(*value_)));
    return right;
}

}  // namespace rigbake
