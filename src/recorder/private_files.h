// A recording holds the environment, the properties and whatever events carry, so only its owner may read it.
#pragma once

#include <string>

#include "thread/thread.h"

namespace ijen::recorder {

// The folder of the chunks, which Java code has just made.
void make_repository_private(const std::string& path);

// From now on, the file of a dump is created for its owner alone. One that is there already keeps its mode.
Throws<> make_dumps_private(Thread& thread);

}  // namespace ijen::recorder
