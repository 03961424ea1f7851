#include "execution/foreign_signatures.h"

#include "object/known.h"

namespace ijen {
namespace {

constexpr int kTypeShift = 32;

std::optional<CPlace> place_of_storage(Ref<> storage) {
  if (!storage) return std::nullopt;
  if (known::has(KnownFieldId::VMStorage_indexOrOffset))
    return c_place_of_storage(known::VMStorage_type.get(storage), known::VMStorage_indexOrOffset.get(storage));
  return c_place_of_storage(known::VMStorage_type_17.get(storage), known::VMStorage_index.get(storage));
}

CPlaces decode_storages(Ref<LongArray> numbers) {
  CPlaces places;
  for (int i = 0; i < numbers->length(); ++i) {
    const int64_t number = numbers->data()[i];
    places.push_back(c_place_of_storage(static_cast<int32_t>(number >> kTypeShift), static_cast<int32_t>(number)));
  }
  return places;
}

}  // namespace

CPlaces places_of_storages(Ref<ObjectArray> storages) {
  CPlaces places;
  for (int i = 0; i < storages->length(); ++i) places.push_back(place_of_storage(storages->at(i)));
  return places;
}

CSignature foreign_signature(CStubKind kind, Ref<> method_type, int first_slot, const CPlaces& arguments,
                             const CPlaces& results) {
  CSignature signature{kind, class_of_mirror(known::MethodType_rtype.get(method_type)).value_type()};
  const Ref<ObjectArray> parameters = known::MethodType_ptypes.get(method_type);
  auto slot = static_cast<uint16_t>(first_slot);
  for (int i = 0; i < parameters->length(); ++i) {
    const BasicType type = class_of_mirror(parameters->at(i)).value_type();
    // The offset that goes with a reference has no place of its own.
    if (const std::optional<CPlace>& place = arguments[i]) signature.arguments.push_back({type, slot, *place});
    slot += slot_count(type);
  }
  for (const std::optional<CPlace>& place : results) {
    if (place) signature.results.push_back(*place);
  }
  return signature;
}

int64_t encode_storage(int32_t type, int32_t index) { return int64_t{type} << kTypeShift | index; }

const void* link_incubating_entry_point(Value entry_point) {
  constexpr int kSlotsOfFallbackHandle = 1;
  const Ref<> described = entry_point.ref();
  CPlaces arguments = decode_storages(known::IncubatingEntryPoint_argMoves.get(described));
  arguments.insert(arguments.begin(), CPlace{CPlace::Kind::Function});
  const CStub* stub =
      c_stub_for(foreign_signature(kind_of_downcall(known::IncubatingEntryPoint_needTransition.get(described)),
                                   known::IncubatingEntryPoint_methodType.get(described), kSlotsOfFallbackHandle,
                                   arguments, decode_storages(known::IncubatingEntryPoint_returnMoves.get(described))));
  if (stub == nullptr) return nullptr;
  known::IncubatingEntryPoint_stub.set(described, reinterpret_cast<int64_t>(stub->code));
  return stub->code;
}

}  // namespace ijen
