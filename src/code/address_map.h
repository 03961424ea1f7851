// Which bytecode each instruction of optimized code has come from, for profilers.
//
// Sites say that exactly, but only where a thread can stop. This covers every address, in a few bytes for each stretch
// of instructions. It is exact about the method, and only roughly right about the place in it. It holds no address, so
// the run cache keeps it as it is.
#pragma once

#include <span>
#include <vector>

#include "base/function_ref.h"
#include "classfile/class_file.h"

namespace ijen {

class Code;
struct Method;

// An instruction of one of the methods that make up a piece of code.
struct Origin {
  static constexpr uint16_t kRoot = 0, kUnknown = UINT16_MAX;

  uint16_t call = kUnknown;  // kRoot for the method that was compiled, or else the number of an InlinedCall, from 1.
  ShortBci bci{0};

  bool is_known() const { return call != kUnknown; }
};

struct InlinedCall {
  uint16_t method_number;  // Of the callee, among OptimizedInfo::parsed.
  Origin caller;
};

class AddressMapWriter {
 public:
  explicit AddressMapWriter(std::span<const InlinedCall> calls) : calls_(calls), numbers_(calls.size()) {}

  // The instructions from that offset on have this origin, unless it is unknown. Offsets come in order. The bci of a
  // call is always kept, since it names the callee.
  void add(uint32_t offset, Origin origin, bool is_call);
  std::vector<uint8_t> finish();

 private:
  struct Stretch {
    uint32_t offset;
    Origin origin;
  };

  uint16_t number_in_map(uint16_t call);

  std::span<const InlinedCall> calls_;
  std::vector<Stretch> stretches_;
  // Most calls leave no instruction behind, so the map numbers afresh those that it needs.
  std::vector<uint16_t> numbers_;
  std::vector<InlinedCall> kept_calls_;
};

// It allocates nothing, so a signal handler may use it.
class AddressMap {
 public:
  // Of optimized code.
  explicit AddressMap(const Code& code);

  Origin origin_at(const uint8_t* pc) const;
  // In order of address.
  void for_each_stretch(FunctionRef<void(const uint8_t* start, Origin)> visit) const;

  Method& method_of(Origin origin) const;
  // Unknown for the method that was compiled.
  Origin caller_of(Origin origin) const { return origin.call == Origin::kRoot ? Origin() : call_of(origin).caller; }

 private:
  InlinedCall call_of(Origin origin) const;
  // Until `visit` gives false.
  template <class Visit>
  void decode(Visit visit) const;

  const Code& code_;
  const uint8_t* calls_;
  std::span<const uint8_t> stretches_;
};

}  // namespace ijen
