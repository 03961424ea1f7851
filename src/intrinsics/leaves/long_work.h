// How a leaf keeps a safepoint from waiting: one that is given much to do calls itself on one piece after another.
//
// It has no frame, but the call that led to it is a place where its caller may stop. For a row with kMayPause, the
// leaf's entry leaves the thread's anchor there.
#pragma once

#include "intrinsics/leaves/arguments.h"
#include "thread/pieces.h"

namespace ijen::leaves {

inline bool is_long(int64_t count) { return __builtin_expect(count > kPieceLength, false); }
inline bool has_declined(Value result) { return result.bits() == kDeclined.bits(); }

template <class Step, class... T>
void in_pieces(Pieces pieces, Step step, Ref<T>&... objects) {
  Thread& thread = *Thread::current();
  thread.is_in_long_leaf = true;
  ijen::in_pieces(thread, pieces, step, objects...);
  thread.is_in_long_leaf = false;
}

}  // namespace ijen::leaves
