#include "rigbake/bake/cache.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/bake/cache_entry.hpp"
#include "rigbake/base/hash.hpp"
#include "rigbake/base/process.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/gltf/side_files.hpp"
#include "rigbake/rigbake.hpp"

namespace rigbake {
namespace {

Json maker_of(const Cache& cache, const std::vector<FileResult*>& results) {
    std::vector<const Job*> jobs;
    jobs.reserve(results.size());
    for (const FileResult* result : results) jobs.push_back(&result->job);
    return describe_maker(cache.maker, jobs);
}

/// A hash of the way from an output to the files that it was made from, which its links to textures follow.
std::string ways_to_side_files(const Cache& cache, const Job& job, const Json& record) {
    const Path from = real_path(job.output.parent_path());
    std::string ways;
    for (const auto& item : record.at("side_files").items())
        ways += stored_path(real_path(restored_path(item.key(), job.input.parent_path())), from) + '\n';
    for (const std::string& file : cache.target_files)
        ways += stored_path(real_path(path_from_bytes(file)), from) + '\n';
    return hash_bytes(ways);
}

/// A hash of the way from an input to the files that the config names. A record has their side files by their way from
/// the input, so it says nothing of those beside a copy in another folder.
std::string ways_to_named_files(const Cache& cache, const Job& job) {
    std::string ways;
    for (const Path& file : cache.named_files) ways += stored_path(file, job.input.parent_path()) + '\n';
    return hash_bytes(ways);
}

/// Whether an output refers to a file that was not written with it.
bool links_to_other_files(const Cache& cache, const FileResult& result) {
    if (result.written.empty() || (result.notes.consulted.empty() && cache.target_files.size() < 2)) return false;
    // Split clips all have the same document, so the first tells.
    const auto model = std::find_if(result.written.begin(), result.written.end(),
                                    [](const WrittenFile& file) { return format_of(file.path).has_value(); });
    if (model == result.written.end()) return false;
    const std::vector<Path> linked = gltf::side_files_of(model->path);
    const Path own = gltf::buffer_beside(model->path);
    return std::any_of(linked.begin(), linked.end(), [&](const Path& file) { return file != own; });
}

/// Empty when the input and what it refers to are as the record says.
std::string changed_source(const Cache& cache, const Json& record, const Job& job, const std::string& hash) {
    if (record.at("name") != encode_percent(path_text(job.input.filename())) || record.at("hash") != hash)
        return fmt::format("{} changed", path_text(job.input));
    for (const auto& item : record.at("side_files").items()) {
        const Path path = restored_path(item.key(), job.input.parent_path());
        if (item.value() != hash_file(path)) return fmt::format("its side file {} changed", path_text(path));
    }
    if (!record.at("side_files").empty() && record.at("named") != ways_to_named_files(cache, job))
        return "a file that the settings name is in another place";
    if (record.contains("links") && record["links"] != ways_to_side_files(cache, job, record))
        return "a folder has moved, and its links to textures with it";
    return "";
}

std::string changed_output(const Cache& cache, const Json& entry) {
    for (const WrittenFile& file : outputs_of(entry, cache.folder)) {
        if (file.hash != hash_file(file.path))
            return fmt::format("the output {} {}", path_text(file.path),
                               is_file(file.path) ? "was altered" : "is missing");
    }
    return "";
}

std::string why_stale(const Cache& cache, const Json& entry, const CacheLookup& lookup,
                      const std::vector<FileResult*>& results) {
    if (!entry.contains("layout") || entry.at("program") != cache.program) return "another version of rigbake baked it";
    if (entry.at("settings") != cache.settings) return "the settings changed";
    if (entry.at("target") != cache.target) return "the target changed";
    if (entry.at("inputs").size() != results.size()) return "the list of merged inputs changed";
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (std::string reason = changed_source(cache, entry["inputs"][i], results[i]->job, lookup.inputs[i]);
            !reason.empty())
            return reason;
    }
    return changed_output(cache, entry);
}

/// The report's clips name their own files when they are split, and the folder may be another one now.
std::string with_outputs_beside(const std::string& clips_text, const Path& output) {
    if (clips_text.find("\"output\":") == std::string::npos) return clips_text;
    Json clips = Json::parse(clips_text);
    for (Json& clip : clips) {
        if (clip.contains("output"))
            clip["output"] =
                path_text(output.parent_path() / path_from_bytes(clip["output"].get<std::string>()).filename());
    }
    return json_text(clips, -1);
}

void recall(const Json& record, const std::vector<WrittenFile>& outputs, FileResult& result) {
    result.unmatched = record.at("unmatched");
    result.error = record.at("error");
    result.clip_count = record.at("clip_count");
    result.clips_text = with_outputs_beside(record.at("clips"), result.job.output);
    for (const Json& flaw : record.at("flaws"))
        result.flaws.push_back(
            {flaw.at("clip"), flaw.at("kind"), flaw.at("text"), flaw.at("size"), flaw.at("is_miss")});
    result.patterns_used = record.at("patterns_used").get<std::vector<bool>>();
    result.layers_used = record.at("layers_used").get<std::vector<bool>>();
    for (const Json& warning : record.at("warnings")) result.notes.add(Severity::warning, warning);
    for (const auto& item : record.at("side_files").items())
        result.notes.consult(restored_path(item.key(), result.job.input.parent_path()));
    for (const WrittenFile& file : outputs) {
        const bool is_anothers_page =
            file.path.extension() == ".html" && file.path.filename() != result.job.page.filename();
        if (!result.unmatched && !is_anothers_page) result.written.push_back(file);
    }
}

/// Null if a side file changed during the bake, when nobody knows which contents were used.
Json make_record(const Cache& cache, const FileResult& result, const std::string& hash,
                 std::filesystem::file_time_type started) {
    Json record{{"name", encode_percent(path_text(result.job.input.filename()))},
                {"hash", hash},
                {"side_files", Json::object()},
                {"named", ways_to_named_files(cache, result.job)},
                {"unmatched", result.unmatched},
                {"error", result.error},
                {"clip_count", result.clip_count},
                {"clips", result.clips_text},
                {"layers_used", result.layers_used},
                {"patterns_used", result.patterns_used},
                {"flaws", Json::array()},
                {"warnings", result.notes.warnings()}};
    for (const Flaw& flaw : result.flaws) {
        record["flaws"].push_back({{"clip", flaw.clip},
                                   {"kind", flaw.kind},
                                   {"text", flaw.text},
                                   {"size", flaw.size},
                                   {"is_miss", flaw.is_miss}});
    }
    for (const std::string& file : result.notes.consulted) {
        const Path path = path_from_bytes(file);
        record["side_files"][stored_path(path, result.job.input.parent_path())] = hash_file(path);
        std::error_code missing;
        const auto changed = std::filesystem::last_write_time(path, missing);
        if (!missing && changed > started && changed <= std::filesystem::file_time_type::clock::now()) return {};
    }
    return record;
}

/// Gives the files that the last entry at `path` had, and `outputs` lack, an entry of their own, with their maker.
void set_aside_dropped_files(const Cache& cache, const Path& path, const std::vector<WrittenFile>& outputs) {
    const std::optional<Json> old = read_entry(path);
    if (!old) return;
    std::set<Path> kept;
    for (const WrittenFile& file : outputs)
        kept.insert(restored_path(stored_path(file.path, cache.folder), cache.folder));
    std::vector<WrittenFile> dropped = outputs_of(*old, cache.folder);
    std::erase_if(dropped, [&](const WrittenFile& file) { return kept.contains(file.path) || !is_file(file.path); });
    if (dropped.empty()) return;
    Json entry = make_entry(cache.folder, dropped);
    if (old->contains("maker")) entry["maker"] = old->at("maker");
    write_entry(Path(path) += '-' + hash_bytes(json_text(entry, -1)), entry);
}

}  // namespace

Cache open_cache(const Maker& maker, const BakeRun& run, const std::vector<std::string>& target_files) {
    const Config& config = run.config;
    const std::optional<Path> program = program_path();
    std::string settings =
        fmt::format("{}\n{} {} {}\n", config.text, config.source.read.fps.value_or(0), config.output.split_clips,
                    config.output.format ? format_name(*config.output.format) : "");
    for (const std::string& pattern : run.clip_patterns) settings += pattern + '\0';
    for (const Path& file : config.named_files) {
        if (file != config.retarget.target) settings += hash_file(file);
    }
    // Names can be made from the target's.
    std::string target = path_text(config.retarget.target.value_or("").stem());
    for (const std::string& file : target_files) target += hash_file(path_from_bytes(file));
    std::vector<Path> named = config.named_files;
    if (config.retarget.target) named.push_back(*config.retarget.target);
    // The program's own bytes tell apart builds that share a version number.
    return {maker.folder,
            maker,
            fmt::format("{} {}", version(), program ? hash_file(*program) : ""),
            hash_bytes(settings),
            hash_bytes(target),
            target_files,
            named};
}

CacheLookup look_up(const Cache& cache, const BakeRun& run, const std::vector<FileResult*>& results) {
    CacheLookup lookup{{}, std::filesystem::file_time_type::clock::now(), "", false};
    for (const FileResult* result : results) lookup.inputs.push_back(hash_file(result->job.input));
    const Path path = entry_path(cache.folder, results[0]->job.key);
    if (!is_file(path)) {
        lookup.reason = is_file(results[0]->job.output) ? "the cache has no record of it" : "it is new";
        return lookup;
    }
    try {
        const Json entry = read_entry(path).value();
        lookup.reason = why_stale(cache, entry, lookup, results);
        for (std::size_t i = 0; i < results.size() && lookup.reason.empty(); ++i) {
            const Json& record = entry["inputs"][i];
            const bool lacks_page =
                run.make_page && !entry.at("outputs").contains(stored_path(results[i]->job.page, cache.folder));
            if (record.at("unmatched") == false &&
                (lacks_page || (run.measures && record.at("clips").get<std::string>().empty())))
                lookup.lacks_details = true;
        }
        lookup.maker_changed = entry.value("maker", Json()) != maker_of(cache, results);
        const std::vector<WrittenFile> outputs = outputs_of(entry, cache.folder);
        for (std::size_t i = 0; i < results.size() && lookup.reason.empty() && !lookup.lacks_details; ++i)
            recall(entry["inputs"][i], outputs, *results[i]);
    } catch (const std::exception&) {
        lookup.reason = "its record in the cache is damaged";
    }
    return lookup;
}

void remember(const Cache& cache, const CacheLookup& lookup, const std::vector<FileResult*>& results) {
    if (std::any_of(results.begin(), results.end(), [](const FileResult* r) { return r->failure != Failure::none; }))
        return;
    const auto writer = std::find_if(results.begin(), results.end(), [](const FileResult* r) { return !r->unmatched; });
    // Merged inputs share their model files, and each has its own page after those.
    std::vector<WrittenFile> outputs = writer == results.end() ? std::vector<WrittenFile>() : (*writer)->written;
    for (const FileResult* result : results) {
        if (!result->written.empty() && result != *writer) outputs.push_back(result->written.back());
    }
    if (outputs.empty() && !is_folder(cache.folder)) return;
    const bool has_links = !outputs.empty() && links_to_other_files(cache, **writer);
    Json entry = make_entry(cache.folder, outputs);
    entry["maker"] = maker_of(cache, results);
    entry["program"] = cache.program;
    entry["settings"] = cache.settings;
    entry["target"] = cache.target;
    for (std::size_t i = 0; i < results.size(); ++i) {
        Json record = make_record(cache, *results[i], lookup.inputs[i], lookup.started);
        if (record.is_null()) return;
        if (has_links) record["links"] = ways_to_side_files(cache, results[i]->job, record);
        entry["inputs"].push_back(std::move(record));
    }
    const Path path = entry_path(cache.folder, results[0]->job.key);
    try {
        set_aside_dropped_files(cache, path, outputs);
        write_entry(path, entry);
    } catch (const FileError& error) {
        results[0]->notes.warn("it will be baked again next time, since the cache cannot be written: {}", error.what());
    }
}

void remember_index(const Path& folder, const WrittenFile& index) {
    Json entry = make_entry(folder, {index});
    entry["index"] = true;
    try {
        write_entry(entry_path(folder, index.path), entry);
    } catch (const FileError&) {
        return;  // The outputs' own entries have been warned of.
    }
}

}  // namespace rigbake
