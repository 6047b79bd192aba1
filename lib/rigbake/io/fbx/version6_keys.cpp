// An FBX 6 curve is one list: each key's time and value, then letters for its kind, each with its own numbers.

#include <bit>

#include "rigbake/io/fbx/curve.hpp"
#include "rigbake/io/fbx/upgrade.hpp"

namespace rigbake::fbx {
namespace {

struct KeyList {
    const std::vector<Value>& values;
    std::int64_t version = 0;
    std::size_t at = 0;

    const Value& next() {
        if (at == values.size()) fail("its last key is cut short; export the file again");
        return values[at++];
    }
    char letter() {
        const Value& value = next();
        return value.type == 'S' ? value.bytes[0] : static_cast<char>(value.integer);
    }
    float number() { return static_cast<float>(next().real); }
};

/// As in KeyAttrFlags and KeyAttrDataFloat.
struct KeyKind {
    std::int32_t flags = 0;
    std::array<float, 4> data{0, 0, std::bit_cast<float>(3333U | (3333U << 16U)), 0};
};

void read_key_weights(KeyList& in, KeyKind& kind) {
    const char sides = in.letter();
    const auto weight = [&](bool given, std::int32_t flag) {
        if (!given) return 3333U;
        kind.flags |= flag;
        const float share = in.number();
        return static_cast<std::uint32_t>(std::lround(share > 0 ? std::min(share, 1.0F) * 9999 : 0));
    };
    if (sides != 'n' && sides != 'c' && sides != 'a' && sides != 'r' && sides != 'l')
        fail("a key has tangent weights of an unknown kind; export the file again");
    const std::uint32_t out = weight(sides == 'a' || sides == 'r', kWeightedOut);
    kind.data[2] = std::bit_cast<float>(out | (weight(sides == 'a' || sides == 'l', kWeightedNextIn) << 16U));
}

KeyKind read_key_kind(KeyList& in) {
    const char shape = in.letter();
    if (shape == 'L') return {kLinearKey};
    if (shape == 'C') return {kConstantKey | (in.version >= 4004 && in.letter() == 'n' ? kHoldNext : 0)};
    if (shape != 'U') fail("a key has an unknown interpolation; export the file again");
    constexpr std::int32_t kAutomatic = kCubicKey | kTangentAuto | kTimeIndependent | kClampProgressive;
    KeyKind kind{kAutomatic};
    int weight_marks = 1;
    switch (const char tangent = in.letter()) {
        case 's':
        case 'b':
            kind.flags = kCubicKey | kTangentUser | (tangent == 'b' ? kTangentBroken : 0);
            kind.data[0] = in.number();
            kind.data[1] = in.number();
            weight_marks = in.version > 4003 ? 1 : 0;
            break;
        case 't':
            kind = {kCubicKey | kTangentTcb, {in.number(), in.number(), in.number(), 0}};
            weight_marks = 0;
            break;
        case 'a': weight_marks = in.version > 4004 ? 1 : 0; break;
        case 'p':
        case 'q':
            in.next();
            in.next();
            weight_marks = in.version > 4004 ? 2 : 1;
            break;
        case 'd': in.next(); break;
        default: fail("a key has a tangent of an unknown kind; export the file again");
    }
    for (; weight_marks > 0; --weight_marks) read_key_weights(in, kind);
    return kind;
}

}  // namespace

void convert_version6_keys(const Record& channel, Record& curve) {
    KeyList in{channel["Key"].values, channel["KeyVer"].exists() ? channel["KeyVer"].value(0).integer : 4005};
    std::vector<std::int64_t> times;
    std::vector<float> values;
    std::vector<std::int32_t> flags;
    std::vector<float> data;
    while (in.at < in.values.size()) {
        times.push_back(in.next().integer);
        values.push_back(in.number());
        const KeyKind kind = read_key_kind(in);
        flags.push_back(kind.flags);
        data.insert(data.end(), kind.data.begin(), kind.data.end());
    }
    curve.add("KeyTime", {array_value(times)});
    curve.add("KeyValueFloat", {array_value(values)});
    curve.add("KeyAttrFlags", {array_value(flags)});
    curve.add("KeyAttrDataFloat", {array_value(data)});
    curve.add("KeyAttrRefCount", {array_value(std::vector<std::int32_t>(flags.size(), 1))});
    for (const char* name : {"Pre-Extrapolation", "Post-Extrapolation"}) {
        if (channel[name].exists()) curve.children.push_back(channel[name]);
    }
}

}  // namespace rigbake::fbx
