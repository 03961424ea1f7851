// java.lang.String, and the table of interned strings.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "object/known.h"
#include "thread/handle.h"

namespace ijen {

class RecordReader;
class RecordWriter;

// A string's characters in place. Good as long as a Ref is.
class StringText {
 public:
  explicit StringText(Ref<> string) : latin1_(known::String_coder.get(string) == 0) {
    // Native code and debuggers can meet a string whose constructor has not run.
    if (const Ref<ByteArray> value = known::String_value.get(string)) bytes_ = value->elements();
  }

  bool is_latin1() const { return latin1_; }
  size_t length() const { return latin1_ ? bytes_.size() : bytes_.size() / 2; }
  std::span<const uint8_t> bytes() const { return bytes_; }
  std::span<const uint8_t> latin1() const { return bytes_; }
  std::span<const char16_t> utf16() const { return {reinterpret_cast<const char16_t*>(bytes_.data()), length()}; }
  char16_t operator[](size_t index) const { return latin1_ ? bytes_[index] : utf16()[index]; }

 private:
  std::span<const uint8_t> bytes_;
  bool latin1_;
};

// Text is in modified UTF-8, and lies outside the heap.
Throws<Ref<>> new_string(Thread& thread, std::string_view text);
Throws<Ref<>> new_string(Thread& thread, std::span<const char16_t> text);
std::string to_utf8(Ref<> string);

Throws<Ref<>> intern(Thread& thread, std::string_view text);
Ref<> intern(Ref<> string);

// At a safepoint. An entry that `update` makes null is dropped.
void visit_interned_strings(RefVisitor update);
// For the boot image, whose strings are all old.
void save_interned_strings(RecordWriter& writer);
void restore_interned_strings(RecordReader& reader);
// Of one of the kStripeCount tables.
void visit_young_interned_strings(size_t table, RefVisitor update, FunctionRef<bool(Ref<>)> is_young);

}  // namespace ijen
