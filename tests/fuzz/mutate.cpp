// Most changes of bytes only break an input's syntax. These change one of its values instead, so that it gets further.

#include <cstring>
#include <random>

#include "rigbake/base/error.hpp"
#include "rigbake/io/fbx/record.hpp"

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

namespace rigbake::fuzz {
namespace {

constexpr std::array kOddNumbers{"0",     "1",     "2",          "3",           "-1",
                                 "0.5",   "7",     "1e-30",      "1e30",        "-1e30",
                                 "1e300", "65536", "2147483647", "-2147483648", "9223372036854775807",
                                 "null",  "[]",    "{}",         "\"\""};

template <class List>
auto& any_of(List& list, std::mt19937& random) {
    return list[random() % list.size()];
}

/// Replaces a number or a quoted text by an odd one, or by another from the same input.
void change_token(std::string& text, std::mt19937& random) {
    const std::string_view view = std::string_view(text).substr(0, text.find('\0'));
    const bool quoted = random() % 3 == 0;
    std::vector<std::string_view> tokens;
    for (std::size_t at = 0; (at = view.find_first_of("\"-0123456789", at)) != std::string::npos;) {
        const bool is_text = view[at] == '"';
        const std::size_t last = is_text ? view.find('"', at + 1) : view.find_first_not_of("-+.e0123456789", at);
        if (last == std::string::npos) break;
        const std::size_t end = is_text ? last + 1 : last;
        if (is_text == quoted) tokens.push_back(view.substr(at, end - at));
        at = end;
    }
    if (tokens.empty()) return;
    const std::string_view token = any_of(tokens, random);
    const std::string other(random() % 3 == 0 || quoted ? any_of(tokens, random) : any_of(kOddNumbers, random));
    text.replace(token.data() - text.data(), token.size(), other);
}

void list_records(fbx::Record& parent, std::vector<fbx::Record*>& records) {
    for (fbx::Record& record : parent.children) list_records(*records.emplace_back(&record), records);
}

void change_record(std::string& bytes, std::mt19937& random) {
    fbx::File file = fbx::parse_binary(bytes);
    std::vector<fbx::Record*> records;
    list_records(file.root, records);
    if (records.empty()) return;
    fbx::Record& record = *any_of(records, random);
    fbx::Record& other = *any_of(records, random);
    if (record.values.empty() || other.values.empty() || random() % 8 == 0) {
        record.name = other.name;
    } else if (fbx::Value& value = any_of(record.values, random); !value.bytes.empty() && random() % 2 == 0) {
        LLVMFuzzerMutate(value.bytes.data(), value.bytes.size(), value.bytes.size());
    } else {
        value = random() % 2 == 0 ? any_of(other.values, random)
                                  : fbx::Value(std::strtod(any_of(kOddNumbers, random), nullptr));
    }
    bytes = fbx::write_binary(std::move(file));
}

}  // namespace
}  // namespace rigbake::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most, unsigned seed) {
    std::mt19937 random(seed);
    std::string bytes(data, size);
    try {
        if (random() % 4 > 0)
            (bytes.starts_with("Kaydara") ? rigbake::fuzz::change_record : rigbake::fuzz::change_token)(bytes, random);
    } catch (const rigbake::FileError&) {
        return LLVMFuzzerMutate(data, size, most);
    }
    if (bytes.size() > most || bytes == std::string_view(data, size)) return LLVMFuzzerMutate(data, size, most);
    return bytes.copy(data, bytes.size());
}
