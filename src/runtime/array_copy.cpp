#include "runtime/array_copy.h"

#include "object/class.h"
#include "thread/pieces.h"

namespace ijen {
namespace {

[[gnu::noinline]] bool copy_checking(Ref<ObjectArray> from, int32_t from_index, Ref<ObjectArray> to, int32_t to_index,
                                     int32_t count) {
  if (from->klass().is_subtype_of(to->klass())) {
    barrier::copy(to->data() + to_index, from->data() + from_index, count);
    return true;
  }
  const Class& wanted = *to->klass().component;
  for (int32_t i = 0; i < count; ++i) {
    const Ref<> element = from->at(from_index + i);
    if (element && !element->klass().is_subtype_of(wanted)) return false;
    to->store(to_index + i, element);
  }
  return true;
}

}  // namespace

bool copy_few_elements(Ref<Array> from, int32_t from_index, Ref<Array> to, int32_t to_index, int32_t count) {
  const Class& source = from->klass();
  if (source.kind == ClassKind::PrimitiveArray) {
    const int shift = size_shift(source.element_type);
    const ptrdiff_t data = Array::data_offset(size_t{1} << shift);
    std::memmove(to->address_at<void>(data + (ptrdiff_t{to_index} << shift)),
                 from->address_at<void>(data + (ptrdiff_t{from_index} << shift)), static_cast<size_t>(count) << shift);
    return true;
  }
  if (&source != &to->klass())
    return copy_checking(from.as<ObjectArray>(), from_index, to.as<ObjectArray>(), to_index, count);
  barrier::copy(to.as<ObjectArray>()->data() + to_index, from.as<ObjectArray>()->data() + from_index, count);
  return true;
}

bool copy_elements(Thread& thread, ArrayPlace from, ArrayPlace to, int32_t count) {
  const bool would_overtake = from.array.get() == to.array.get() && from.index < to.index;
  bool fits = true;
  in_pieces(thread, {.count = count, .order = would_overtake ? Order::Backward : Order::Forward},
            [&](int32_t first, int32_t length) {
              return fits = copy_few_elements(from.array, from.index + first, to.array, to.index + first, length);
            });
  return fits;
}

}  // namespace ijen
