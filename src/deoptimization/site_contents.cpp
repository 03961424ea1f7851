#include "deoptimization/site_contents.h"

#include "code/code.h"
#include "runtime/allocation.h"

namespace ijen {

SiteValues::SiteValues(const OptimizedInfo& info, const OptimizedSite& site, Anchor anchor)
    : reader(info.reader(site)), info_(info), anchor_(anchor) {
  reader.skip_list();  // The locations of references, which are for the collector.
}

Value SiteValues::value_at(ValueLocation location) const {
  switch (location.kind) {
    case ValueLocation::Kind::Zero: return {};
    case ValueLocation::Kind::Small: return location.index;
    case ValueLocation::Kind::Number: return info_.numbers[location.index];
    case ValueLocation::Kind::Object: return info_.objects[location.index];
    default: return *address_of(location);
  }
}

SiteContents::SiteContents(HandleScope& handles, const JavaFrame& frame)
    : handles_(handles),
      in_stack_(frame),
      frame_(frame),
      values_(*frame.code().optimized_info(), *frame.optimized_site(), frame_->anchor()) {
  const OptimizedInfo& info = *frame.code().optimized_info();
  SiteReader& reader = values_.reader;
  reader.skip_list();  // The operands of the site's action.
  for (uint64_t left = reader.number(); left > 0; --left) eliminated.push_back(read_eliminated(info));
  int32_t number = frame.optimized_site()->scope;
  while (number != InlineScope::kNone) {
    const InlineScope& scope = info.scopes[number];
    std::vector<Held> slots = read_values();
    std::vector<Held> locks = read_values();
    scopes.push_back({*scope.method, scope.bci, std::move(slots), std::move(locks)});
    number = scope.caller;
  }
}

SiteContents::Eliminated SiteContents::read_eliminated(const OptimizedInfo& info) {
  SiteReader& reader = values_.reader;
  Class* klass = info.classes[reader.number()];
  const auto length = static_cast<int32_t>(reader.number());
  Eliminated object{klass, length};
  for (uint64_t left = reader.number(); left > 0; --left) {
    const FieldOffset offset{reader.number()};
    const auto type = static_cast<BasicType>(reader.number());
    if (offset == kVectorOffset || offset == kMaskOffset) {
      object.lanes = read_lanes(type, length, offset == kMaskOffset);
      continue;
    }
    const Held value = read_value();
    if (offset == TracedFrame::kOffset) {
      const TracedFrame frame = TracedFrame::decode(value.number.as<int32_t>());
      object.trace.push_back(RecordedFrame::of(*info.parsed[frame.method_number], frame.bci));
    } else {
      object.fields.push_back({offset, type, value});
    }
  }
  return object;
}

// A mask's lanes become booleans.
SiteContents::Lanes SiteContents::read_lanes(BasicType type, int32_t count, bool is_mask) {
  const auto* first = reinterpret_cast<const uint8_t*>(values_.address_of(values_.reader.location()));
  const size_t size = size_in_bytes(type);
  if (!is_mask) return {type, {first, first + count * size}};
  Lanes lanes{BasicType::Boolean};
  for (int32_t i = 0; i < count; ++i) lanes.bytes.push_back(first[i * size] & 1);
  return lanes;
}

SiteContents::Held SiteContents::hold(Value value, bool is_reference) {
  return is_reference ? Held{.object = handles_.root(value.ref()), .is_reference = true} : Held{.number = value};
}

SiteContents::Held SiteContents::read_value() {
  const ValueLocation location = values_.reader.location();
  if (location.kind == ValueLocation::Kind::Eliminated)
    return {.is_reference = true, .eliminated = static_cast<int>(location.index)};
  return hold(values_.value_at(location), location.is_reference);
}

std::vector<SiteContents::Held> SiteContents::read_values() {
  std::vector<Held> values(values_.reader.number());
  for (Held& value : values) value = read_value();
  return values;
}

SiteContents::Held SiteContents::read_result() {
  const BasicType type = scopes[0].method.file().use(scopes[0].instruction().pool_index()).type;
  return hold(values_.value_at({ValueLocation::Kind::General, false, 0}), type == BasicType::Reference);
}

Value SiteContents::value_of(const Held& held) const {
  if (held.is_eliminated()) return eliminated[held.eliminated].made.get();
  return held.is_reference ? Value(held.object.get()) : held.number;
}

// They may refer to each other, so all are made before any is filled. Boxes come next, since one may be exchanged for
// the cached box of its number.
Throws<> SiteContents::make_objects(Thread& thread) {
  for (Eliminated& object : eliminated) {
    object.made = handles_.root<Object>(object.klass->is_array() ? TRY(new_array(thread, *object.klass, object.length))
                                                                 : TRY(new_instance(thread, *object.klass)));
  }
  for (const Eliminated& object : eliminated) {
    if (object.is_box()) finish_box(object);
    if (object.lanes.type != BasicType::Void) TRY(finish_vector(thread, object));
    if (!object.trace.empty()) fill_in_deferred_trace(thread, object.made, object.trace, in_stack_.caller_of_code());
  }
  for (const Eliminated& object : eliminated) {
    if (object.is_box()) continue;
    for (const EliminatedField& field : object.fields)
      object.made->set_value(field.type, field.offset, value_of(field.value));
  }
  return {};
}

void SiteContents::finish_box(const Eliminated& box) const {
  const EliminatedField& number = box.fields[0];
  const Value value = value_of(number.value);
  const uint64_t index_of_zero = box.length;
  const uint64_t index = index_of_zero + (number.type == BasicType::Long ? value.bits() : value.as<int32_t>());
  const Ref<ObjectArray> cache = value_of(box.fields[1].value).ref<ObjectArray>();
  if (index < static_cast<uint64_t>(cache->length())) {
    box.made.set(cache->at(index));
  } else {
    box.made->set_value(number.type, number.offset, value);
  }
}

Throws<> SiteContents::finish_vector(Thread& thread, const Eliminated& vector) {
  const Ref<Array> payload = TRY(new_primitive_array(thread, vector.lanes.type, vector.length));
  std::ranges::copy(vector.lanes.bytes, payload->address_at<uint8_t>(Array::data_offset(vector.lanes.type)));
  vector.made->set_value(BasicType::Reference, FieldOffset{Object::kFirstFieldOffset}, payload);
  return {};
}

}  // namespace ijen
