// The files that the user asks a command to write. Failures throw BadInput.
#pragma once

#include <string>
#include <string_view>

namespace ijen::tool {

// For before long work. It changes nothing.
void check_writable(const std::string& path);
void write_output(const std::string& path, std::string_view contents);

}  // namespace ijen::tool
