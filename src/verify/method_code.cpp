#include "verify/method_code.h"

#include <tuple>

namespace ijen {

bool MethodCode::find_instructions(const MethodInfo& method) {
  Report& report = verification_.report;
  report.enter(method);
  const Bytes code = verification_.file.code(method);
  method_ = &method;
  code_ = code.data();
  marks_.assign(code.size(), kInside);
  for (Bci bci{0}; bci < length();) {
    const int fixed_size = code[bci] < kOpCount ? info(Op{code[bci]}).length : 0;
    const int size = fixed_size != 0 ? fixed_size : checked_instruction_length(code, bci);
    if (size == 0 || size > length() - bci) {
      report.move_to(bci);
      return report.refuse(size == 0 ? Fault::UnknownInstruction : Fault::CutInstruction, {bci});
    }
    marks_[bci] = kNoLabel;
    bci += size;
  }
  return true;
}

bool MethodCode::read_handlers() {
  Report& report = verification_.report;
  handlers_.clear();
  cover_end_ = kFirstBci;
  const int count = verification_.file.handler_count(*method_);
  if (verification_.infers() && count != 0 && method_->max_stack == 0) return report.refuse(Fault::StackOverflow);
  for (int i = 0; i < count; ++i) {
    const ExceptionHandler row = verification_.file.handler(*method_, i);
    if (!is_instruction(row.start)) return report.refuse(Fault::HandlerStart, {row.start});
    if (!is_instruction_or_end(row.end)) return report.refuse(Fault::HandlerEnd, {row.end});
    if (!is_instruction(row.handler) || (verification_.infers() && row.handler == 0)) {
      return report.refuse(Fault::HandlerTarget, {row.handler});
    }
    SlotType exception = known_type::kThrowable;
    if (row.catch_type != PoolIndex::None) exception = verification_.types.of_class_entry(row.catch_type);
    if (!verification_.subtyping.is_assignable(exception, known_type::kThrowable)) {
      const std::string reason = "The handler catches " + verification_.types.describe(exception);
      return report.refuse(Fault::CatchType, {.number = row.handler, .reason = reason});
    }
    handlers_.push_back({row.start, row.end, row.handler, exception});
  }
  if (count != 0) ranges_.read(verification_.file, *method_);
  return true;
}

void MethodCode::find_cover(Bci bci) {
  covering_.clear();
  std::tie(cover_start_, cover_end_) = ranges_.stretch_around(bci);
  const std::span<const int> rows = ranges_.covering(bci);
  if (!verification_.report.spend(HandlerRanges::kStepsPerRow * (1 + rows.size()))) return;
  for (const int row : rows) covering_.push_back(handlers_[row]);
}

}  // namespace ijen
