// Knowing without reading it that a file is the one that an earlier run read.
#pragma once

#include <sys/stat.h>

#include <optional>

#include "base/digest.h"

namespace ijen {

// Of the device, the inode, the size and both times. No program can set the time of the last change, so a write shows
// even if it puts the modification time back. Nothing if the file changed so lately that another change might get the
// same time.
std::optional<Digest> identity_of(const struct stat& status);

// The linker's hash of libjvm.so, or of the executable that holds the VM.
Digest identity_of_vm();

}  // namespace ijen
