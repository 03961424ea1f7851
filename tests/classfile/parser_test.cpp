#include "classfile/parser.h"

#include <gtest/gtest.h>

#include <random>

#include "support/parsed_class.h"
#include "support/read_everything.h"

namespace ijen {
namespace {

constexpr uint16_t kNativeStatic = acc::kNative | acc::kStatic;

std::string outcome(Bytes bytes, const ParseOptions& options = {}) {
  const auto result = parse_class_file(bytes, options);
  const auto* error = std::get_if<ParseError>(&result);
  return error != nullptr ? error->message : "ok";
}

std::string outcome(const ClassBuilder& builder, const ParseOptions& options = {}) {
  return outcome(builder.build(), options);
}

Code& call_site(Code& code, PoolIndex site) { return code.u1(0xba).index(site).u2(0); }

// Has most kinds of entry and attribute.
ClassBuilder rich_class() {
  ClassBuilder builder("p/T");
  const auto text = [&](std::string_view value) { return ByteWriter().index(builder.utf8(value)); };
  const PoolIndex inner = builder.class_ref("p/T$I");
  const PoolIndex handle = builder.method_handle(RefKind::InvokeStatic, builder.method_ref("p/T", "boot", "()V"));
  const uint16_t bootstrap = builder.add_bootstrap_method(handle, {builder.method_type("()V"), builder.string("s")});
  builder.dynamic(bootstrap, "c", "D");
  Code code;
  call_site(code, builder.invoke_dynamic(bootstrap, "site", "()V")).op(Op::nop).op(Op::return_);

  builder.add_interface("p/A").add_interface("p/B");
  builder.add_field({acc::kStatic, "k", "J", {{"ConstantValue", ByteWriter().index(builder.long_constant(-2))}}});
  builder.add_method({
      .descriptor = "(J)V",
      .code = code,
      .handlers = {{Bci{0}, Bci{5}, Bci{6}, inner}},
      .code_attributes = {{"LineNumberTable", ByteWriter().u2(1).u2(5).u2(20)},
                          {"LineNumberTable", ByteWriter().u2(1).u2(0).u2(10)},
                          {"LocalVariableTable",
                           ByteWriter().u2(1).u2(0).u2(6).append(text("count")).append(text("J")).u2(0)}},
      .attributes = {{"Exceptions", ByteWriter().u2(1).index(inner)},
                     {"RuntimeVisibleAnnotations", ByteWriter()
                                                       .u2(2)
                                                       .append(text("LOther;"))
                                                       .append({0, 1, 0, 1, '[', 0, 1, 'e', 0, 1, 0, 1})
                                                       .append(text("Ljdk/internal/vm/annotation/Hidden;"))
                                                       .u2(0)}},
  });
  builder.add_attribute({"SourceFile", text("T.java")}).add_attribute({"Signature", text("<X>")});
  builder.add_attribute({"InnerClasses", ByteWriter().u2(1).index(inner).u2(0).append(text("I")).u2(acc::kStatic)});
  builder.add_attribute({"NestMembers", ByteWriter().u2(1).index(inner)});
  builder.add_attribute({"PermittedSubclasses", ByteWriter().u2(1).index(inner)});
  builder.add_attribute({"Record", ByteWriter().u2(1).append(text("k")).append(text("J")).u2(0)});
  return builder;
}

TEST(ClassFile, GivesBackWhatWasWritten) {
  const OwnedClassFile file = parsed_class(rich_class());
  EXPECT_EQ(file->name(), "p/T");
  EXPECT_EQ(file->class_name(file->interfaces()[1]), "p/B");
  EXPECT_EQ(file->number_bits(file->fields()[0].constant_value), static_cast<uint64_t>(-2));
  EXPECT_EQ(file->source_file(), Name("T.java"));
  EXPECT_EQ(file->generic_signature(file->attributes()), Name("<X>"));
  EXPECT_EQ(file->inner_class(0).flags, acc::kStatic);
  EXPECT_EQ(file->nest_members().size(), 1U);
  EXPECT_TRUE(file->permitted_subclasses());
  EXPECT_EQ(file->record_component_count(), 1);
  EXPECT_EQ(file->bootstrap_method(0).arguments.size(), 2U);

  const MethodInfo& method = file->methods()[0];
  EXPECT_EQ(method.argument_slots, 2);
  EXPECT_EQ(method.hints, hint::kHidden);
  EXPECT_EQ(file->handler(method, 0).handler, 6);
  EXPECT_EQ(file->checked_exceptions(method).size(), 1U);
  EXPECT_EQ(file->line_number(method, Bci{4}), 10);
  EXPECT_EQ(file->line_number(method, Bci{6}), 20);
  EXPECT_EQ(file->local_variable_name(method, FrameSlot{0}, Bci{5}), Name("count"));
  EXPECT_FALSE(file->local_variable_name(method, FrameSlot{0}, Bci{6}));
}

TEST(ClassFile, IsAFlatBlockThatDependsOnlyOnTheInput) {
  const OwnedClassFile file = parsed_class(rich_class());
  const auto* start = reinterpret_cast<const uint8_t*>(file.get());
  EXPECT_EQ(static_cast<const void*>(file->pool().data()), start + ClassFile::pool_offset());
  const std::vector<uint8_t> copy(start, start + file->block_size());
  EXPECT_EQ(read_everything(*reinterpret_cast<const ClassFile*>(copy.data())), read_everything(*file));
  EXPECT_EQ(std::memcmp(copy.data(), parsed_class(rich_class()).get(), copy.size()), 0);
}

TEST(ClassFile, LinkedCallsAreNumberedLast) {
  ClassBuilder builder;
  const PoolIndex exact = builder.method_ref("java/lang/invoke/MethodHandle", "invokeExact", "(JI)D");
  const PoolIndex add = builder.method_ref("java/lang/invoke/VarHandle", "getAndAddRelease", "()V");
  const PoolIndex plain = builder.method_ref("java/lang/invoke/MethodHandle", "type", "()V");
  const uint16_t bootstrap = builder.add_bootstrap_method(builder.method_handle(RefKind::InvokeStatic, plain));
  const PoolIndex site = builder.invoke_dynamic(bootstrap, "site", "()V");
  Code code = Code().op(Op::bipush, 0xba);
  for (int i = 0; i < 3; ++i) call_site(code, site);
  builder.add_method({.name = "a", .code = code}).add_method({.name = "b", .code = code});
  const OwnedClassFile file = parsed_class(builder);

  EXPECT_EQ(file->first_linked_call_slot(), 5U);  // Four classes and the plain method.
  EXPECT_FALSE(file->is_signature_polymorphic(plain));
  EXPECT_TRUE(file->is_signature_polymorphic(add));
  EXPECT_EQ(file->use(exact).number, 5);
  EXPECT_EQ(file->use(exact).argument_slots, 3);
  EXPECT_EQ(file->use(exact).type, BasicType::Double);
  uint32_t slot = 7;
  for (const MethodInfo& method : file->methods()) {
    for (const int bci : {2, 7, 12}) EXPECT_EQ(file->call_site_slot(method, Bci{bci}), slot++);
  }
  EXPECT_EQ(file->slot_count(), slot);
  EXPECT_EQ(file->appendix_number(5), 1U);  // After the method handle.
  EXPECT_EQ(file->constant_count(), 9U);
}

TEST(ClassFile, FindsMembersWhoseNamesWereChosenToCollide) {
  ClassBuilder builder;
  std::vector<std::string> names;
  for (int i = 0; names.size() < 100; ++i) {
    const std::string name = std::to_string(i);
    if (Name::hash_of(name) % 256 == 0) names.push_back(name);
  }
  for (const std::string& name : names) builder.add_field({.name = name});
  const OwnedClassFile file = parsed_class(builder);
  for (int i = 0; i < 100; ++i) EXPECT_EQ(file->find_field(Name(names[i]), Name("I")), i);
  EXPECT_EQ(file->find_field(Name(names[0]), Name("J")), -1);
  EXPECT_EQ(file->find_method(Name("m"), Name("()V")), -1);
  EXPECT_TRUE(outcome(builder.add_field({.name = names[7]})).starts_with("Duplicate field name"));
}

TEST(ClassFile, IgnoresAttributesNewerThanItsVersion) {
  ClassBuilder builder;
  builder.version(48).add_attribute({"Signature", {1}}).add_attribute({"Record", {}}).add_attribute({"Own", {7}});
  const OwnedClassFile file = parsed_class(builder);
  EXPECT_FALSE(file->generic_signature(file->attributes()));
  EXPECT_FALSE(file->record_component_count());
  EXPECT_TRUE(file->find_attribute(file->attributes(), "Own"));
}

TEST(ClassFile, IgnoresInnerClassesThatEncloseEachOther) {
  ClassBuilder builder;
  const PoolIndex a = builder.class_ref("A");
  const PoolIndex b = builder.class_ref("B");
  builder.add_attribute({"InnerClasses", ByteWriter().u2(2).index(a).index(b).u4(0).index(b).index(a).u4(0)});
  EXPECT_EQ(parsed_class(builder)->inner_class_count(), 0);
}

TEST(Parser, Versions) {
  EXPECT_EQ(outcome(ClassBuilder().version(45, 3)), "ok");
  EXPECT_EQ(outcome(ClassBuilder().version(61, 65535), {.expected_name = "T", .preview_enabled = true}), "ok");
  EXPECT_EQ(
      outcome(ClassBuilder().version(61, 65535), {.expected_name = "T"}),
      "Preview features are not enabled for T (class file version 61.65535). Try running with '--enable-preview'");
  for (const auto& [major, minor] : {std::pair{44, 0}, {56, 7}, {60, 65535}, {62, 0}}) {
    const auto result = parse_class_file(ClassBuilder().version(major, minor).build(), {});
    EXPECT_EQ(std::get<ParseError>(result).kind, ParseError::Kind::UnsupportedClassVersion) << major;
  }
}

TEST(Parser, AModuleIsNotAClass) {
  ClassBuilder builder;
  builder.entry(Tag{19}, ByteWriter().index(builder.utf8("m")));
  EXPECT_EQ(outcome(builder), "Unknown constant tag 19 in class file <Unknown>");
  const auto result = parse_class_file(builder.flags(acc::kModule).build(), {});
  EXPECT_EQ(std::get<ParseError>(result).kind, ParseError::Kind::NoClassDefFound);
}

TEST(Parser, Messages) {
  const Code done = Code().op(Op::return_);
  EXPECT_EQ(outcome(ClassBuilder("T", "")), "Invalid superclass index 0 in class file T");
  EXPECT_EQ(outcome(ClassBuilder().flags(0x431)), "Illegal class modifiers in class <Unknown>: 0x431");
  EXPECT_EQ(outcome(ClassBuilder().add_interface("I").add_interface("I")),
            "Duplicate interface name \"I\" in class file T");
  EXPECT_EQ(outcome(ClassBuilder().add_field({.descriptor = "V"})),
            "Field \"f\" in class T has illegal signature \"V\"");
  EXPECT_EQ(outcome(ClassBuilder().add_method({.name = "<init>", .code = done})),
            "Method <init> in class T has illegal modifiers: 0x9");
  EXPECT_EQ(outcome(ClassBuilder().add_method({})),
            "Absent Code attribute in method that is not native or abstract in class file T");
  EXPECT_EQ(outcome(ClassBuilder().add_method({.descriptor = "(J)V", .max_locals = 1, .code = done})),
            "Arguments can't fit into locals in class file T");
  EXPECT_EQ(outcome(ClassBuilder().add_method({.code = done, .handlers = {{Bci{0}, Bci{2}, Bci{0}, PoolIndex::None}}})),
            "Illegal exception table range in class file T");
}

TEST(Parser, TheReceiverCountsAgainstTheArgumentLimit) {
  const std::string descriptor = std::string("(").append(127, 'J').append("I)V");
  EXPECT_EQ(outcome(ClassBuilder().add_method({.flags = kNativeStatic, .descriptor = descriptor})), "ok");
  EXPECT_EQ(outcome(ClassBuilder().add_method({.flags = acc::kNative, .descriptor = descriptor})),
            "Too many arguments in method signature in class file T");
}

TEST(Parser, TrustWaivesSpellingButNotStructure) {
  const ParseOptions trusted{.expected_name = "T", .trusted = true};
  EXPECT_EQ(outcome(ClassBuilder().add_field({.name = "a.b"})), "Illegal field name \"a.b\" in class T");
  EXPECT_NE(outcome(ClassBuilder().add_field({.flags = 3})), "ok");
  EXPECT_EQ(outcome(ClassBuilder().add_field({.flags = 3, .name = "a.b"}), trusted), "ok");
  EXPECT_NE(outcome(ClassBuilder().add_field({.descriptor = "La"}), trusted), "ok");
}

TEST(Parser, RefusesEveryTruncationAndAnyExtraByte) {
  std::vector<uint8_t> bytes = rich_class().build();
  for (size_t size = 0; size < bytes.size(); ++size) {
    ASSERT_EQ(outcome(Bytes(bytes).first(size)), "Truncated class file") << size;
  }
  bytes.push_back(0);
  EXPECT_EQ(outcome(bytes), "Extra bytes at the end of class file p/T");
}

TEST(Parser, WhateverSurvivesDamageIsReadable) {
  const std::vector<uint8_t> original = rich_class().build();
  std::mt19937 random(1);
  int survivors = 0;
  for (int round = 0; round < 20000; ++round) {
    std::vector<uint8_t> bytes = original;
    for (int i = 0; i <= round % 3; ++i) bytes[random() % bytes.size()] = random() >> (24 + random() % 8);
    const auto result = parse_class_file(bytes, {.expected_name = "T", .trusted = round % 2 == 0});
    if (const auto* file = std::get_if<OwnedClassFile>(&result)) {
      read_everything(**file);
      ++survivors;
    }
  }
  EXPECT_GT(survivors, 1000);
}

}  // namespace
}  // namespace ijen
