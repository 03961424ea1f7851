// A promotion-local allocation buffer (PLAB): memory that one worker of an evacuation copies objects into.
//
// It is to a collector's worker what a TLAB is to a thread of the program. Each worker has one for each destination.
#pragma once

#include <utility>
#include <vector>

#include "heap/trace/evacuation.h"

namespace ijen::heap {

class Plab {
 public:
  // `runs`, if given, receives each stretch that it has filled with objects. With `may_fail`, it refuses some requests
  // on purpose.
  Plab(CopySpaces& spaces, Destination destination, std::vector<Extent>* runs, bool may_fail)
      : spaces_(spaces), destination_(destination), runs_(runs), may_fail_(may_fail) {}

  // Null if the destination has no room.
  uint8_t* allocate(size_t size) {
    if (size <= static_cast<size_t>(end_ - top_)) [[likely]]
      return std::exchange(top_, top_ + size);
    return size < refused_size_ ? allocate_slowly(size) : nullptr;
  }
  // Undoes the newest allocation, when another worker has copied the object first.
  [[gnu::noinline]] void take_back(Extent unused);
  // At the end of the evacuation.
  void retire();

 private:
  static constexpr size_t kFirstSize = 4 * KiB, kLargestSize = 32 * KiB;
  static constexpr size_t kMostWasted = 512;  // At the end of a buffer that is replaced.

  [[gnu::noinline]] uint8_t* allocate_slowly(size_t size);
  bool fails_on_purpose();
  void give_back_rest();
  void note_run(Extent run);

  uint8_t* top_ = nullptr;
  uint8_t* end_ = nullptr;
  size_t refused_size_ = SIZE_MAX;  // The destination has no room for so much, so there is no point in asking again.
  uint8_t* begin_ = nullptr;        // Objects fill it from here to the top.
  size_t next_size_ = kFirstSize;

  CopySpaces& spaces_;
  const Destination destination_;
  std::vector<Extent>* const runs_;
  const bool may_fail_;
  uint32_t requests_ = 0;
};

}  // namespace ijen::heap
