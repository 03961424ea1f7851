// Mapping a file that someone may write, without being harmed by that.
//
// With a lease, the kernel holds back a writer and sends a signal. The mapped sections are then swapped for copies,
// which the running threads do not notice.
#pragma once

#include "image/format.h"

namespace ijen::image {

// False if the file is another user's or is open for writing, or if its file system has no leases.
bool take_lease(int descriptor);
// Once the class files and the code are mapped. It takes over the descriptor.
void keep_lease(const Header& header);
void drop_lease();

}  // namespace ijen::image
