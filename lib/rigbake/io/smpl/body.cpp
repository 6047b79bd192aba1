#include "rigbake/io/smpl/body.hpp"

namespace rigbake::smpl {
namespace {

struct BodyJoint {
    const char* name;
    const char* parent;  ///< On the same side, if it has sides.
    Vec3 offset;         ///< Metres; for the left one of two.
    bool has_sides = false;
};

/// Round figures for a person of 1.7 m, with the joints about where the family places them in the body.
const std::vector<BodyJoint>& body_joints() {
    static const std::vector<BodyJoint> joints{{"pelvis", "", {0, 0.955, 0}},
                                               {"hip", "pelvis", {0.07, -0.09, 0}, true},
                                               {"spine1", "pelvis", {0, 0.12, -0.03}},
                                               {"knee", "hip", {0.03, -0.38, 0}, true},
                                               {"spine2", "spine1", {0, 0.14, 0.02}},
                                               {"ankle", "knee", {-0.01, -0.41, -0.035}, true},
                                               {"spine3", "spine2", {0, 0.06, 0.01}},
                                               {"foot", "ankle", {0.03, -0.055, 0.125}, true},
                                               {"neck", "spine3", {0, 0.21, -0.03}},
                                               {"collar", "spine3", {0.075, 0.12, -0.025}, true},
                                               {"head", "neck", {0, 0.09, 0.045}},
                                               {"shoulder", "collar", {0.11, 0.04, -0.01}, true},
                                               {"elbow", "shoulder", {0.26, -0.01, -0.02}, true},
                                               {"wrist", "elbow", {0.25, 0.005, 0}, true}};
    return joints;
}

void add_joint(Skeleton& skeleton, const std::string& side, const std::string& name, const std::string& parent,
               Vec3 offset) {
    const int on_side = find_joint(skeleton, side + parent);
    if (side == "right_") offset.x = -offset.x;
    skeleton.joints.push_back(
        {side + name, on_side != kNoJoint ? on_side : find_joint(skeleton, parent), {offset}, true});
}

void add_pair(Skeleton& skeleton, const std::string& name, const std::string& parent, const Vec3& offset) {
    for (const char* side : {"left_", "right_"}) add_joint(skeleton, side, name, parent, offset);
}

void add_fingers(Skeleton& skeleton, const std::string& side) {
    struct Finger {
        const char* name;
        Vec3 knuckle;
        Vec3 bone;
    };
    for (const Finger& finger : {Finger{"index", {0.095, -0.005, 0.025}, {0.03, 0, 0}},
                                 {"middle", {0.1, 0, 0}, {0.03, 0, 0}},
                                 {"pinky", {0.08, -0.01, -0.045}, {0.018, 0, -0.008}},
                                 {"ring", {0.095, -0.005, -0.025}, {0.027, 0, -0.004}},
                                 {"thumb", {0.04, -0.015, 0.025}, {0.02, -0.005, 0.02}}}) {
        const std::string name = finger.name;
        add_joint(skeleton, side, name + "1", "wrist", finger.knuckle);
        add_joint(skeleton, side, name + "2", name + "1", finger.bone);
        add_joint(skeleton, side, name + "3", name + "2", finger.bone * 0.8);
    }
}

}  // namespace

Skeleton make_body(int joints) {
    Skeleton skeleton;
    for (const BodyJoint& joint : body_joints()) {
        if (joint.has_sides) {
            add_pair(skeleton, joint.name, joint.parent, joint.offset);
        } else {
            add_joint(skeleton, "", joint.name, joint.parent, joint.offset);
        }
    }
    if (joints == kSmplJoints) add_pair(skeleton, "hand", "wrist", {0.085, -0.005, 0});
    if (joints == kSmplXJoints) {
        add_joint(skeleton, "", "jaw", "head", {0, -0.01, 0.01});
        add_pair(skeleton, "eye", "head", {0.03, 0.05, 0.06});
    }
    if (joints >= kSmplHJoints) {
        add_fingers(skeleton, "left_");
        add_fingers(skeleton, "right_");
    }
    return skeleton;
}

}  // namespace rigbake::smpl
