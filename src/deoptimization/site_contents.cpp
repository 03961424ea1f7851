#include "deoptimization/site_contents.h"

#include "code/code.h"
#include "runtime/allocation.h"

namespace ijen {

SiteValues::SiteValues(const OptimizedInfo& info, const OptimizedSite& site, Anchor anchor)
    : reader(info.reader(site)), info_(info), anchor_(anchor) {
  reader.skip_list();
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
    : handles_(handles), values_(*frame.code().optimized_info(), *frame.optimized_site(), frame.anchor()) {
  const OptimizedInfo& info = *frame.code().optimized_info();
  SiteReader& reader = values_.reader;
  reader.skip_list();
  for (uint64_t count = reader.number(); count > 0; --count) {
    Eliminated& object =
        eliminated.emplace_back(Eliminated{info.classes[reader.number()], static_cast<int32_t>(reader.number())});
    for (uint64_t fields = reader.number(); fields > 0; --fields) {
      object.fields.push_back({FieldOffset{reader.number()}, static_cast<BasicType>(reader.number()), read_value()});
    }
  }
  for (int32_t number = frame.optimized_site()->scope; number != InlineScope::kNone;
       number = info.scopes[number].caller) {
    scopes.push_back({*info.scopes[number].method, info.scopes[number].bci, read_values(), read_values()});
  }
}

SiteContents::Held SiteContents::hold(Value value, bool is_reference) {
  return is_reference ? Held{{}, handles_.root(value.ref()), true} : Held{value};
}

SiteContents::Held SiteContents::read_value() {
  const ValueLocation location = values_.reader.location();
  if (location.kind == ValueLocation::Kind::Eliminated) return {{}, {}, true, static_cast<int>(location.index)};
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
  return !held.is_reference ? held.number
                            : Value((held.eliminated >= 0 ? eliminated[held.eliminated].made : held.object).get());
}

Throws<> SiteContents::make_objects(Thread& thread) {
  for (Eliminated& object : eliminated) {
    object.made = handles_.root<Object>(object.klass->is_array() ? TRY(new_array(thread, *object.klass, object.length))
                                                                 : TRY(new_instance(thread, *object.klass)));
  }
  for (const Eliminated& object : eliminated) {
    if (object.is_box()) finish_box(object);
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
  const uint64_t index = (number.type == BasicType::Long ? value.bits() : value.as<int32_t>()) + box.length;
  const Ref<ObjectArray> cache = value_of(box.fields[1].value).ref<ObjectArray>();
  index < static_cast<uint64_t>(cache->length()) ? box.made.set(cache->at(index))
                                                 : box.made->set_value(number.type, number.offset, value);
}

}  // namespace ijen
