#include "heap/trace/plab.h"

#include <algorithm>

namespace ijen::heap {

uint8_t* Plab::allocate_slowly(size_t size) {
  if (fails_on_purpose()) return nullptr;
  give_back_rest();
  // If too much is left to waste, the buffer stays, and this one object gets memory of its own.
  const bool keeps_buffer = static_cast<size_t>(end_ - top_) > kMostWasted;
  const size_t wanted = keeps_buffer || may_fail_ ? size : std::max(size, next_size_);
  const Extent claimed = spaces_.claim_for_copies(destination_, size, wanted);
  if (claimed.is_empty()) {
    refused_size_ = size;
    return nullptr;
  }

  if (keeps_buffer) {
    note_run(claimed);
  } else {
    note_run({begin_, top_});
    begin_ = claimed.begin;
    top_ = claimed.begin + size;
    end_ = claimed.end;
    next_size_ = std::min(2 * next_size_, kLargestSize);
  }
  return claimed.begin;
}

// Four requests fail and four succeed, in turns.
bool Plab::fails_on_purpose() {
  constexpr uint32_t kInARow = 4;
  if (!may_fail_) return false;
  const uint32_t turn = requests_ / kInARow;
  ++requests_;
  return turn % 2 == 0;
}

void Plab::take_back(Extent unused) {
  const bool is_from_buffer = unused.end == top_ && unused.begin >= begin_;
  if (is_from_buffer) {
    top_ = unused.begin;
    return;
  }
  if (runs_ != nullptr) runs_->pop_back();
  spaces_.give_back(destination_, unused);
}

void Plab::retire() {
  give_back_rest();
  note_run({begin_, top_});
}

void Plab::give_back_rest() {
  if (top_ != end_ && spaces_.give_back(destination_, {top_, end_})) end_ = top_;
}

void Plab::note_run(Extent run) {
  if (runs_ != nullptr && !run.is_empty()) runs_->push_back(run);
}

}  // namespace ijen::heap
