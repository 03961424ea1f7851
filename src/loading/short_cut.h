// The short cut of the platform and application loaders: the VM finds, reads and defines a class in their place.
//
// It is taken when such a loader, holding its lock for the name, asks whether it has the class already. That serves
// the VM's requests and those of other loaders alike. Whatever is unusual or fails is left to the loader's own code.
#pragma once

#include <atomic>

#include "loading/loader.h"

namespace ijen {

// For whatever must see the loaders' own calls of defineClass, such as an agent.
inline constinit std::atomic<bool> loader_short_cut_is_closed = false;

// For ClassLoader.findLoadedClass0, whose frame is the newest, when the class is not loaded. Null if it was not taken.
Throws<Class*> load_by_short_cut(Thread& thread, Loader& loader, Handle<> binary_name, Name name);

}  // namespace ijen
