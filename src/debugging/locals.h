// Local variables as a debugger reads and writes them, in any tier.
//
// Optimized code that is debuggable keeps each variable that is in scope in its sites, even if it is dead. Reading one
// leaves the code as it is. Writing one, or asking for an object that was eliminated, is noted for the deoptimization
// that then follows.
#pragma once

#include <optional>

#include "deoptimization/site_contents.h"
#include "runtime/variables.h"

namespace ijen::debugging {

// For a slot that no table describes: whether it is set. Optimized code keeps only arguments and what it will read.
bool holds_value(const JavaFrame& frame, FrameSlot local);
// As on HotSpot, any two numbers pass for a long or a double.
bool holds_wide_value(const JavaFrame& frame, FrameSlot local);

// The place of an optimized frame's method among those inlined at its site, counted from the outermost.
size_t scope_of(const JavaFrame& frame);

// Reads a local at a safepoint. Nothing can be allocated there, so a value that is an eliminated object takes two more
// steps: make_objects() after that safepoint, and keep_objects() at another.
class LocalReading {
 public:
  // A frozen frame has no owner. Its eliminated objects are made anew for each reading.
  LocalReading(HandleScope& handles, Thread* owner, const JavaFrame& frame, FrameSlot local);

  bool awaits_objects() const { return held_.is_eliminated(); }
  Throws<> make_objects(Thread& thread) { return contents_->make_objects(thread); }
  // False if the frame has moved on meanwhile.
  bool keep_objects(Thread* owner, const JavaFrame& frame);

  Value value() const { return held_.is_reference ? Value(held_.object.get()) : held_.number; }

 private:
  const uint8_t* base_;
  const uint8_t* pc_;
  std::optional<SiteContents> contents_;
  SiteContents::Held held_;
};

// At a safepoint. The value is a reference exactly if the variable holds one.
void write_local(Thread& owner, const JavaFrame& frame, FrameSlot local, Value value);

}  // namespace ijen::debugging
