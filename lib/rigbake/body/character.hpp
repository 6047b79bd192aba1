#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "rigbake/anim/clip.hpp"
#include "rigbake/base/error.hpp"
#include "rigbake/body/shape/foot_shape.hpp"

namespace rigbake {

/// Thresholds are written for a leg of this length, and scale with the character's.
constexpr double kStandardLegM = 0.9;

struct BodyShape;
struct FileHierarchy;

/// A value that is worked out on first use, by whichever thread asks first. Copies share it.
template <class T>
class Lazy {
public:
    /// `make` returns a `T`.
    template <class Make>
    [[nodiscard]] const T& get(Make make) const {
        std::call_once(state_->once, [&] { state_->value = std::make_shared<const T>(make()); });
        return *state_->value;
    }

private:
    struct State {
        std::once_flag once;
        std::shared_ptr<const T> value;
    };
    std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// What is known of a character apart from its motion.
struct Character {
    std::string file;                       ///< For messages.
    std::string config_section = "source";  ///< Where a config corrects its roles.
    Skeleton skeleton;
    Rig rig;
    std::vector<Affine> rest;  ///< World transforms in the reference pose.
    /// "node pose", "bind pose", "mean pose", "stood-up pose" or "source.rest_pose".
    std::string rest_source;
    bool rest_is_neutral = true;        ///< Otherwise the only pose that the file has is a frame of some motion.
    Vec3 forward = kForward;            ///< Level, in the reference pose.
    double leg_length = kStandardLegM;  ///< Metres; half the size of a creature with no humanoid legs.
    double height = 0;                  ///< Metres: of the skin, else estimated from the joints.
    std::optional<double> ground;       ///< The skin's lowest point in the reference pose.
    std::array<std::optional<FootShape>, 2> skinned_feet;
    /// Its meshes, with this skeleton's joint indices. Never null. A mesh with no bones goes rigidly with its joint.
    std::shared_ptr<const Model> skin = std::make_shared<const Model>();
    Lazy<BodyShape> body_shape;
    bool legless = false;  ///< See body/legless.hpp.
    Lazy<Character> on_stand_in_legs;
    /// The hips of each character in the file, this one first. Empty when it is the only one.
    std::vector<std::string> characters_in_file;
    /// Set when the file's hierarchy is not the anatomy: see body/hierarchy.hpp.
    std::shared_ptr<const FileHierarchy> file_hierarchy;

    /// What a length written for a standard leg is multiplied by.
    [[nodiscard]] double scale() const { return leg_length / kStandardLegM; }
};

/// A joint as a config gives it: by role or by node name.
struct JointRef {
    std::string name;
    std::string place;  ///< The config file and JSON pointer, for errors.
};

struct CharacterSource {
    std::string file;
    const Skeleton& skeleton;
    const std::vector<Clip>& clips;
    const Model& skins;
    const std::map<std::string, int>& vrm_bones;
    const std::map<std::string, std::vector<JointRef>>& rig;  ///< The config's corrections, by role.
    std::string rest_pose_place;                              ///< Where the config names it, for errors.
    const Character* rest_pose = nullptr;  ///< Another file's character, whose joints of the same name give the pose.
    std::optional<Vec3> forward;
    std::optional<JointRef> character = std::nullopt;  ///< Any joint of the one that is meant, in a file with several.
};

/// Throws a UsageError when the config's rig names a joint that is not there, or one that cannot play its role.
[[nodiscard]] Character characterise(const CharacterSource& source, Notes& notes);

/// Throws a UsageError that suggests the nearest name. A role that is a list gives its last joint.
[[nodiscard]] int resolve_joint(const Character& character, const JointRef& reference);

/// By node name alone.
[[nodiscard]] int resolve_node(const Skeleton& skeleton, const std::string& file, const JointRef& reference);

/// Throws a UsageError, with the config lines that would mend it, unless all of `roles` were found.
void require_roles(const Character& character, const std::vector<std::string>& roles, const std::string& place);

}  // namespace rigbake
