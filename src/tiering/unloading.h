// What the compilers must let go of when classes are unloaded.
#pragma once

namespace ijen {

// At that safepoint, while the dead classes are marked and not yet freed.
void forget_dead_classes();

}  // namespace ijen
