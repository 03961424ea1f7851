// Random classes go through the writer and the parser, which must agree on everything in them.
#include "classfile/any_type.h"
#include "classfile/class_writer.h"
#include "classfile/parser.h"
#include "support/read_everything.h"

namespace ijen {
namespace {

// A method that pushes its parameters and its constants, and calls a namesake in another class.
struct WrittenMethod {
  std::string name;
  AnySignature signature = any_signature();
  std::string text = any_of({"", "text", "Code", "\xe2\x82\xac"});
  int64_t number = *rc::gen::arbitrary<int64_t>();
};

struct WrittenClass {
  std::vector<std::string> interfaces;
  std::vector<AnyType> fields;
  std::vector<WrittenMethod> methods;
  std::vector<uint8_t> bytes;
};

std::string field_name(size_t index) { return "f" + std::to_string(index); }

void write_method(ClassWriter& writer, const WrittenMethod& method) {
  MethodWriter code(writer, acc::kStatic, method.name, method.signature.descriptor);
  code.push_string(method.text);
  code.push_long(method.number);
  int local = 0;
  for (const AnyType& parameter : method.signature.parameters) {
    code.load(basic_type_of(parameter.descriptor[0]), local);
    local += parameter.slots;
  }
  code.invoke(Op::invokestatic, "p/Other", method.name, method.signature.descriptor);
  code.return_value(basic_type_of(method.signature.result.descriptor[0]));
}

WrittenClass any_class() {
  WrittenClass made;
  ClassWriter writer("p/Made", 61);
  for (int i = any_between(0, 3); i > 0; --i)
    writer.add_interface(made.interfaces.emplace_back("p/I" + std::to_string(i)));
  for (int i = any_between(0, 20); i > 0; --i) {
    made.fields.push_back(any_type());
    writer.add_field(acc::kPrivate, field_name(made.fields.size() - 1), made.fields.back().descriptor);
  }
  for (int i = any_between(0, 8); i > 0; --i)
    write_method(writer, made.methods.emplace_back(WrittenMethod{"m" + std::to_string(i)}));
  made.bytes = writer.finish();
  return made;
}

OwnedClassFile parse_or_null(Bytes bytes) {
  auto result = parse_class_file(bytes, {});
  auto* file = std::get_if<OwnedClassFile>(&result);
  return file != nullptr ? std::move(*file) : nullptr;
}

void check_method(const ClassFile& file, const WrittenMethod& written) {
  const AnySignature& signature = written.signature;
  const int index = file.find_method(Name(written.name), Name(signature.descriptor));
  RC_ASSERT(index >= 0);
  const MethodInfo& method = file.methods()[index];
  RC_ASSERT(method.argument_slots == signature.parameter_slots);
  RC_ASSERT(method.max_locals == signature.parameter_slots);
  constexpr int kSlotsOfConstants = 3;
  RC_ASSERT(method.max_stack == kSlotsOfConstants + std::max(signature.parameter_slots, signature.result.slots));

  std::vector<Instruction> code;
  for_each_instruction(file.code(method), [&](Instruction instruction) { code.push_back(instruction); });
  RC_ASSERT(code.size() == signature.parameters.size() + 4);
  RC_ASSERT(code.back().next() == method.code_length);
  RC_ASSERT(file.text(code[0].pool_index()) == Name(written.text));
  RC_ASSERT(static_cast<int64_t>(file.number_bits(code[1].pool_index())) == written.number);
  int local = 0;
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    RC_ASSERT(code[2 + i].local() == local);
    local += signature.parameters[i].slots;
  }
  const MemberRef callee = file.member(code[code.size() - 2].pool_index());
  RC_ASSERT(file.class_name(callee.holder) == Name("p/Other"));
  RC_ASSERT(callee.name == Name(written.name));
  RC_ASSERT(callee.descriptor == Name(signature.descriptor));
}

TEST(WriterProperties, TheParserFindsWhatWasWritten) {
  EXPECT_TRUE(rc::check([] {
    const WrittenClass written = any_class();
    const OwnedClassFile file = parse_or_null(written.bytes);
    RC_ASSERT(file != nullptr);
    RC_ASSERT(file->name() == Name("p/Made"));

    std::vector<std::string> interfaces;
    for (const PoolIndex index : file->interfaces()) interfaces.emplace_back(file->class_name(index).text());
    RC_ASSERT(interfaces == written.interfaces);
    RC_ASSERT(file->fields().size() == written.fields.size());
    for (size_t i = 0; i < written.fields.size(); ++i) {
      RC_ASSERT(file->find_field(Name(field_name(i)), Name(written.fields[i].descriptor)) == static_cast<int>(i));
    }
    RC_ASSERT(file->methods().size() == written.methods.size());
    for (const WrittenMethod& method : written.methods) check_method(*file, method);
  }));
}

TEST(WriterProperties, AFileThatIsShorterOrLongerIsRefused) {
  EXPECT_TRUE(rc::check([] {
    std::vector<uint8_t> bytes = any_class().bytes;
    const int length = any_between(0, static_cast<int>(bytes.size()) - 1);
    RC_ASSERT(parse_or_null(Bytes(bytes).first(length)) == nullptr);
    bytes.push_back(0);
    RC_ASSERT(parse_or_null(bytes) == nullptr);
  }));
}

// The parser keeps the bytes and an index into them, and its readers trust that index.
TEST(WriterProperties, AChangedByteIsRefusedOrShowsInWhatIsRead) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<uint8_t> original = any_class().bytes;
    const OwnedClassFile sound = parse_or_null(original);
    for (int tries = 0; tries < 20; ++tries) {
      std::vector<uint8_t> bytes = original;
      bytes[any_between(0, static_cast<int>(bytes.size()) - 1)] ^= any_between(1, UINT8_MAX);
      const OwnedClassFile changed = parse_or_null(bytes);
      if (changed == nullptr) continue;
      read_everything(*changed);
      RC_ASSERT(std::ranges::equal(changed->bytes(), bytes));
      RC_ASSERT(changed->digest() != sound->digest());
    }
  }));
}

}  // namespace
}  // namespace ijen
