#pragma once

#include "rigbake/body/roles/named.hpp"

namespace rigbake {

/// Three bones from the chest are an arm and a hand, or a collar bone and an arm. This tells them apart by how far the
/// skin of the last reaches and how far out the first starts, and warns of a close call.
void settle_collar_bones(const RigEvidence& evidence, const Named& named, Rig& rig, Notes& notes);

}  // namespace rigbake
