#include "rigbake/bake/cache_entry.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/base/hash.hpp"
#include "rigbake/base/system.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

/// Entries with no "layout" are those of 0.1, which stored paths as they are.
constexpr int kEntryLayout = 2;

std::string relative_text(const Path& path, const Path& base) {
    return path_text(absolute_path(path).lexically_proximate(absolute_path(base)));
}

}  // namespace

Path cache_folder(const Path& folder) {
    return folder / ".rigbake-cache";
}

Path entry_path(const Path& folder, const Path& key) {
    return cache_folder(folder) / hash_bytes(relative_text(key, folder));
}

std::set<Path> list_entries(const Path& folder) {
    std::set<Path> entries;
    std::error_code none;
    for (std::filesystem::directory_iterator entry(cache_folder(folder), none), end; !none && entry != end;
         entry.increment(none)) {
        if (!path_text(entry->path().filename()).starts_with('.')) entries.insert(entry->path());
    }
    return entries;
}

// An entry starts with the hash of the rest, so that one that was damaged in any way is not believed.
std::optional<Json> read_entry(const Path& path) {
    constexpr std::size_t kHashDigits = 32;
    try {
        const std::string bytes = is_file(path) ? read_file(path) : "";
        const std::string_view text = std::string_view(bytes).substr(std::min(kHashDigits, bytes.size()));
        if (!bytes.starts_with(hash_bytes(text))) return std::nullopt;
        return std::make_optional<Json>(Json::parse(text));
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

void write_entry(const Path& path, const Json& entry) {
    const std::string text = json_text(entry, -1);
    if (!is_file(path.parent_path() / ".gitignore")) write_files({{path.parent_path() / ".gitignore", "*\n"}});
    write_files({{path, hash_bytes(text) + text}});
}

std::string stored_path(const Path& path, const Path& base) {
    return encode_percent(relative_text(path, base));
}

Path restored_path(const std::string& stored, const Path& base) {
    return path_from(base, path_from_bytes(decode_percent(stored)));
}

Json make_entry(const Path& folder, const std::vector<WrittenFile>& outputs) {
    std::map<std::string, std::string> hashes;
    for (const WrittenFile& file : outputs) hashes[stored_path(file.path, folder)] = file.hash;
    return {{"layout", kEntryLayout}, {"inputs", Json::array()}, {"outputs", hashes}};
}

std::vector<WrittenFile> outputs_of(const Json& entry, const Path& folder) {
    std::vector<WrittenFile> files;
    for (const auto& item : entry.at("outputs").items()) {
        files.push_back(
            {entry.contains("layout") ? restored_path(item.key(), folder) : folder / path_from_bytes(item.key()),
             item.value()});
    }
    return files;
}

}  // namespace rigbake
