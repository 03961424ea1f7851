// Telling the collector about what metadata points at: each object is listed in a hidden field of its keeper.
#pragma once

#include "loading/loader.h"

namespace ijen {

Throws<> keep_with_class(Thread& thread, Class& keeper, Handle<> object);
// Not the boot loader.
Throws<> keep_with_loader(Thread& thread, Loader& keeper, Handle<> object);

// Does nothing if `other` outlives `keeper` anyway.
Throws<> keep_class_with_class(Thread& thread, Class& keeper, Class& other);

}  // namespace ijen
