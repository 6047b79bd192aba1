#include "rigbake/bake/inspect.hpp"

#include "commands.hpp"
#include "log.hpp"
#include "rigbake/report/json_report.hpp"
#include "rigbake/report/text_report.hpp"

namespace rigbake::cli {

ExitCode run_inspect(const Arguments& arguments) {
    const Config config = config_of(arguments);
    Notes notes;
    const Inspection inspection = inspect_file(path_from_text(arguments.file), config, notes);
    log_notes(inspection.file, notes);
    fmt::print("{}", arguments.json ? inspection_json(inspection) : inspection_text(inspection, arguments.verbose));
    return kDone;
}

}  // namespace rigbake::cli
