#pragma once

#include "rigbake/anim/clip.hpp"
#include "rigbake/base/error.hpp"

namespace rigbake::bvh {

/// One number of each row of MOTION.
struct Column {
    enum class Kind { position, rotation, scale };
    Kind kind = Kind::rotation;
    int axis = 0;
    std::size_t index = 0;  ///< In the row.
};

/// A file's contents, in its own unit and axes.
struct File {
    Skeleton skeleton;
    std::vector<std::vector<Column>> columns;  ///< For each joint, in the file's order.
    std::size_t row_length = 0;
    std::vector<float> numbers;  ///< Row after row; there is at least one.
    double frame_time = 0;       ///< Seconds, as written.
};

/// Throws a FileError that names the line.
[[nodiscard]] File parse(std::string_view text, Notes& notes);

}  // namespace rigbake::bvh
