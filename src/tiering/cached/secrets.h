// Whether optimized code may hold a secret of the running program.
//
// Code that has folded a number fits only a run that has the same number. However it were encrypted, it would therefore
// tell whether a guess at that number is right, and a PIN would not last a second. So code is kept only if each number
// that it has folded is *public*: it follows from the class files or describes the JDK. Other code is made anew in each
// run.
#pragma once

#include "optimizer/broker/inquiry.h"

namespace ijen {

// The first finding of a number that is not public, or null.
const Finding* find_possible_secret(const Inquiry& inquiry);

}  // namespace ijen
