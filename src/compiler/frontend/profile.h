// What a method's baseline code has seen, and which of the optimizer's guesses about it have failed.
#pragma once

#include "code/cells.h"
#include "code/code.h"
#include "code/optimized_info.h"

namespace ijen {

class Profile {
 public:
  explicit Profile(Method& method);

  // If not, every count is 0.
  bool exists() const { return code_ != nullptr; }
  uint32_t calls() const;
  uint32_t count_at(Bci bci) const;
  uint32_t fallthrough_count(Bci branch) const;
  const InlineCache* receivers_at(Bci bci) const {
    return static_cast<const InlineCache*>(find(bci, ProfileCell::Kind::Receivers));
  }
  SeenTypes types_at(Bci bci) const;

  bool has_failed(Bci bci, DeoptReason reason) const;

 private:
  const void* find(Bci bci, ProfileCell::Kind kind) const;

  Method& method_;
  const Code* code_ = nullptr;
  const uint32_t* cells_ = nullptr;
};

// Failures in all methods are numbered together, from 1. Gives the number of the first that was like this one.
uint32_t record_failure(Method& method, Bci bci, DeoptReason reason);
uint32_t failure_count();

}  // namespace ijen
