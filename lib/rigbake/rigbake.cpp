#include "rigbake/rigbake.hpp"

#include "rigbake/bake/batch.hpp"
#include "rigbake/bake/review.hpp"

namespace rigbake {

const char* version() {
    return RIGBAKE_VERSION;
}

std::vector<BakedFile> bake(const BakeOptions& options) {
    std::vector<BakedFile> files;
    for (const FileResult& result : run_batch({options}).results) {
        if (result.unmatched) continue;
        using Status = BakedFile::Status;
        const Status status =
            result.failure != Failure::none ? Status::failed : (result.cached ? Status::cached : Status::baked);
        files.push_back({result.job.input, {}, status, result.error, result.notes.warnings()});
        for (const WrittenFile& file : result.written) files.back().outputs.push_back(file.path);
    }
    return files;
}

std::vector<std::string> differences(const Path& a, const Path& b, double position_mm, double rotation_deg) {
    std::vector<std::string> lines;
    for (const FileReview& file : diff_paths(a, b, {position_mm, rotation_deg})) {
        if (!file.error.empty()) throw FileError(file.error);
        for (const Finding& finding : file.findings) lines.push_back(fmt::format("{}: {}", file.name, finding.text));
        for (const ClipReview& clip : file.clips) {
            for (const Finding& finding : clip.findings)
                lines.push_back(fmt::format("{}: clip \"{}\": {}", file.name, clip.name, finding.text));
        }
    }
    return lines;
}

}  // namespace rigbake
