#include "runtime/variables.h"

#include "classfile/descriptor.h"
#include "verify/frame_map.h"

namespace ijen {
namespace {

void for_each_variable_in_scope(const Method& method, Bci bci,
                                FunctionRef<void(FrameSlot local, Name descriptor)> visit) {
  constexpr size_t kRowSize = 10;
  const ClassFile& file = method.file();
  file.for_each_attribute(file.code_attributes(*method.info), "LocalVariableTable", [&](Bytes table) {
    for (size_t row = 2; row + kRowSize <= table.size(); row += kRowSize) {
      const Bci start{load_big16(&table[row])};
      const FrameSlot local{load_big16(&table[row + 8])};
      if (start <= bci && bci < start + load_big16(&table[row + 2]) && local < method.info->max_locals)
        visit(local, file.utf8(PoolIndex{load_big16(&table[row + 6])}));
    }
  });
}

bool is_among_references(Method& method, Bci bci, FrameSlot local, FunctionRef<Bci(FrameSlot)> read) {
  bool is_found = false;
  frame_map_of(method).for_each_reference(bci, 0, read, [&](FrameSlot slot) { is_found |= slot == local; });
  return is_found;
}

}  // namespace

void for_each_visible_local(const Method& method, Bci bci, FunctionRef<void(FrameSlot local, BasicType type)> visit) {
  for_each_variable_in_scope(method, bci, [&](FrameSlot local, Name descriptor) {
    if (!descriptor.empty()) visit(local, basic_type_of(descriptor.text()[0]));
  });
  FrameSlot local{0};
  if (!method.is_static()) visit(local++, BasicType::Reference);
  for (const std::string_view parameter : Parameters(method.descriptor().text())) {
    visit(local, basic_type_of(parameter[0]));
    local += slot_count(basic_type_of(parameter[0]));
  }
}

std::optional<Name> type_of_local(const Method& method, Bci bci, FrameSlot local) {
  std::optional<Name> type;
  for_each_variable_in_scope(method, bci, [&](FrameSlot variable, Name descriptor) {
    if (variable == local) type = descriptor;
  });
  return type;
}

bool holds_reference(Method& method, Bci bci, FrameSlot local) {
  return is_among_references(method, bci, local, [](FrameSlot /*slot*/) { return 0; });
}

// Optimized code has no subroutines, so there nothing is read.
bool holds_reference(const JavaFrame& frame, FrameSlot local) {
  return is_among_references(frame.method(), frame.bci(), local,
                             [&](FrameSlot slot) { return frame.local(slot).as<Bci>(); });
}

}  // namespace ijen
