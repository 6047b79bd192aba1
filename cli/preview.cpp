#include "rigbake/report/preview.hpp"

#include "commands.hpp"
#include "log.hpp"

namespace rigbake::cli {

ExitCode run_preview(const Arguments& arguments) {
    refuse_overwriting(arguments.output, arguments);
    const Path file = path_from_text(arguments.file);
    Notes notes;
    const std::string page =
        preview_files(file, path_from_text(arguments.before), config_of(arguments), arguments.tolerances, notes);
    log_notes(file, notes);
    write_files({{path_from_text(arguments.output), page}});
    log_progress(fmt::format("wrote {}", arguments.output));
    return kDone;
}

}  // namespace rigbake::cli
