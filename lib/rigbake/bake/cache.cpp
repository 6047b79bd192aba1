#include "rigbake/bake/cache.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/base/hash.hpp"
#include "rigbake/base/system.hpp"
#include "rigbake/rigbake.hpp"

namespace rigbake {
namespace {

constexpr std::size_t kHashDigits = 32;

std::string relative_text(const Path& path, const Path& base) {
    const auto plain = [](const Path& p) { return std::filesystem::absolute(p.empty() ? "." : p).lexically_normal(); };
    return path_text(plain(path).lexically_proximate(plain(base)));
}

Path entry_path(const Cache& cache, const Job& job) {
    return cache.folder / ".rigbake-cache" / hash_bytes(relative_text(job.output, cache.folder));
}

/// An entry starts with the hash of the rest, so that one that was damaged in any way is not believed.
Json read_entry(const Path& path) {
    const std::string bytes = read_file(path);
    const std::string_view text = std::string_view(bytes).substr(std::min(kHashDigits, bytes.size()));
    if (!bytes.starts_with(hash_bytes(text))) fail("damaged");
    return Json::parse(text);
}

/// Empty when the input and what it refers to are as the record says.
std::string changed_source(const Json& record, const Job& job, const std::string& hash) {
    if (record.at("name") != path_text(job.input.filename()) || record.at("hash") != hash)
        return fmt::format("{} changed", path_text(job.input));
    for (const auto& item : record.at("side_files").items()) {
        const Path path = job.input.parent_path() / path_from_text(item.key());
        if (item.value() != hash_file(path)) return fmt::format("its side file {} changed", path_text(path));
    }
    return "";
}

std::string changed_output(const Cache& cache, const Json& outputs) {
    for (const auto& item : outputs.items()) {
        const Path path = cache.folder / path_from_text(item.key());
        if (item.value() != hash_file(path))
            return fmt::format("the output {} {}", path_text(path), is_file(path) ? "was altered" : "is missing");
    }
    return "";
}

std::string why_stale(const Cache& cache, const Json& entry, const CacheLookup& lookup,
                      const std::vector<FileResult*>& results) {
    if (entry.at("program") != cache.program) return "another version of rigbake baked it";
    if (entry.at("settings") != cache.settings) return "the settings changed";
    if (entry.at("target") != cache.target) return "the target changed";
    if (entry.at("inputs").size() != results.size()) return "the list of merged inputs changed";
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (std::string reason = changed_source(entry["inputs"][i], results[i]->job, lookup.inputs[i]); !reason.empty())
            return reason;
    }
    return changed_output(cache, entry.at("outputs"));
}

void recall(const Cache& cache, const Json& entry, const Json& record, FileResult& result) {
    result.unmatched = record.at("unmatched");
    result.error = record.at("error");
    result.clip_count = record.at("clip_count");
    result.clips_text = record.at("clips");
    result.layers_used = record.at("layers_used").get<std::vector<bool>>();
    for (const Json& warning : record.at("warnings")) result.notes.add(Severity::warning, warning);
    for (const auto& item : record.at("side_files").items())
        result.notes.consult(result.job.input.parent_path() / path_from_text(item.key()));
    for (const auto& item : entry.at("outputs").items()) {
        if (!result.unmatched) result.written.push_back({cache.folder / path_from_text(item.key()), item.value()});
    }
}

/// Null if a side file changed during the bake, when nobody knows which contents were used.
Json make_record(const FileResult& result, const std::string& hash, std::filesystem::file_time_type started) {
    Json record{{"name", path_text(result.job.input.filename())},
                {"hash", hash},
                {"side_files", Json::object()},
                {"unmatched", result.unmatched},
                {"error", result.error},
                {"clip_count", result.clip_count},
                {"clips", result.clips_text},
                {"layers_used", result.layers_used},
                {"warnings", result.notes.warnings()}};
    for (const std::string& file : result.notes.consulted) {
        const Path path = path_from_text(file);
        record["side_files"][relative_text(path, result.job.input.parent_path())] = hash_file(path);
        std::error_code missing;
        const auto changed = std::filesystem::last_write_time(path, missing);
        if (!missing && changed > started && changed <= std::filesystem::file_time_type::clock::now()) return {};
    }
    return record;
}

}  // namespace

Cache open_cache(const Path& folder, const BakeRun& run, const std::vector<std::string>& target_files) {
    const Config& config = run.config;
    const std::optional<Path> program = program_path();
    std::string settings = fmt::format("{}\n{} {}\n", config.text, config.source.read.fps.value_or(0),
                                       config.output.format ? format_name(*config.output.format) : "");
    for (const std::string& pattern : run.clip_patterns) settings += pattern + '\0';
    for (const Path& file : config.named_files) {
        if (file != config.retarget.target) settings += hash_file(file);
    }
    std::string target;
    for (const std::string& file : target_files) target += hash_file(path_from_text(file));
    // The program's own bytes tell apart builds that share a version number.
    return {folder, fmt::format("{} {}", version(), program ? hash_file(*program) : ""), hash_bytes(settings),
            hash_bytes(target)};
}

CacheLookup look_up(const Cache& cache, const BakeRun& run, const std::vector<FileResult*>& results) {
    CacheLookup lookup{{}, std::filesystem::file_time_type::clock::now(), "", false};
    for (const FileResult* result : results) lookup.inputs.push_back(hash_file(result->job.input));
    const Path path = entry_path(cache, results[0]->job);
    if (!is_file(path)) {
        lookup.reason = is_file(results[0]->job.output) ? "the cache has no record of it" : "it is new";
        return lookup;
    }
    try {
        const Json entry = read_entry(path);
        lookup.reason = why_stale(cache, entry, lookup, results);
        for (std::size_t i = 0; i < results.size() && lookup.reason.empty(); ++i) {
            const Json& record = entry["inputs"][i];
            const bool lacks_page =
                run.make_page && !entry.at("outputs").contains(relative_text(results[i]->job.page, cache.folder));
            if (record.at("unmatched") == false &&
                (lacks_page || (run.measures && record.at("clips").get<std::string>().empty())))
                lookup.lacks_details = true;
        }
        for (std::size_t i = 0; i < results.size() && lookup.reason.empty() && !lookup.lacks_details; ++i)
            recall(cache, entry, entry["inputs"][i], *results[i]);
    } catch (const std::exception&) {
        lookup.reason = "its record in the cache is damaged";
    }
    return lookup;
}

void remember(const Cache& cache, const CacheLookup& lookup, const std::vector<FileResult*>& results) {
    Json entry{{"program", cache.program},
               {"settings", cache.settings},
               {"target", cache.target},
               {"inputs", Json::array()},
               {"outputs", Json::object()}};
    for (std::size_t i = 0; i < results.size(); ++i) {
        const Json record =
            results[i]->failure == Failure::none ? make_record(*results[i], lookup.inputs[i], lookup.started) : Json();
        if (record.is_null()) return;
        entry["inputs"].push_back(record);
        for (const WrittenFile& file : results[i]->written)
            entry["outputs"][relative_text(file.path, cache.folder)] = file.hash;
    }
    if (entry["outputs"].empty() && !is_folder(cache.folder)) return;
    const std::string text = json_text(entry, -1);
    const Path path = entry_path(cache, results[0]->job);
    try {
        if (!is_file(path.parent_path() / ".gitignore")) write_files({{path.parent_path() / ".gitignore", "*\n"}});
        write_files({{path, hash_bytes(text) + text}});
    } catch (const FileError& error) {
        results[0]->notes.warn("it will be baked again next time, since the cache cannot be written: {}", error.what());
    }
}

}  // namespace rigbake
