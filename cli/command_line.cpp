#include "command_line.hpp"

#include <CLI/CLI.hpp>

#include <cstdio>
#include <iostream>

#include "commands.hpp"
#include "log.hpp"
#include "rigbake/base/memory_files.hpp"
#include "rigbake/base/system.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/assimp/isolate.hpp"
#include "rigbake/rigbake.hpp"

namespace rigbake::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  rigbake bake mocap/ --target hero.glb -o out/
  rigbake bake walk.fbx -c configs/walk_and_look.json -o walk.glb
  rigbake diff golden/ out/
  rigbake preview walk.glb --before walk.fbx -o walk.html

Exit codes: 0 done; 1 diff, check or bake --strict found something;
2 wrong usage or config; 3 a file could not be read, baked or written.)";

constexpr const char* kBakeExamples = R"(Examples:
  rigbake bake walk.fbx -o walk.glb                      convert, and change nothing else
  rigbake bake walk.fbx -c feet.json -o clean.fbx        apply a config's layers
  rigbake bake hero.glb --clip 'Walk*' -o walks.glb      keep only some clips
  rigbake bake mocap/ --target hero.glb -o out/          put a library on a character
  rigbake bake 'mocap/**/*.fbx' --format glb -o out/ --report report.json --preview)";

constexpr const char* kInspectExamples = R"(Examples:
  rigbake inspect hero.glb           roles and clips
  rigbake inspect walk.fbx -v        also the joint tree and every footstep
  rigbake inspect walk.fbx --json    all of it, for scripts)";

constexpr const char* kAnyFile = "Any file that bake reads";

CLI::Option* add_text(CLI::App* command, const char* flags, std::string& value, const char* type, const char* help) {
    return command->add_option(flags, value, help)->type_name(type);
}

void add_bake(CLI::App& app, Arguments& arguments) {
    CLI::App* command =
        app.add_subcommand("bake", "Retarget clips, apply a config's layers, or just convert")->footer(kBakeExamples);
    command->add_option("INPUT", arguments.inputs, "FBX, glTF, GLB, VRM, BVH, NumPy or Collada files, folders or globs")
        ->required();
    add_text(command, "-o,--output", arguments.output, "OUT", "A .glb, .gltf, .fbx, .bvh or .vrma file, or a folder")
        ->required();
    add_text(command, "-c,--config", arguments.config, "CONFIG", "A JSON config, or - to read it from standard input");
    add_text(command, "--target", arguments.target, "CHARACTER", "Retarget the clips onto this character");
    add_text(command, "--format", arguments.format, "",
             "The format for a folder of outputs; by default each input's own, or the target's")
        ->transform(CLI::IsMember({"glb", "gltf", "fbx", "bvh", "vrma"}, CLI::ignore_case));
    command
        ->add_option("--clip", arguments.clips,
                     "Keep only the clips that match; * and ? are wildcards. May be repeated")
        ->allow_extra_args(false)
        ->type_name("PATTERN");
    command
        ->add_option_function<double>(
            "--fps", [&](double fps) { arguments.fps = fps; }, "Sample at this rate instead of the clip's own")
        ->type_name("N");
    command->add_option("-j,--jobs", arguments.threads, "Threads; by default one a core")
        ->check(CLI::Range(1, 1024).description(""))
        ->type_name("N");
    add_text(command, "--report", arguments.report, "FILE",
             "Write a JSON report, with each clip's contacts and quality");
    command->add_flag("--preview", arguments.preview, "Write a page beside each output, and an index for a folder");
    command->add_flag(
        "--strict", arguments.strict,
        "Exit 1 when a bake adds a fault, changes the performance, or misses a goal by more than its limit");
    add_text(command, "--baseline", arguments.baseline, "FILE",
             "An earlier --report, whose faults and missed goals are accepted unless they grow");
    command->add_flag("--force", arguments.force, "Bake files that are up to date too");
    command->add_flag("--overwrite", arguments.overwrite, "Also replace files that rigbake did not write");
    command->add_flag("--no-cache", arguments.no_cache, "Neither read nor write .rigbake-cache");
    command->add_flag("--dry-run", arguments.dry_run, "Say what would be baked and why, and write nothing");
    command->add_flag("--prune", arguments.prune, "Delete what this same bake wrote here before and no longer gives");
    add_text(command, "--shard", arguments.shard, "I/N", "Bake only the Ith of N parts of the inputs");
    add_text(command, "--depfile", arguments.depfile, "FILE", "Write what each output depends on, for Ninja or Make");
    add_text(command, "--depfile-style", arguments.depfile_style, "",
             "Whose escapes the depfile uses, for names that the two want written differently")
        ->check(CLI::IsMember({"make", "ninja"}));
}

void add_inspect_and_init(CLI::App& app, Arguments& arguments) {
    CLI::App* inspect =
        app.add_subcommand("inspect", "Show a file's roles, clips and foot contacts")->footer(kInspectExamples);
    inspect->add_option("FILE", arguments.file, kAnyFile)->required();
    add_text(inspect, "-c,--config", arguments.config, "CONFIG", "Read the file as this config says");
    inspect->add_flag("--json", arguments.json, "Print JSON");

    CLI::App* init = app.add_subcommand("init", "Write a commented config with the roles that were found");
    init->footer("Examples:\n  rigbake init walk.fbx\n  rigbake init walk.fbx --target hero.glb -o hero.json");
    init->add_option("FILE", arguments.file, kAnyFile)->required();
    add_text(init, "--target", arguments.target, "CHARACTER", "The character to retarget onto");
    add_text(init, "-o,--output", arguments.output, "CONFIG", "A new file; by default, standard output");
}

void add_tolerances(CLI::App* command, Tolerances& tolerances) {
    command->add_option("--position-mm", tolerances.position_mm, "How far a joint may move; by default 0.1")
        ->type_name("X");
    command->add_option("--rotation-deg", tolerances.rotation_deg, "How far it may turn; by default 0.05")
        ->type_name("X");
}

void add_reviews(CLI::App& app, Arguments& arguments) {
    CLI::App* diff = app.add_subcommand("diff", "Compare two files or folders by their world poses");
    diff->footer(
        "Examples:\n  rigbake diff golden/ out/ --junit diff.xml\n  rigbake diff walk.glb walk.fbx --position-mm 1");
    diff->add_option("A", arguments.before, "The golden file or folder")->required();
    diff->add_option("B", arguments.file, "The new one")->required();
    add_tolerances(diff, arguments.tolerances);

    CLI::App* check = app.add_subcommand("check", "Judge clips for slide, pops, seams and other faults");
    check->footer("Examples:\n  rigbake check out/\n  rigbake check out/ -c limits.json --junit check.xml");
    check->add_option("INPUT", arguments.inputs, "Files, folders or globs")->required();
    add_text(check, "-c,--config", arguments.config, "CONFIG", "A config whose \"check\" sets the limits");
    add_text(check, "--baseline", arguments.baseline, "FILE",
             "An earlier --json result, whose findings are accepted unless they grow");
    for (CLI::App* command : {diff, check}) {
        command->add_flag("--json", arguments.json, "Print JSON");
        add_text(command, "--junit", arguments.junit, "FILE", "Write JUnit XML");
    }

    CLI::App* preview = app.add_subcommand("preview", "Write one HTML page that plays a file's clips");
    preview->footer("Examples:\n  rigbake preview out/walk.glb --before walk.fbx -o walk.html");
    preview->add_option("FILE", arguments.file, kAnyFile)->required();
    add_text(preview, "--before", arguments.before, "FILE", "Show this one beside it");
    add_text(preview, "-c,--config", arguments.config, "CONFIG", "For roles, check's limits and the aim target");
    add_tolerances(preview, arguments.tolerances);
    add_text(preview, "-o,--output", arguments.output, "PAGE", "The .html file to write")->required();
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

/// Every file is on disk, but for the config of `-c -`.
FilePlaces file_places(const Arguments& arguments) {
    if (arguments.config != "-") return {};
    const auto piped = std::make_shared<MemoryFiles>();
    piped->add(kPipedConfig, {std::istreambuf_iterator<char>(std::cin), {}});
    return {nullptr, {{kPipedConfig, piped}}};
}

int run_command(const std::vector<std::string>& words) {
    CLI::App app("Retargets FBX and glTF character animation, and bakes foot roll, pivots and aim into it.", "rigbake");
    app.footer(kExamples);
    app.allow_windows_style_options(false);  // /art/walk.fbx is a path.
    app.set_version_flag("--version", fmt::format("rigbake {}", version()));
    app.require_subcommand(1);
    Arguments arguments;
    add_bake(app, arguments);
    add_inspect_and_init(app, arguments);
    add_reviews(app, arguments);
    std::vector<CLI::App*> commands = app.get_subcommands({});
    commands.push_back(&app);
    for (CLI::App* command : commands) {
        command->add_flag_callback(
            "-v,--verbose", [&] { arguments.verbose = true; }, "Say more");
        command->add_flag_callback(
            "-q,--quiet", [&] { arguments.quiet = true; }, "Print errors only");
    }
    try {
        app.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::ParseError& error) {
        start_log(false, false);
        if (error.get_exit_code() == 0) return app.exit(error);
        const std::vector<std::string> unknown = app.remaining(true);
        const std::string suggestion = unknown.empty() ? "" : did_you_mean(unknown[0], known_words(app));
        const std::string problem = unknown.empty() ? error.what() : fmt::format("unknown argument \"{}\"", unknown[0]);
        const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + ' ';
        log_error(problem + (suggestion.empty() ? fmt::format("; see `rigbake {}--help`", command) : suggestion));
        return kWrongUsage;
    }
    start_log(arguments.verbose, arguments.quiet);
    const FileScope scope(file_places(arguments));
    handle_signals();
    const std::map<std::string, ExitCode (*)(const Arguments&)> runners{{"bake", run_bake},   {"inspect", run_inspect},
                                                                        {"init", run_init},   {"diff", run_diff},
                                                                        {"check", run_check}, {"preview", run_preview}};
    return runners.at(app.get_subcommands()[0]->get_name())(arguments);
}

constexpr const char* kOutputLost =
    "standard output could not be written, so the result is incomplete; check the disk's space";

}  // namespace

int run(const std::vector<std::string>& words) {
    tune_allocator();
    isolate_assimp(words);
    prepare_standard_streams();
    try {
        const int code = run_command(words);
        if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail("{}", kOutputLost);
        return code;
    } catch (const UsageError& error) {
        log_error(error.what());
        return kWrongUsage;
    } catch (const std::exception& error) {
        log_error(std::ferror(stdout) != 0 ? kOutputLost : error.what());
        return kFileFailed;
    }
}

}  // namespace rigbake::cli
