#include "rigbake/api/character.hpp"
#include "rigbake/api/result.hpp"

namespace rigbake::api {
namespace {

void add_files_on_disk(const Notes& notes, std::vector<Path>& files) {
    for (const std::string& file : notes.consulted) files.push_back(path_from_bytes(file));
}

void add_files_on_disk(const OpenedConfig& opened, std::vector<Path>& files) {
    // A callback may have read them from the disk.
    const std::vector<Path>& configs = opened.config.files;
    files.insert(files.end(), configs.begin() + (opened.memory && !configs.empty() ? 1 : 0), configs.end());
    files.insert(files.end(), opened.config.named_files.begin(), opened.config.named_files.end());
}

void start_pipeline(const BakeOptions& options, bool merges, Result::State& state) {
    if (options.threads < 0)
        throw UsageError(
            fmt::format("{} is no number of threads; give 1 or more, or 0 for one a core", options.threads));
    OpenedConfig opened = open_config(options.config);
    Config& config = opened.config;
    override_config(config, options.format, options.fps);
    add_files_on_disk(opened, state.files_on_disk);
    std::optional<Character::State> named;
    if (!options.target && config.retarget.target)
        named.emplace(Opened{*config.retarget.target, opened.memory}, opened);
    if (merges && !options.target && !named)
        throw UsageError(
            "the clips of several sources are merged into a character's file; give a target, or bake each alone");
    config.retarget.merge = config.retarget.merge || merges;
    if (options.target || named) {
        Character::State& target = named ? *named : Access::state_of(*options.target);
        const Fitted& fitted = target.aim_config(opened);
        state.pipeline.target = fitted.subject;
        state.pipeline.target_fit = fitted.fit;
        state.target_notes = fitted.notes;
        add_files_on_disk(target.own_config, state.files_on_disk);
        if (!target.asset.memory) add_files_on_disk(fitted.notes, state.files_on_disk);
    } else {
        complete_config(config, true);
    }
    state.pipeline.config = std::move(config);
    state.pipeline.clip_patterns = options.clips;
    state.pipeline.measures = options.measure;
    state.config_memory = opened.memory;
}

}  // namespace

Result bake(std::vector<File> sources, const BakeOptions& options) {
    if (sources.empty()) throw Error(Error::Kind::usage, "there is nothing to bake; give a source");
    const auto state = std::make_shared<Result::State>();
    const Pipeline& pipeline = state->pipeline;
    with_public_errors(std::string(sources[0].name), [&] {
        start_pipeline(options, sources.size() > 1, *state);
        state->sources.resize(sources.size());
        state->results.resize(sources.size());
        state->contributions.resize(sources.size());
        std::vector<Opened> inputs;
        for (File& source : sources) inputs.push_back(open_file(std::move(source)));
        SpareThreads spare{(options.threads > 0 ? options.threads : core_count()) - 1};
        parallel_for(&spare, inputs.size(), [&](std::size_t i) {
            const FileScope scope({state->config_memory, {{inputs[i].path, inputs[i].memory}}});
            FileResult& result = state->results[i];
            result.job = {inputs[i].path, {}, pipeline.config.output.format.value_or(Format::glb)};
            catch_failure({&result}, [&] {
                state->contributions[i] = bake_input(pipeline, options.measure, &spare, state->sources[i], result);
            });
            if (pipeline.target && !options.measure) state->sources[i] = {};
        });
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            const FileResult& result = state->results[i];
            if (result.failure == Failure::config) throw UsageError(result.error);
            if (result.failure != Failure::none) throw FileError(result.error);
            if (inputs[i].memory) continue;
            state->files_on_disk.push_back(inputs[i].path);
            add_files_on_disk(result.notes, state->files_on_disk);
        }
        if (std::ranges::all_of(state->results, &FileResult::unmatched)) throw UsageError(state->results[0].error);
        // The caller may change its working folder before it saves.
        for (Path& file : state->files_on_disk) file = real_path(file);
    });
    return Access::make_result(state);
}

}  // namespace rigbake::api
