// Resolving a reference before the program has used it, so that cached code need not wait for every one of its paths.
//
// JVMS 5.4 allows that as long as nobody can tell. So it is done only where it loads nothing, runs no Java code,
// constrains no loader in a new way and cannot fail.
#pragma once

#include "optimizer/broker/inquiry.h"

namespace ijen {

// Fills the slot that the question about `user` reads, if it can. It raises nothing and reaches no safepoint.
void resolve_early(Thread& thread, Class& user, Question question);

}  // namespace ijen
