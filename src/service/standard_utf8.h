// Strings to and from standard UTF-8, in which commands and the values of flags are spelled whatever the locale.
//
// The VM's own modified UTF-8 would misspell the characters beyond U+FFFF in the name of a file.
#pragma once

#include <string>
#include <string_view>

#include "thread/handle.h"

namespace ijen::service {

Throws<std::string> to_standard_utf8(Thread& thread, Handle<> string);
Throws<Ref<>> from_standard_utf8(Thread& thread, std::string_view text);

}  // namespace ijen::service
