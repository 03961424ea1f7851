// What a frame of optimized code holds at its site, in the terms of the bytecode.
#pragma once

#include <vector>

#include "classfile/bytecodes.h"
#include "code/optimized_info.h"
#include "runtime/backtrace.h"
#include "thread/handle.h"
#include "thread/stack_walk.h"

namespace ijen {

// Reads the values that a site's description names, starting at its operands.
class SiteValues {
 public:
  SiteValues(const OptimizedInfo& info, const OptimizedSite& site, Anchor anchor);

  uint64_t* address_of(ValueLocation location) const {
    return ijen::address_of(location, anchor_.frame, anchor_.return_address);
  }
  // Not for an eliminated object.
  Value value_at(ValueLocation location) const;
  Value next() { return value_at(reader.location()); }

  SiteReader reader;

 private:
  const OptimizedInfo& info_;
  Anchor anchor_;
};

// A copy, which lasts as long as the handles. The frame is the current thread's, or is stopped at a safepoint.
class SiteContents {
 public:
  // A number, a reference, or an object that was eliminated.
  struct Held {
    Value number = {};
    Handle<> object = {};
    bool is_reference = false;
    int eliminated = -1;  // Its place in that list.

    bool is_eliminated() const { return eliminated >= 0; }
  };
  struct EliminatedField {
    FieldOffset offset;
    BasicType type;
    Held value;
  };
  // What an object of the Vector API keeps in its array.
  struct Lanes {
    BasicType type = BasicType::Void;
    std::vector<uint8_t> bytes = {};
  };

  // One of the optimizer's virtual objects.
  struct Eliminated {
    Class* klass;
    int32_t length;
    std::vector<EliminatedField> fields = {};
    std::vector<RecordedFrame> trace = {};  // Of a throwable: the frames of this code where it was filled in.
    Lanes lanes = {};
    Handle<> made = {};

    bool is_box() const { return !fields.empty() && fields.back().offset == kBoxCacheOffset; }
  };
  struct Scope {
    Method& method;
    Bci bci;
    std::vector<Held> slots;
    std::vector<Held> locks;
    uint8_t* base = nullptr;  // For the frame that takes its place.

    Instruction instruction() const { return {method.code().data(), bci}; }
  };

  SiteContents(HandleScope& handles, const JavaFrame& frame);

  Held hold(Value value, bool is_reference);
  Held read_result();  // Of a call that has returned.
  // Allocates and fills the objects that were eliminated.
  Throws<> make_objects(Thread& thread);
  Value value_of(const Held& held) const;
  // `scope` counts from the outermost method.
  Held& local(size_t scope, FrameSlot slot) { return scopes[scopes.size() - 1 - scope].slots[slot]; }

  std::vector<Eliminated> eliminated;
  std::vector<Scope> scopes;  // From the innermost out.

 private:
  Held read_value();
  std::vector<Held> read_values();
  Eliminated read_eliminated(const OptimizedInfo& info);
  Lanes read_lanes(BasicType type, int32_t count, bool is_mask);
  void finish_box(const Eliminated& box) const;
  static Throws<> finish_vector(Thread& thread, const Eliminated& vector);

  HandleScope& handles_;
  const JavaFrame in_stack_;  // Unlike the next, it has its callers.
  ReadableFrame frame_;
  SiteValues values_;
};

}  // namespace ijen
