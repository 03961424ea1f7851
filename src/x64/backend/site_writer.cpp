#include "x64/backend/site_writer.h"

#include <algorithm>

#include "base/fatal.h"

namespace ijen::ir {

using Kind = ValueLocation::Kind;

ValueLocation SiteWriter::location_of(Place place, bool is_reference) {
  if (!is_register(place)) return {Kind::Slot, is_reference, static_cast<uint32_t>(words_below_base(place))};
  return {place < kFirstFloating ? Kind::General : Kind::Floating, is_reference,
          static_cast<uint32_t>(place % kFirstFloating)};
}

uint32_t SiteWriter::number_of(Class& klass) {
  const size_t number = std::find(info_.classes.begin(), info_.classes.end(), &klass) - info_.classes.begin();
  if (number == info_.classes.size()) info_.classes.emplace_back(&klass);
  return number;
}

ValueLocation SiteWriter::location_of(const Node* value) {
  require(value == nullptr || !value->is_class, "a frame holds the address of a class");
  if (value == nullptr || value->is_constant(0)) return {};
  if (value->is(Op::Object)) return {Kind::Object, true, static_cast<uint32_t>(object_numbers_[value->value])};
  if (value->is(Op::VirtualObject)) {
    const auto found = std::find_if(virtual_states_.begin(), virtual_states_.end(),
                                    [&](const Node* virtual_state) { return (*virtual_state)[0] == value; });
    return {Kind::Eliminated, true, static_cast<uint32_t>(found - virtual_states_.begin())};
  }
  if (!value->is(Op::Constant)) return location_of(allocator_.place_of(value), value->type == Type::Ref);
  if (!is_wide(value->type) || value->value == static_cast<uint32_t>(value->value))
    return {Kind::Small, false, static_cast<uint32_t>(value->value)};
  const auto [found, is_new] = numbers_.try_emplace(value->value, info_.numbers.size());
  if (is_new) info_.numbers.push_back(value->value);
  return {Kind::Number, false, found->second};
}

int32_t SiteWriter::scope_of(const FrameState* state) {
  if (state == nullptr) return InlineScope::kNone;
  if (const auto found = scopes_.find(state); found != scopes_.end()) return found->second;
  const std::span<Node*> locks = state->values.last(state->lock_count);
  const auto held = std::count_if(locks.begin(), locks.end(),
                                  [](const Node* lock) { return lock == nullptr || !lock->is(Op::VirtualObject); });
  const int32_t caller = scope_of(state->caller);
  info_.scopes.push_back({state->method, caller, state->bci, static_cast<uint16_t>(held)});
  return scopes_[state] = static_cast<int32_t>(info_.scopes.size() - 1);
}

void SiteWriter::write_values(std::span<Node* const> values) {
  info_.write_number(values.size());
  for (const Node* value : values) write(location_of(value));
}

size_t SiteWriter::add(const Node& node, SiteAction action, std::span<const ValueLocation> operands, bool may_share) {
  const auto start = static_cast<uint32_t>(info_.descriptions.size());
  virtual_states_ = node.virtual_states;
  // A deoptimization takes all that it needs out of the frame before anything can move.
  const bool goes_on = action != SiteAction::Deoptimize && action != SiteAction::WakeSleeper;
  const std::vector<Place> references = goes_on ? allocator_.reference_places() : std::vector<Place>();
  info_.write_number(references.size());
  for (const Place place : references) write(location_of(place, true));
  info_.write_number(operands.size());
  for (const ValueLocation operand : operands) write(operand);

  const FrameState* state = action != SiteAction::WakeSleeper ? node.state : nullptr;
  info_.write_number(state != nullptr ? virtual_states_.size() : 0);
  for (const Node* virtual_state : state != nullptr ? virtual_states_ : std::span<Node*>()) {
    info_.write_number(number_of(*(*virtual_state)[0]->known.klass));
    info_.write_number((*virtual_state)[0]->value);
    info_.write_number(virtual_state->fields.size());
    for (size_t i = 0; i < virtual_state->fields.size(); ++i) {
      info_.write_number(virtual_state->fields[i].offset);
      info_.write_number(static_cast<uint64_t>(virtual_state->fields[i].type));
      write(location_of((*virtual_state)[i + 1]));
    }
  }
  for (const FrameState* frame = state; frame != nullptr; frame = frame->caller) {
    write_values(frame->values.first(frame->values.size() - frame->lock_count));
    write_values(frame->values.last(frame->lock_count));
  }

  const OptimizedSite site{0, start, scope_of(state), 0, action, node.reason};
  if (std::exchange(last_may_share_, may_share) && may_share) {
    const OptimizedSite& last = info_.sites.back();
    const auto bytes = info_.descriptions.begin();
    if (last.scope == site.scope && last.reason == site.reason &&
        std::equal(bytes + last.description, bytes + start, bytes + start, info_.descriptions.end())) {
      info_.descriptions.resize(start);
      return info_.sites.size() - 1;
    }
  }
  info_.sites.push_back(site);
  return info_.sites.size() - 1;
}

}  // namespace ijen::ir
