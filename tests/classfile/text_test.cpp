// Modified UTF-8, spelling and descriptors.
#include <gtest/gtest.h>

#include <random>

#include "classfile/descriptor.h"
#include "classfile/name.h"
#include "classfile/spelling.h"
#include "classfile/utf8.h"

namespace ijen {
namespace {

using namespace std::string_literals;

std::string encoded(const std::u16string& chars) {
  std::string text(utf8_length(chars), '?');
  EXPECT_EQ(encode_utf8(chars, text.data()), text.data() + text.size());
  return text;
}

std::u16string decoded(std::string_view text) {
  std::u16string chars(utf16_length(text) + 1, u'#');
  decode_utf8(text, chars.data());
  EXPECT_EQ(chars.back(), u'#');
  chars.pop_back();
  return chars;
}

TEST(Utf8, ZeroAndSurrogatesHaveTheirModifiedForms) {
  EXPECT_EQ(encoded(u"a\0\u00e9\u20ac"s), "a\xc0\x80\xc3\xa9\xe2\x82\xac");
  EXPECT_EQ(encoded(u"\U0001f30b"), "\xed\xa0\xbc\xed\xbc\x8b");
}

TEST(Utf8, Latin1RoundTrips) {
  const std::vector<uint8_t> chars = {'a', 0, 0x80, 0xff};
  std::string text(utf8_length(chars), '?');
  encode_utf8(chars, text.data());
  ASSERT_TRUE(fits_latin1(text));
  std::vector<uint8_t> back(utf16_length(text));
  decode_utf8(text, back.data());
  EXPECT_EQ(back, chars);
  EXPECT_FALSE(fits_latin1("\xc4\x80"));
}

TEST(Utf8, AnyCharactersRoundTrip) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::u16string chars(random() % 40, u'a');
    for (char16_t& c : chars) {
      if (random() % 16 == 0) c = static_cast<char16_t>(random() >> (16 + random() % 16));
    }
    const std::string text = encoded(chars);
    ASSERT_TRUE(is_legal_utf8(text));
    ASSERT_EQ(decoded(text), chars);
  }
}

TEST(Utf8, StrayBytesStandForThemselves) {
  EXPECT_EQ(decoded("\x80z\xe2\x82"), u"\u0080z\u00e2\u0082");
  EXPECT_EQ(decoded("\xc3z\xff"), u"\u00c3z\u00ff");
}

TEST(Utf8, ABadByteIsFoundAtAnyPosition) {
  for (size_t size = 1; size < 40; ++size) {
    for (size_t at = 0; at < size; ++at) {
      for (const char bad : {'\0', '\x80', '\xc3', '\xf0'}) {
        std::string text(size, 'a');
        text[at] = bad;
        ASSERT_FALSE(is_legal_utf8(text, true)) << size << " " << at;
      }
    }
  }
}

TEST(Utf8, OverlongFormsAreOnlyForOldClasses) {
  EXPECT_FALSE(is_legal_utf8("\xc1\x81"));
  EXPECT_TRUE(is_legal_utf8("\xc1\x81", true));
}

TEST(Name, EqualsByText) {
  EXPECT_EQ(Name("abc"), Name("abc"s));
  EXPECT_NE(Name("abc"), Name("abd"));
  EXPECT_EQ(Name(""), Name());
}

TEST(Spelling, Names) {
  for (const char* bad : {"", "a.b", "a;", "a[", "/a", "a/", "a//b"}) {
    EXPECT_FALSE(is_legal_class_name(bad, NameRules::Unqualified)) << bad;
  }
  EXPECT_TRUE(is_legal_class_name("p/with space", NameRules::Unqualified));
  EXPECT_FALSE(is_legal_class_name("p/with space", NameRules::JavaIdentifiers));
  EXPECT_TRUE(is_legal_field_name("<x>", NameRules::Unqualified));
  EXPECT_FALSE(is_legal_field_name("1x", NameRules::JavaIdentifiers));
  EXPECT_FALSE(is_legal_method_name("<x>", NameRules::Unqualified));
  EXPECT_TRUE(is_legal_method_name("<init>", NameRules::JavaIdentifiers));
}

TEST(Spelling, DescriptorsNeedTheirStructureUnderAnyRules) {
  using Fault = DescriptorShape::Fault;
  for (const char* bad : {"", "V", "II", "L;", "La", "[", "Q"}) {
    EXPECT_NE(scan_field_descriptor(bad, NameRules::Any).fault, Fault::None) << bad;
  }
  for (const char* bad : {"", "()", "(V)V", "(I", "I", "()II", "()[V"}) {
    EXPECT_NE(scan_method_descriptor(bad, NameRules::Any).fault, Fault::None) << bad;
  }
  const DescriptorShape shape = scan_method_descriptor("(J[DLa)b;)F", NameRules::Unqualified);
  EXPECT_EQ(shape.argument_slots, 4);
  EXPECT_EQ(shape.type, BasicType::Float);
}

TEST(Descriptor, SourceForms) {
  EXPECT_EQ(source_type_name("[[Ljava/lang/String;"), "java.lang.String[][]");
  EXPECT_EQ(source_method_name("p.T", "m", "(I[JLa)b;)V"), "void p.T.m(int, long[], a)b)");
  EXPECT_EQ(with_slashes("a.b.C"), "a/b/C");
}

}  // namespace
}  // namespace ijen
