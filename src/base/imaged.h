// What the layers below src/image/ need to know of the boot image.
//
// The image has metaspace, its classes' files and its objects, each at a fixed address, the variables that are marked
// IMAGED, and its code, which lies at a random one. None of those may point at other memory but libjvm.so's own; making
// the image checks that.
#pragma once

#include <cstddef>
#include <cstdint>

#define IMAGED [[gnu::section("ijen_imaged"), gnu::used]] constinit

namespace ijen::image {

// Just below metaspace.
inline constexpr uintptr_t kFilesAddress = 0x0c00'0000;
inline constexpr size_t kFilesRoom = 0x0200'0000, kCodeRoom = 0x0200'0000;

}  // namespace ijen::image
