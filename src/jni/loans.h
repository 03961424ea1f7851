// Under -Xcheck:jni, the elements of an array or the characters of a string are lent as a copy between two guards. A
// write past either end is then found when the copy is released, and so is a release of what was not lent.
#pragma once

#include "jni/checks.h"

namespace ijen::jni {

// Gives the guarded copy, or null if there is no memory. `taker` names the function that must take it back.
void* lend(const void* original, size_t size, std::string_view taker);

// Gives the original. The mode is 0, JNI_COMMIT or JNI_ABORT, and says whether the copy is written back and freed.
void* take_back(const CallCheck& check, const void* copy, std::string_view taker, jint mode);

}  // namespace ijen::jni
