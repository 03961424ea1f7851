// HotSpot's flags for getting around a fault in a compiler, put into Ijen's terms.
#pragma once

namespace ijen {

// Adds what they ask for to DisableIntrinsic, DisablePasses and CompileCommand, which are all that the compilers and
// the keys of cached code look at.
void translate_escape_flags();

}  // namespace ijen
