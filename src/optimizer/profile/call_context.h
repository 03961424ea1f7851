// Profiles that know their caller.
//
// Baseline code has one profile for a method, whoever calls it. So a collection or a stream that many places share
// seems to take every branch and to meet every class. A *context* is a method as it is inlined at one place. The
// contexts of a compilation form a tree, and profiling code counts into each of them apart.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "code/cells.h"
#include "object/class.h"

namespace ijen {

// How often each class has come to an instruction. A hash of its address picks a bucket, so counting takes no branch.
struct ClassHistogram {
  struct Bucket {
    SeenTypes seen;
    uint32_t count;
  };
  struct Counted {
    Class* klass;
    double count;
  };
  static constexpr int kHashBits = 5;
  static constexpr uint32_t kHashFactor = 0x9e3779b1;

  std::array<Bucket, 1 << kHashBits> buckets = {};

  double total() const;
  // The commonest is first. Classes that share a bucket are left out.
  std::vector<Counted> classes() const;
};

// What a trial build of the graph has shown of one context, without its callees. The unit is about one instruction, and
// all but the size are weighted by frequency.
struct InliningTrial {
  double benefit = 0;  // What inlining it saves.
  double size = 0;
  double work = 0;
  double blind_dispatches = 0;  // How often it makes a virtual call that has no profile for this context.
  bool is_inlined = false;
};

class CallContext {
 public:
  // These stand for a target in jump_counter(), at a loop's header.
  static constexpr Bci kLoopEntry{-1}, kIteration{-2};

  InliningTrial trial;
  bool is_chosen = false;  // For inlining.

  CallContext& callee(Bci call, const Method& target);
  const CallContext* find_callee(Bci call, const Method& target) const;
  template <class Visit>
  void for_each_callee(Visit visit) {
    for (auto& [key, context] : callees_) visit(*context);
  }

  // Profiling code has the addresses of these.
  uint32_t& jump_counter(Bci from, Bci to) { return jumps_[{from, to}]; }
  ClassHistogram& class_counters(Bci bci) { return classes_[bci]; }

  double jumps(Bci from, Bci to) const;
  const ClassHistogram* classes_at(Bci bci) const;  // Null if nothing has been counted there.

  // At the safepoint that unloads classes.
  void forget_dead_classes();

 private:
  // A method is only compared, so it does no harm if one has died.
  std::map<std::pair<Bci, const Method*>, std::unique_ptr<CallContext>> callees_;
  std::map<std::pair<Bci, Bci>, uint32_t> jumps_;
  std::map<Bci, ClassHistogram> classes_;
};

}  // namespace ijen
