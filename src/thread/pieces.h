// Work on a large array, done in pieces with a safepoint after each, so that no other thread waits for all of it.
#pragma once

#include <algorithm>

#include "thread/handle.h"

namespace ijen {

// In elements. The slowest work that is done on so many, such as a digest, takes about half a millisecond.
inline constexpr int32_t kPieceLength = 1 << 18;

enum class Order : uint8_t { Forward, Backward };

struct Pieces {
  int64_t count;
  int64_t length = kPieceLength;
  Order order = Order::Forward;
};

// Calls step(first, count) for each piece, until that gives false. `objects` are kept up to date in between.
template <class Step, class... T>
void in_pieces(Thread& thread, Pieces pieces, Step step, Ref<T>&... objects) {
  for (int64_t done = 0; done < pieces.count;) {
    if (done != 0) {
      const HandleScope scope(thread);
      [[maybe_unused]] const StoredRef* place = thread.handles.top;
      (make_handle(thread, objects), ...);
      thread.poll();
      ((objects = (place++)->as<T>()), ...);
    }
    const int64_t count = std::min(pieces.length, pieces.count - done);
    if (!step(pieces.order == Order::Forward ? done : pieces.count - done - count, count)) return;
    done += count;
  }
}

}  // namespace ijen
