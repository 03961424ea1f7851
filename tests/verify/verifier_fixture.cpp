#include "verify/verifier_fixture.h"

#include <gtest/gtest.h>

#include <sstream>

#include "classfile/descriptor.h"
#include "classfile/parser.h"

namespace ijen {
namespace {

using Labels = std::map<std::string, int>;

ByteWriter from_hex(const std::string& hex) {
  ByteWriter bytes;
  for (size_t at = 0; at < hex.size(); at += 2) bytes.u1(std::stoi(hex.substr(at, 2), nullptr, 16));
  return bytes;
}

// One pass over the text. The first finds the labels, and the second uses them.
class Assembler {
 public:
  Assembler(const std::string& text, Labels& labels) : words_(text), labels_(labels) {}

  std::vector<uint8_t> run(int version) {
    const std::string signature = next();
    method_.name = signature.substr(0, signature.find('('));
    method_.descriptor = signature.substr(method_.name.size());
    if (method_.name != "m") method_.flags = acc::kPublic;
    for (std::string word = next(); !word.empty(); word = next()) read_statement(word);
    if (frame_count_ != 0)
      method_.code_attributes.push_back({"StackMapTable", ByteWriter().u2(frame_count_).append(frames_)});
    return builder_.version(version).add_field({.name = "own"}).add_method(method_).build();
  }

 private:
  std::string next() {
    std::string word;
    words_ >> word;
    return word;
  }
  int number() { return std::stoi(next()); }
  int label() { return labels_[next()]; }

  void read_statement(const std::string& word) {
    if (word.ends_with(':')) {
      labels_[word.substr(0, word.size() - 1)] = method_.code.size();
    } else if (word == ".limits") {
      method_.max_stack = number();
      method_.max_locals = number();
    } else if (word == ".catch") {
      const std::string type = next();
      method_.handlers.push_back(
          {Bci{label()}, Bci{label()}, Bci{label()}, type == "any" ? PoolIndex::None : builder_.class_ref(type)});
    } else if (word == ".frame") {
      constexpr int kFullFrame = 255;
      frames_.u1(kFullFrame).u2(method_.code.size() - last_frame_ - 1).append(read_types()).append(read_types());
      last_frame_ = method_.code.size();
      ++frame_count_;
    } else if (word == ".bytes") {
      method_.code.append(from_hex(next()));
    } else if (word == ".attribute") {
      method_.code_attributes.push_back({next(), from_hex(next())});
    } else {
      const OpInfo* row = std::find_if(std::begin(OpInfo::kTable), std::end(OpInfo::kTable),
                                       [&](const OpInfo& op) { return op.name == word; });
      ASSERT_NE(row, std::end(OpInfo::kTable)) << word;
      read_instruction(static_cast<Op>(row - OpInfo::kTable));
    }
  }

  ByteWriter read_types() {
    const std::vector<std::string> simple = {"top", "I", "F", "D", "J", "null", "this"};
    std::istringstream list(next());
    ByteWriter types;
    int count = 0;
    for (std::string type; std::getline(list, type, ',') && type != "-"; ++count) {
      const auto tag = std::find(simple.begin(), simple.end(), type) - simple.begin();
      if (tag != std::ssize(simple)) {
        types.u1(tag);
      } else if (type.starts_with("new@")) {
        types.u1(tag + 1).u2(labels_[type.substr(4)]);
      } else {
        types.u1(tag).index(builder_.class_ref(type));
      }
    }
    return ByteWriter().u2(count).append(types);
  }

  void read_instruction(Op op) {
    Code& code = method_.code;
    if (info(op).format == OperandFormat::None) {
      code.op(op);
    } else if (info(op).has(OpInfo::kBranches)) {
      code.op(op, label() - code.size());
    } else if (op >= Op::getstatic && op <= Op::invokeinterface) {
      read_member(op, next());
    } else if (op == Op::ldc || info(op).format == OperandFormat::Pool16 || op == Op::multianewarray) {
      code.op(op, builder_.class_ref(next()));
    } else {
      code.op(op, number());
    }
    if (op == Op::iinc || op == Op::multianewarray) code.u1(number());
  }

  void read_member(Op op, const std::string& word) {
    const size_t dot = word.find('.');
    const size_t end = word.find_first_of(":(");
    const std::string holder = word.substr(0, dot);
    const std::string name = word.substr(dot + 1, end - dot - 1);
    const std::string descriptor = word.substr(op <= Op::putfield ? end + 1 : end);
    if (op <= Op::putfield) {
      method_.code.op(op, builder_.field_ref(holder, name, descriptor));
    } else if (op == Op::invokeinterface) {
      method_.code.op(op, builder_.interface_method_ref(holder, name, descriptor));
      method_.code.u1(1 + Parameters(descriptor).count()).u1(0);
    } else {
      method_.code.op(op, builder_.method_ref(holder, name, descriptor));
    }
  }

  std::istringstream words_;
  Labels& labels_;
  ClassBuilder builder_{"T", "p/Base"};
  MethodSpec method_;
  ByteWriter frames_;
  int frame_count_ = 0;
  int last_frame_ = -1;
};

}  // namespace

std::vector<uint8_t> assemble_method(int version, std::string_view text) {
  std::string expanded;
  for (const char letter : text) expanded += letter == '~' ? "java/lang/" : std::string(1, letter);
  Labels labels;
  Assembler(expanded, labels).run(version);
  return Assembler(expanded, labels).run(version);
}

std::string verdict_of(const std::vector<uint8_t>& bytes, FakeClassOracle& oracle) {
  const auto parsed = parse_class_file(bytes, {});
  const auto* file = std::get_if<OwnedClassFile>(&parsed);
  if (file == nullptr) return "unparsed";
  const std::optional<VerifyFailure> failure = verify_class(**file, oracle);
  EXPECT_FALSE(oracle.was_asked_after_failing());
  if (!failure) return "ok";
  if (failure->kind == VerifyFailure::Kind::OracleFailed) return "missing class";
  if (failure->kind == VerifyFailure::Kind::TooLarge) return "too large";
  std::string line =
      failure->message.substr(0, std::min(failure->message.find('\n'), failure->message.find(" in method '")));
  if (line.starts_with("(class: ")) line.erase(0, line.find(") ") + 2);
  return failure->kind == VerifyFailure::Kind::ClassFormat ? "format: " + line : line;
}

std::string verdict_of(const std::vector<uint8_t>& bytes) {
  FakeClassOracle oracle;
  return verdict_of(bytes, oracle);
}

std::string verdict_of(int version, std::string_view text) { return verdict_of(assemble_method(version, text)); }

void expect_verdicts(std::initializer_list<Verdicts> rows) {
  for (const Verdicts& row : rows) {
    EXPECT_EQ(verdict_of(kChecked, row.method), row.checked) << row.method;
    EXPECT_EQ(verdict_of(kInferred, row.method), row.inferred) << row.method;
  }
}

}  // namespace ijen
