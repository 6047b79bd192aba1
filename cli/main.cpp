#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "log.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  rigbake bake walk.fbx -c configs/walk_and_look.json -o walk.glb
  rigbake bake mocap/ --target hero.glb -o out/
  rigbake inspect hero.glb

Exit codes: 0 done; 2 wrong usage or config; 3 a file could not be read, baked or written.)";

constexpr const char* kBakeExamples = R"(Examples:
  rigbake bake walk.fbx -o walk.glb                      convert, and change nothing else
  rigbake bake walk.fbx -c feet.json -o clean.fbx        apply a config's layers
  rigbake bake hero.glb --clip 'Walk*' -o walks.glb      keep only some clips
  rigbake bake mocap/ --target hero.glb -o out/          put a library on a character
  rigbake bake mocap/ --format glb -o out/ --report report.json)";

constexpr const char* kInspectExamples = R"(Examples:
  rigbake inspect hero.glb           roles and clips
  rigbake inspect walk.fbx -v        also the joint tree and every footstep
  rigbake inspect walk.fbx --json    all of it, for scripts)";

CLI::App* add_bake(CLI::App& app, BakeArguments& arguments) {
    CLI::App* command = app.add_subcommand("bake", "Apply a config's layers to clips, or just convert them");
    command->footer(kBakeExamples);
    command->add_option("INPUT", arguments.inputs, "FBX, glTF, GLB, VRM, BVH or Collada files, or folders of them")
        ->required();
    command->add_option("-o,--output", arguments.output, "A .glb, .gltf or .fbx file, or a folder")
        ->required()
        ->type_name("OUT");
    command->add_option("-c,--config", arguments.config, "A JSON config")->type_name("CONFIG");
    command->add_option("--target", arguments.target, "Retarget the clips onto this character")->type_name("CHARACTER");
    command->add_option("--format", arguments.format, "The format for a folder of outputs; by default each input's own")
        ->transform(CLI::IsMember({"glb", "gltf", "fbx"}, CLI::ignore_case))
        ->type_name("");
    command
        ->add_option("--clip", arguments.clips,
                     "Keep only the clips that match; * and ? are wildcards. May be repeated")
        ->allow_extra_args(false)
        ->type_name("PATTERN");
    command
        ->add_option_function<double>(
            "--fps", [&](double fps) { arguments.fps = fps; }, "Sample at this rate instead of the clip's own")
        ->type_name("N");
    command->add_option("--report", arguments.report, "Write a JSON report, with each clip's foot contacts")
        ->type_name("FILE");
    return command;
}

void add_inspect(CLI::App& app, InspectArguments& arguments) {
    CLI::App* command = app.add_subcommand("inspect", "Show a file's roles, clips and foot contacts");
    command->footer(kInspectExamples);
    command->add_option("FILE", arguments.file, "Any file that bake reads")->required();
    command->add_option("-c,--config", arguments.config, "Read the file as this config says")->type_name("CONFIG");
    command->add_flag("--json", arguments.json, "Print JSON");
}

CLI::App* add_init(CLI::App& app, InitArguments& arguments) {
    CLI::App* command = app.add_subcommand("init", "Write a commented config with the roles that were found");
    command->footer("Examples:\n  rigbake init walk.fbx\n  rigbake init walk.fbx --target hero.glb -o hero.json");
    command->add_option("FILE", arguments.file, "Any file that bake reads")->required();
    command->add_option("--target", arguments.target, "The character to retarget onto")->type_name("CHARACTER");
    command->add_option("-o,--output", arguments.output, "A new file; by default, standard output")
        ->type_name("CONFIG");
    return command;
}

/// The names that could stand where an argument was not understood.
std::vector<std::string> known_words(CLI::App& app) {
    std::vector<std::string> words;
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    for (const CLI::App* command : app.get_subcommands({})) {
        if (chosen.empty()) words.push_back(command->get_name());
    }
    for (const CLI::Option* option : (chosen.empty() ? app : *chosen[0]).get_options()) {
        for (const std::string& name : option->get_lnames()) words.push_back("--" + name);
    }
    return words;
}

int run(int argc, char** argv) {
    CLI::App app("Retargets FBX and glTF character animation, and bakes foot roll, pivots and aim into it.", "rigbake");
    app.footer(kExamples);
    app.set_version_flag("--version", "rigbake " RIGBAKE_VERSION);
    app.require_subcommand(1);
    BakeArguments bake;
    InspectArguments inspect;
    const CLI::App* bake_command = add_bake(app, bake);
    add_inspect(app, inspect);
    InitArguments init;
    const CLI::App* init_command = add_init(app, init);
    bool verbose = false;
    bool quiet = false;
    std::vector<CLI::App*> commands = app.get_subcommands({});
    commands.push_back(&app);
    for (CLI::App* command : commands) {
        command->add_flag_callback(
            "-v,--verbose", [&] { verbose = true; }, "Say more");
        command->add_flag_callback(
            "-q,--quiet", [&] { quiet = true; }, "Print errors only");
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        if (error.get_exit_code() == 0) return app.exit(error);
        start_log(false, false);
        const std::vector<std::string> unknown = app.remaining(true);
        const std::string suggestion = unknown.empty() ? "" : did_you_mean(unknown[0], known_words(app));
        const std::string problem = unknown.empty() ? error.what() : fmt::format("unknown argument \"{}\"", unknown[0]);
        const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + ' ';
        log_error(problem + (suggestion.empty() ? fmt::format("; see `rigbake {}--help`", command) : suggestion));
        return kWrongUsage;
    }
    start_log(verbose, quiet);
    inspect.detailed = verbose;
    if (init_command->parsed()) return run_init(init);
    return bake_command->parsed() ? run_bake(bake) : run_inspect(inspect);
}

}  // namespace
}  // namespace rigbake::cli

int main(int argc, char** argv) {
    try {
        return rigbake::cli::run(argc, argv);
    } catch (const rigbake::UsageError& error) {
        rigbake::cli::log_error(error.what());
        return rigbake::cli::kWrongUsage;
    } catch (const std::exception& error) {
        rigbake::cli::log_error(error.what());
        return rigbake::cli::kFileFailed;
    }
}
