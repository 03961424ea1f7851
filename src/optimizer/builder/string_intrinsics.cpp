// Building the methods that work on a string's bytes.
//
// Most strings are short, and most that differ do so early. So a comparison or a search first looks at the bytes as
// one or two longs, and calls the method's leaf only if that does not decide it.
#include <algorithm>
#include <climits>

#include "machine/cpu.h"
#include "object/known.h"
#include "object/observer.h"
#include "optimizer/builder/append_chains.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {
namespace {

// StringUTF16 keeps its characters in a byte[].
constexpr uint32_t kTextAlias = alias::of_elements(BasicType::Byte);
constexpr int kTextOffset = Array::data_offset(BasicType::Byte);
constexpr int kBytesInWord = sizeof(uint64_t);
// A comparison that runs in a smaller share of the method's calls is not worth its nodes.
constexpr double kLeastFrequencyToCompare = 0.05;

// Whether the call follows the `new` that has made the object, with only a `dup` between them.
bool constructs_at_once(const Method& method, const uint8_t* code, Bci call, const Node& object) {
  if (object.state->method != &method) return false;
  const Instruction allocation(code, object.state->bci);
  const Instruction duplication(code, allocation.next());
  return allocation.op() == Bytecode::new_ && duplication.op() == Bytecode::dup && duplication.next() == call;
}

}  // namespace

// Where StringBuilder's plain constructor hands the first capacity to that of its superclass. See append_chains.h.
void MethodBuilder::make_room_for_appends(const Method& target, Slots& arguments) {
  constexpr int kMostRoom = 512;
  if (!is_method(target, KnownMethod::AbstractStringBuilder_new_with_capacity)) return;
  if (new_receiver_ == nullptr || !arguments[1]->is_constant()) return;
  // A debugger, or code that an agent has added, could see the builder.
  if (code_is_debuggable || holder_.has(trait::kTransformed) || target.holder->has(trait::kTransformed)) return;
  if (!constructs_at_once(caller_->method_, caller_->code_, caller_->bci_, *new_receiver_)) return;
  const Bytes code = caller_->file_.code(*caller_->method_.info);
  const std::optional<int> length = likely_length_of_append_chain(caller_->file_, code, caller_->bci_);
  if (length && *length > arguments[1]->value) arguments[1] = graph_.int_constant(std::min(*length, kMostRoom));
}

// The callers of these two have checked the bounds.
bool MethodBuilder::build_get_char(const Slots& arguments) {
  if (!check_null_in_callee(arguments[0])) return true;
  return result_is(access(Op::Load, Addressing::Element, BasicType::Char, kTextAlias, kTextOffset,
                          {arguments[0], arguments[1]}, reached()));
}

bool MethodBuilder::build_put_char(const Slots& arguments) {
  if (!check_null_in_callee(arguments[0])) return true;
  access(Op::Store, Addressing::Element, BasicType::Char, kTextAlias, kTextOffset,
         {arguments[0], arguments[1], arguments[2]});
  return true;
}

// The eight bytes from that index, which may reach into the array's header or just past its end.
Node* MethodBuilder::load_text_word(Node* bytes, Node* index) {
  Node* offset = add(Op::Convert, Type::Long, {index});
  return access(Op::Load, Addressing::Raw, BasicType::Long, alias::kUnstable, kTextOffset, {bytes, offset});
}

bool MethodBuilder::build_text_equals(Method& target, const Slots& arguments) {
  constexpr double kShareOfOtherLengths = 0.5, kShareOfOtherWords = 0.3, kShareOfShort = 0.9;
  if (path_.block->frequency < kLeastFrequencyToCompare) return false;
  Node* first = arguments[0];
  Node* second = arguments[1];
  if (!check_null_in_callee(first) || !check_null_in_callee(second)) return true;
  Node* length = load_length(first);
  Node* other_length = load_length(second);
  std::vector<Path> results;
  answer_if(Relation::Ne, length, other_length, kShareOfOtherLengths, graph_.int_constant(0), results);
  if (other_length->is_constant()) length = other_length;
  if (path_) {
    // Words that start before the first byte take in the length and the zeros after it, which both arrays share.
    Node* last = add(Op::Sub, Type::Int, {length, graph_.int_constant(kBytesInWord)});
    auto difference_at = [&](Node* index) {
      return add(Op::Xor, Type::Long, {load_text_word(first, index), load_text_word(second, index)});
    };
    Node* difference = difference_at(last);
    Node* front = add(Op::Min, Type::Int, {last, graph_.int_constant(0)});
    if (front != last) difference = add(Op::Or, Type::Long, {difference, difference_at(front)});
    answer_if(Relation::Ne, difference, graph_.constant(Type::Long, 0), kShareOfOtherWords, graph_.int_constant(0),
              results);
    answer_if(Relation::Le, length, graph_.int_constant(2 * kBytesInWord), kShareOfShort, graph_.int_constant(1),
              results);
  }
  emit_call(target, Dispatch::Direct, arguments);
  set_aside(results);
  merge(results);
  return true;
}

bool MethodBuilder::build_latin1_comparison(Method& target, const Slots& arguments) {
  constexpr double kShareOfEarlyDifferences = 0.7, kShareOfShort = 0.5;
  if (path_.block->frequency < kLeastFrequencyToCompare || !cpu().has_bit_instructions) return false;
  if (!check_null_in_callee(arguments[0]) || !check_null_in_callee(arguments[1])) return true;
  Node* lengths[] = {load_length(arguments[0]), load_length(arguments[1])};
  Node* words[] = {load_text_word(arguments[0], graph_.int_constant(0)),
                   load_text_word(arguments[1], graph_.int_constant(0))};
  Node* shorter = add(Op::Min, Type::Int, {lengths[0], lengths[1]});
  Node* same_bits = add(Op::TrailingZeros, Type::Int, {add(Op::Xor, Type::Long, {words[0], words[1]})});
  Node* same_bytes = add(Op::Ushr, Type::Int, {same_bits, graph_.int_constant(3)});
  Node* compared = add(Op::Min, Type::Int, {shorter, graph_.int_constant(kBytesInWord)});

  std::vector<Path> results;
  Path differs = split(Relation::Lt, same_bytes, compared, kShareOfEarlyDifferences);
  if (path_) {
    Node* by_length = add(Op::Sub, Type::Int, {lengths[0], lengths[1]});
    answer_if(Relation::Le, shorter, graph_.int_constant(kBytesInWord), kShareOfShort, by_length, results);
    emit_call(target, Dispatch::Direct, arguments);
    set_aside(results);
  }
  path_ = std::move(differs);
  if (path_) {
    Node* shift = add(Op::And, Type::Int, {same_bits, graph_.int_constant(-CHAR_BIT)});
    auto character_in = [&](Node* word) {
      Node* shifted = add(Op::Convert, Type::Int, {add(Op::Ushr, Type::Long, {word, shift})});
      return add(Op::And, Type::Int, {shifted, graph_.int_constant(UINT8_MAX)});
    };
    push(add(Op::Sub, Type::Int, {character_in(words[0]), character_in(words[1])}));
    set_aside(results);
  }
  merge(results);
  return true;
}

bool MethodBuilder::build_latin1_search(Method& target, const Slots& arguments) {
  constexpr double kShareOfEarlyMatches = 0.4, kShareOfShort = 0.5, kShareOfOddities = 0.01;
  constexpr int64_t kLowBits = 0x0101'0101'0101'0101, kHighBits = kLowBits << 7;
  if (path_.block->frequency < kLeastFrequencyToCompare || !cpu().has_bit_instructions) return false;
  Node* wanted = arguments[1];
  Node* start = arguments[2];
  Node* end = arguments[3];
  if (!may_speculate(DeoptReason::Intrinsic)) return false;
  if (!check_null_in_callee(arguments[0])) return true;
  guard(Relation::Ge, start, graph_.int_constant(0), DeoptReason::Intrinsic);
  guard(Relation::Le, end, load_length(arguments[0]), DeoptReason::Intrinsic);
  auto with_long = [&](Op op, Node* value, int64_t number) {
    return add(op, Type::Long, {value, graph_.constant(Type::Long, number)});
  };
  std::vector<Path> results;
  answer_if(Relation::Ge, start, end, kShareOfOddities, graph_.int_constant(-1), results);
  answer_if(Relation::Above, wanted, graph_.int_constant(UINT8_MAX), kShareOfOddities, graph_.int_constant(-1),
            results);
  if (path_) {
    Node* repeated = with_long(Op::Mul, add(Op::Convert, Type::Long, {wanted}), kLowBits);
    Node* word = add(Op::Xor, Type::Long, {load_text_word(arguments[0], start), repeated});
    // Taking 1 from each byte sets the high bit of the first that is zero, and newly sets that of none before it.
    Node* newly_set = add(Op::And, Type::Long, {with_long(Op::Sub, word, kLowBits), with_long(Op::Xor, word, -1)});
    Node* bit = add(Op::TrailingZeros, Type::Int, {with_long(Op::And, newly_set, kHighBits)});
    Node* distance = add(Op::Ushr, Type::Int, {bit, graph_.int_constant(3)});
    Node* count = add(Op::Sub, Type::Int, {end, start});
    Node* searched = add(Op::Min, Type::Int, {count, graph_.int_constant(kBytesInWord)});
    answer_if(Relation::Lt, distance, searched, kShareOfEarlyMatches, add(Op::Add, Type::Int, {start, distance}),
              results);
    answer_if(Relation::Le, count, graph_.int_constant(kBytesInWord), kShareOfShort, graph_.int_constant(-1), results);
  }
  emit_call(target, Dispatch::Direct, arguments);
  set_aside(results);
  merge(results);
  return true;
}

}  // namespace ijen::ir
