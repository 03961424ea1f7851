// The image in the user's cache, which stands in when the installed one is missing or is of another JDK.
#pragma once

#include <optional>
#include <string>

namespace ijen::image {

// The concurrent collector has an image of its own, so that the others do not pay for its load barriers, and so has
// each alignment of objects. This is what the name of this VM's image has before its ending.
std::string name_of_variant();

// Nothing if there is no folder to trust. With `create`, the folder is made and can be written.
std::optional<std::string> replacement_path(bool create);

void ask_for_replacement();
// At the VM's end, when no Java code runs any more: has another VM make the image, and waits for it.
void make_replacement_if_asked();

}  // namespace ijen::image
