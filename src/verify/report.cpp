#include "verify/report.h"

#include <fmt/core.h>

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"

namespace ijen {
namespace {

// Format and Unreadable are both a ClassFormatError, but nothing overrules an unreadable StackMapTable.
enum class Error : uint8_t { Verify, Format, Unreadable };

struct Wording {
  Error error;
  const char* checking;
  const char* inference;
};

constexpr Wording kWordings[] = {
#define FAULT(name, error, checking, inference) {Error::error, checking, inference},
#include "verify/faults.def"
#undef FAULT
};

}  // namespace

Report::Report(const ClassFile& file, Dialect dialect)
    : file_(file), dialect_(dialect), steps_left_(kBaseSteps + kStepsPerByte * std::ssize(file.bytes())) {}

void Report::enter(const MethodInfo& method) {
  method_ = &method;
  bci_ = kNowhere;
  state_words_ = 0;
}

bool Report::refuse(Fault fault, const FaultDetails& details) {
  if (failure_) return false;
  const Wording& wording = kWordings[static_cast<int>(fault)];
  const std::string class_name = with_dots(file_.name().text());
  const std::string_view name = file_.utf8(method_->name).text();
  const std::string_view descriptor = file_.utf8(method_->descriptor).text();
  std::string message = fmt::format(fmt::runtime(dialect_ == Dialect::Checking ? wording.checking : wording.inference),
                                    fmt::arg("n", details.number), fmt::arg("next", int64_t{details.number} + 1),
                                    fmt::arg("other", details.other_number), fmt::arg("class", class_name),
                                    fmt::arg("bci", bci_), fmt::arg("op", instruction_name()));
  if (dialect_ == Dialect::Inference) {
    message = fmt::format("(class: {}, method: {} signature: {}) {}", file_.name().text(), name, descriptor, message);
  } else if (wording.error == Error::Format) {
    message += fmt::format(" in method '{}'", source_method_name(class_name, name, descriptor));
  }
  if (wording.error == Error::Verify) {
    message += fmt::format("\nException Details:\n  Location:\n    {}\n", location());
    if (!details.reason.empty()) message += fmt::format("  Reason:\n    {}\n", details.reason);
  }
  allows_failover_ = wording.error != Error::Unreadable;
  failure_ = {wording.error == Error::Verify ? VerifyFailure::Kind::Verify : VerifyFailure::Kind::ClassFormat,
              std::move(message)};
  return false;
}

bool Report::too_large(std::string_view what) {
  if (!failure_) {
    failure_ = {VerifyFailure::Kind::TooLarge, fmt::format("Verifying {} would take too much {}", location(), what)};
  }
  return false;
}

bool Report::oracle_failed() {
  if (!failure_) failure_ = {VerifyFailure::Kind::OracleFailed, {}};
  return false;
}

std::string_view Report::instruction_name() const {
  if (bci_ == kNowhere) return {};
  const uint8_t code = file_.code(*method_)[bci_];
  return code < kOpCount ? info(Op{code}).name : "<illegal>";
}

std::string Report::location() const {
  const std::string method = fmt::format("{}.{}{}", file_.name().text(), file_.utf8(method_->name).text(),
                                         file_.utf8(method_->descriptor).text());
  return bci_ == kNowhere ? method : fmt::format("{} @{}: {}", method, bci_, instruction_name());
}

}  // namespace ijen
