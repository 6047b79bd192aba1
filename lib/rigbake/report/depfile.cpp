#include "rigbake/report/depfile.hpp"

#include "rigbake/base/escape.hpp"

namespace rigbake {

std::string depfile_text(const Batch& batch) {
    std::map<Path, std::set<Path>> rules;
    for (const FileResult& result : batch.results) {
        std::set<Path> sources(batch.shared_sources.begin(), batch.shared_sources.end());
        sources.insert(result.job.input);
        for (const std::string& file : result.notes.consulted) {
            if (is_file(path_from_text(file))) sources.insert(path_from_text(file));
        }
        // A build names the job's own output, and knows nothing of a .bin or a page beside it.
        const bool is_split = std::none_of(result.written.begin(), result.written.end(), [&](const WrittenFile& file) {
            return file.path.filename() == result.job.output.filename();
        });
        for (const WrittenFile& file : result.written) {
            if (format_of(file.path))
                rules[is_split ? file.path : result.job.output].insert(sources.begin(), sources.end());
        }
    }
    std::string text;
    for (const auto& [output, sources] : rules) {
        text += depfile_word(path_text(output)) + ':';
        for (const Path& source : sources) text += " \\\n  " + depfile_word(path_text(source));
        text += '\n';
    }
    return text;
}

}  // namespace rigbake
