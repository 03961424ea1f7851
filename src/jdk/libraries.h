// Native libraries.
#pragma once

#include <string>

#include "thread/handle.h"

namespace ijen {

// The dlopen handle of the JDK's libjava, opened on first use. It needs no Java thread.
void* libjava();

// A string from text in the locale's encoding, as options and paths have it. Only once initPhase1 has found that.
Throws<Ref<>> new_platform_string(Thread& thread, const std::string& text);
// The reverse, as for the name of a file. Modified UTF-8 would misspell the characters beyond U+FFFF.
Throws<std::string> to_platform_text(Thread& thread, Handle<> string);

}  // namespace ijen
