#include "deoptimization/interpreter_frame.h"

#include "code/frame_layout.h"

namespace ijen {

void make_interpreter_frame(uint8_t* base, Method& method, Bci bci, int operand_depth) {
  store_unaligned(base + frame::kMethod, Meta(&method));
  store_unaligned(base + frame::kContext, method.version().slots);
  store_unaligned(base + frame::kBytecode, method.code().data() + bci);
  store_unaligned(base + frame::kClassFile, &method.file());
  store_unaligned(base + frame::kFreeSlot, frame::slot_offset(frame::operand_slot(*method.info, operand_depth)));
}

}  // namespace ijen
