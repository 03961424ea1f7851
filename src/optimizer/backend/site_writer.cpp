#include "optimizer/backend/site_writer.h"

#include <algorithm>

#include "base/fatal.h"

namespace ijen::mir {
namespace {

ValueLocation location_of_place(Place place, bool is_reference) {
  if (is_register(place)) return location_of_register(place, is_reference);
  return {ValueLocation::Kind::Slot, is_reference, static_cast<uint32_t>(words_below_base(place))};
}

}  // namespace

uint32_t SiteWriter::number_of(Class& klass) {
  const size_t number = std::find(info_.classes.begin(), info_.classes.end(), &klass) - info_.classes.begin();
  if (number == info_.classes.size()) info_.classes.emplace_back(&klass);
  return number;
}

ValueLocation SiteWriter::location_of(const Site& site, const ir::Node* node) {
  using Where = ValueLocation::Kind;
  require(node == nullptr || !node->is_class, "a frame holds the address of a class");
  if (node == nullptr || node->is_constant(0)) return {};
  if (node->is(ir::Op::Object)) return {Where::Object, true, static_cast<uint32_t>(object_numbers_[node->value])};
  if (node->is(ir::Op::VirtualObject)) {
    const std::span<ir::Node*> states = site.node->virtual_states;
    const auto found = std::ranges::find(states, node, [](const ir::Node* state) { return state->input(0); });
    return {Where::Eliminated, true, static_cast<uint32_t>(found - states.begin())};
  }
  if (!node->is_constant())
    return location_of_place(function_.place_at(site, function_.value_of_node[node->id]), node->type == ir::Type::Ref);
  if (!is_wide(node->type) || node->value == static_cast<uint32_t>(node->value))
    return {Where::Small, false, static_cast<uint32_t>(node->value)};
  const auto [found, is_new] = numbers_.try_emplace(node->value, info_.numbers.size());
  if (is_new) info_.numbers.push_back(node->value);
  return {Where::Number, false, found->second};
}

int32_t SiteWriter::scope_of(const ir::FrameState* state) {
  if (state == nullptr) return InlineScope::kNone;
  if (const auto found = scopes_.find(state); found != scopes_.end()) return found->second;
  const auto held = std::ranges::count_if(state->values.last(state->lock_count), [](const ir::Node* lock) {
    return lock == nullptr || !lock->is(ir::Op::VirtualObject);
  });
  const int32_t caller = scope_of(state->caller);
  const auto number = static_cast<int32_t>(info_.scopes.size());
  info_.scopes.push_back({state->method, caller, state->bci, static_cast<uint16_t>(held)});
  scopes_[state] = number;
  return number;
}

void SiteWriter::write_values(const Site& site, std::span<ir::Node* const> nodes) {
  info_.write_number(nodes.size());
  for (const ir::Node* node : nodes) write(location_of(site, node));
}

void SiteWriter::write_virtual_object(const Site& site, const ir::Node& virtual_state) {
  const ir::Node& object = *virtual_state[0];
  info_.write_number(number_of(*object.known.klass));
  info_.write_number(object.value);
  info_.write_number(virtual_state.fields.size());
  for (size_t i = 0; i < virtual_state.fields.size(); ++i) {
    info_.write_number(virtual_state.fields[i].offset);
    info_.write_number(static_cast<uint64_t>(virtual_state.fields[i].type));
    write(location_of(site, virtual_state[i + 1]));
  }
}

size_t SiteWriter::add(const Site& site, SiteAction action, std::span<const ValueLocation> operands) {
  const auto start = static_cast<uint32_t>(info_.descriptions.size());
  info_.write_number(site.references.size());
  for (const Holding& reference : site.references) write(location_of_place(reference.place, true));
  info_.write_number(operands.size());
  for (const ValueLocation operand : operands) write(operand);

  const ir::FrameState* state = site.node != nullptr ? site.node->state : nullptr;
  const std::span<ir::Node*> virtual_states = state != nullptr ? site.node->virtual_states : std::span<ir::Node*>();
  info_.write_number(virtual_states.size());
  for (const ir::Node* virtual_state : virtual_states) write_virtual_object(site, *virtual_state);
  for (const ir::FrameState* frame = state; frame != nullptr; frame = frame->caller) {
    write_values(site, frame->values.first(frame->values.size() - frame->lock_count));
    write_values(site, frame->values.last(frame->lock_count));
  }

  const DeoptReason reason = site.node != nullptr ? site.node->reason : DeoptReason::Expected;
  info_.sites.push_back(OptimizedSite{0, start, scope_of(state), 0, action, reason});
  return info_.sites.size() - 1;
}

bool SiteWriter::drop_last_if_like(size_t number) {
  const OptimizedSite& last = info_.sites.back();
  const OptimizedSite& other = info_.sites[number];
  if (last.scope != other.scope || last.action != other.action || last.reason != other.reason) return false;
  const auto bytes = info_.descriptions.begin();
  const bool is_same = std::equal(bytes + other.description, bytes + info_.sites[number + 1].description,
                                  bytes + last.description, info_.descriptions.end());
  if (!is_same) return false;
  info_.descriptions.resize(last.description);
  info_.sites.pop_back();
  return true;
}

}  // namespace ijen::mir
