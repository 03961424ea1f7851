// A map has the number of its InlinedCalls, those, and then variable-length numbers for each stretch:
//
//   twice its distance from the last stretch, plus 1 if its call is another; that call, if so; its bci
#include "code/address_map.h"

#include "code/code.h"
#include "code/optimized_info.h"

namespace ijen {
namespace {

// Within one method, a new bci is noted only after so many bytes.
constexpr uint32_t kShortestStretch = 16;
constexpr Origin kStartOfRoot{Origin::kRoot, ShortBci{0}};

}  // namespace

void AddressMapWriter::add(uint32_t offset, Origin origin, bool is_call) {
  if (!origin.is_known()) return;
  if (!stretches_.empty() && stretches_.back().offset >= offset) {
    offset = stretches_.back().offset;
    stretches_.pop_back();
  }
  if (!stretches_.empty()) {
    const Stretch& last = stretches_.back();
    const bool is_close = last.origin.bci == origin.bci || (!is_call && offset - last.offset < kShortestStretch);
    if (last.origin.call == origin.call && is_close) return;
  }
  stretches_.push_back({offset, origin});
}

uint16_t AddressMapWriter::number_in_map(uint16_t call) {
  if (call == Origin::kRoot) return call;
  if (numbers_[call - 1] == 0) {
    InlinedCall kept = calls_[call - 1];
    kept.caller.call = number_in_map(kept.caller.call);
    kept_calls_.push_back(kept);
    numbers_[call - 1] = kept_calls_.size();
  }
  return numbers_[call - 1];
}

std::vector<uint8_t> AddressMapWriter::finish() {
  std::vector<uint8_t> encoded;
  Stretch last{0, kStartOfRoot};
  for (const Stretch& stretch : stretches_) {
    const bool is_other_call = stretch.origin.call != last.origin.call;
    append_number(encoded, 2 * (stretch.offset - last.offset) + (is_other_call ? 1 : 0));
    if (is_other_call) append_number(encoded, number_in_map(stretch.origin.call));
    append_number(encoded, stretch.origin.bci);
    last = stretch;
  }
  std::vector<uint8_t> map;
  append_number(map, kept_calls_.size());
  const auto* calls = reinterpret_cast<const uint8_t*>(kept_calls_.data());
  map.insert(map.end(), calls, calls + kept_calls_.size() * sizeof(InlinedCall));
  map.insert(map.end(), encoded.begin(), encoded.end());
  map.shrink_to_fit();
  return map;
}

AddressMap::AddressMap(const Code& code) : code_(code) {
  const std::vector<uint8_t>& map = code.optimized_info()->address_map;
  SiteReader reader(map.data());
  const uint64_t call_count = reader.number();
  calls_ = reader.position();
  stretches_ = {calls_ + call_count * sizeof(InlinedCall), map.data() + map.size()};
}

template <class Visit>
void AddressMap::decode(Visit visit) const {
  const uint8_t* start = code_.start();
  Origin origin = kStartOfRoot;
  for (SiteReader reader(stretches_.data()); reader.position() < stretches_.data() + stretches_.size();) {
    const uint64_t step = reader.number();
    start += step / 2;
    if (step % 2 != 0) origin.call = reader.number();
    origin.bci = ShortBci{reader.number()};
    if (!visit(start, origin)) return;
  }
}

Origin AddressMap::origin_at(const uint8_t* pc) const {
  Origin found = kStartOfRoot;
  decode([&](const uint8_t* start, Origin origin) {
    if (start <= pc) found = origin;
    return start < pc;
  });
  return found;
}

void AddressMap::for_each_stretch(FunctionRef<void(const uint8_t*, Origin)> visit) const {
  decode([&](const uint8_t* start, Origin origin) {
    visit(start, origin);
    return true;
  });
}

InlinedCall AddressMap::call_of(Origin origin) const {
  return load_unaligned<InlinedCall>(calls_ + (origin.call - 1) * sizeof(InlinedCall));
}

Method& AddressMap::method_of(Origin origin) const {
  if (origin.call == Origin::kRoot) return *code_.method();
  return *code_.optimized_info()->parsed[call_of(origin).method_number];
}

}  // namespace ijen
