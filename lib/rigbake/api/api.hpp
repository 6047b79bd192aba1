#pragma once

// The library's interface for data in memory. It needs only the standard library. It prints nothing, starts no process,
// and may be called from many threads at once. docs/library.md has examples.

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace rigbake::api {

/// Has the message that the program would print, one problem a line.
struct Error : std::runtime_error {
    enum class Kind {
        usage,  ///< An argument or the config is wrong: the program's exit code 2.
        file,   ///< A file could not be read, baked or written: its exit code 3.
    };

    Error(Kind own_kind, const std::string& message) : std::runtime_error(message), kind(own_kind) {}

    Kind kind;
};

/// Gives the bytes of a file, or nothing when there is none of that name. It may be called from any thread. The name is
/// joined to the folder of the file that asks, and comes from that file's contents, so do not trust it more than those.
using FileReader = std::function<std::optional<std::string>(const std::string& name)>;

/// A FileReader for a config in memory whose files are on disk.
[[nodiscard]] std::optional<std::string> read_from_disk(const std::string& name);

/// A model, a file of clips or a JSON config.
struct File {
    std::string name;                  ///< UTF-8. For messages, and for naming clips. It needs no extension.
    std::optional<std::string> bytes;  ///< With none, `name` is a path, and all that the file names is on disk too.
    FileReader read = {};              ///< For the buffers, textures and other files that `bytes` name.
};

/// A node of a skeleton, with its pose at rest in its parent's space. Metres, right-handed with +Y up.
struct Joint {
    std::string name;
    int parent = -1;  ///< An earlier joint, or -1.
    std::array<double, 3> translation{0, 0, 0};
    std::array<double, 4> rotation{0, 0, 0, 1};  ///< A quaternion: x, y, z, w.
    std::array<double, 3> scale{1, 1, 1};
};

/// A part of the body that rests on something, from one frame up to and including another.
struct Contact {
    std::string part;  ///< Such as "left_foot".
    std::string on;    ///< "ground", "support" or another part.
    int start_frame = 0;
    int end_frame = 0;
};

/// A fault that `check` finds in a clip.
struct Finding {
    std::string kind;
    std::string text;
    std::string joint;           ///< May be empty.
    std::optional<double> time;  ///< Seconds.
    bool is_added = false;       ///< The source did not have it.
};

/// Local transforms at a uniform rate, by frame and then by joint.
struct Clip {
    std::string name;
    double fps = 30;
    int frames = 0;
    std::vector<float> translations;  ///< 3 numbers each.
    std::vector<float> rotations;     ///< 4 numbers each: x, y, z, w.
    std::vector<float> scales;        ///< 3 numbers each.
    // A bake gives these, and `make_file` ignores them.
    double duration = 0;  ///< Seconds. When that is no whole number of frames, the last step is shorter.
    std::vector<Contact> contacts;
    std::vector<Finding> findings;
};

/// A source or a character from arrays. A clip's empty array leaves that part of every joint at rest.
[[nodiscard]] File make_file(const std::string& name, const std::vector<Joint>& joints, const std::vector<Clip>& clips);

/// What there is to say beside a result. Each line starts with the file that it is about.
struct Messages {
    std::vector<std::string> warnings;
    std::vector<std::string> notes;
};

/// A target that is read and fitted once, for any number of bakes. Copies share it.
class Character {
public:
    /// The `rig`, `character` and `rest_pose` of the config's `retarget` hold for every bake that gives none of them.
    explicit Character(File file, std::optional<File> config = {});

    [[nodiscard]] std::vector<Joint> joints() const;
    [[nodiscard]] Messages messages() const;

    struct State;

private:
    friend struct Access;
    std::shared_ptr<State> state_;
};

struct BakeOptions {
    std::optional<Character> target;
    std::optional<File> config;
    std::vector<std::string> clips;  ///< Patterns; none selects every clip.
    std::optional<double> fps;
    std::string format;   ///< What `encode` gives unless it is told otherwise: by default the config's, or else "glb".
    bool measure = true;  ///< Off is faster, and leaves out the report and the preview. Findings are still given.
    int threads = 0;      ///< 0 for one a core.
};

struct EncodeOptions {
    std::string format;    ///< "glb", "gltf", "fbx", "bvh", "vrm" or "vrma".
    bool report = false;   ///< That of `bake --report`, which judges the clips as the files hold them.
    bool preview = false;  ///< The page of `bake --preview`, for each source.
};

struct EncodedFile {
    std::string name;
    std::string bytes;
};

struct Encoded {
    std::vector<EncodedFile> files;  ///< The models, then the buffer of each .gltf.
    Messages messages;               ///< Those of the bake, and of what the format could not hold.
    std::string report;              ///< JSON.
    std::vector<std::string> previews;
};

struct Saved {
    std::vector<std::string> paths;
    Messages messages;  ///< As in `Encoded`.
};

/// Baked clips, which can be read as arrays and encoded in any format. Copies share them.
class Result {
public:
    [[nodiscard]] const std::vector<Joint>& joints() const;
    [[nodiscard]] const std::vector<Clip>& clips() const;
    [[nodiscard]] Messages messages() const;

    [[nodiscard]] Encoded encode(const EncodeOptions& options = {}) const;
    /// Writes as `rigbake bake -o path` does: whole or not at all, never over an input, and beside `path` only over
    /// files that rigbake wrote, unless `overwrite` is set.
    Saved save(const std::string& path, bool overwrite = false) const;

    struct State;

private:
    friend struct Access;
    explicit Result(std::shared_ptr<const State> state) : state_(std::move(state)) {}
    std::shared_ptr<const State> state_;
};

/// Retargets the clips if there is a target, and applies the config's layers. The clips of several sources are merged
/// into the target's file, as by `retarget.merge`.
[[nodiscard]] Result bake(std::vector<File> sources, const BakeOptions& options = {});

struct Report {
    std::string json;    ///< What the command prints with --json.
    bool passed = true;  ///< Whether it would exit with 0.
    Messages messages;
};

[[nodiscard]] Report inspect(File file, std::optional<File> config = {});
[[nodiscard]] Report check(File file, std::optional<File> config = {});
[[nodiscard]] Report diff(File golden, File other, double position_mm = 0.1, double rotation_deg = 0.05);

}  // namespace rigbake::api
