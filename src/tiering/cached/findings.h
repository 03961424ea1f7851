// The findings of a compilation (optimizer/broker/inquiry.h) in an entry of the run cache: writing them, and asking
// their questions again in another run.
#pragma once

#include <optional>
#include <string>

#include "base/records.h"
#include "optimizer/broker/broker.h"

namespace ijen {

struct CodeLoading {
  enum class Outcome : uint8_t {
    Installed,
    TooEarly,    // The program has not got as far as the code needs.
    OtherValue,  // A constant that it has folded is different in this run.
    OtherClass,  // So is a class, or how it is related to others.
    Failed,      // There is no room, or another thread has been quicker.
  };

  Outcome outcome;
  std::string reason = {};               // With -Xlog:cache.
  std::optional<FieldMark> number = {};  // The field, if the other value is a number in one.
};

// Writes either the findings that are numbers, or all the others.
void write_findings(RecordWriter& out, const Inquiry& inquiry, bool of_numbers);
// Asks the questions that write_findings() has written. Gives nothing if each has the answer that it had.
std::optional<CodeLoading> find_difference(Thread& thread, Inquiry& inquiry, RecordReader& in);
// In words for -Xlog:cache.
std::string describe_question(const Inquiry& inquiry, Question question);

}  // namespace ijen
