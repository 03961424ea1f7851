// JNI: strings. C always gets a copy, since most strings are not held as UTF-16.
#include "runtime/strings.h"

#include <algorithm>
#include <cstdlib>

#include "classfile/utf8.h"
#include "jni/table.h"
#include "runtime/exceptions.h"

namespace ijen::jni {
namespace {

template <class Use>
auto with_characters(Ref<> string, Use use) {
  const StringText text(string);
  return text.is_latin1() ? use(text.latin1()) : use(text.utf16());
}

Throws<Ref<>> from_utf16(Thread& thread, const jchar* characters, jsize length) {
  if (length < 0) return raise(thread, JavaError::NegativeArraySize, "{}", length);
  return new_string(thread, std::span(reinterpret_cast<const char16_t*>(characters), length));
}

Throws<Ref<>> from_utf8(Thread& thread, const char* text) {
  return text != nullptr ? new_string(thread, text) : Ref<>();
}

size_t string_length(Thread& /*thread*/, Handle<> string) { return StringText(string).length(); }

size_t utf8_length_of(Thread& /*thread*/, Handle<> string) {
  return with_characters(string, [](auto characters) { return utf8_length(characters); });
}

int64_t long_utf8_length_of(Thread& thread, Handle<> string) {
  return static_cast<int64_t>(utf8_length_of(thread, string));
}

// A longer text gives the most that leaves room for a terminator.
int32_t short_utf8_length_of(Thread& thread, Handle<> string) {
  return static_cast<int32_t>(std::min<size_t>(utf8_length_of(thread, string), INT32_MAX - 1));
}

Throws<> check_region(Thread& thread, Handle<> string, jsize start, jsize length) {
  if (start >= 0 && length >= 0 && static_cast<size_t>(start) + length <= StringText(string).length()) return {};
  return raise(thread, JavaError::StringIndexOutOfBounds);
}

Throws<> copy_utf16(Thread& thread, Handle<> string, jsize start, jsize length, jchar* out) {
  TRY(check_region(thread, string, start, length));
  with_characters(string, [&](auto characters) { std::copy_n(characters.begin() + start, length, out); });
  return {};
}

Throws<> copy_utf8(Thread& thread, Handle<> string, jsize start, jsize length, char* out) {
  TRY(check_region(thread, string, start, length));
  if (out != nullptr)
    *with_characters(string, [&](auto characters) { return encode_utf8(characters.subspan(start, length), out); }) =
        '\0';
  return {};
}

// Its constructor has not run.
bool is_blank(Ref<> string) { return !known::String_value.get(string); }

const jchar* get_utf16(Thread& thread, Handle<> string, jboolean* is_copy) {
  if (is_blank(string)) return nullptr;
  const auto length = static_cast<jsize>(string_length(thread, string));
  auto* copy = static_cast<jchar*>(std::malloc((size_t{1} + length) * sizeof(jchar)));
  if (copy == nullptr) return nullptr;
  (void)copy_utf16(thread, string, 0, length, copy);
  copy[length] = 0;
  say_copied(is_copy, true);
  return copy;
}

const char* get_utf8(Thread& thread, Handle<> string, jboolean* is_copy) {
  if (is_blank(string)) return nullptr;
  auto* copy = static_cast<char*>(std::malloc(utf8_length_of(thread, string) + 1));
  (void)copy_utf8(thread, string, 0, static_cast<jsize>(string_length(thread, string)), copy);
  say_copied(is_copy, true);
  return copy;
}

template <class Character>
void release(JNIEnv* /*env*/, jstring /*string*/, const Character* copy) {
  std::free(const_cast<Character*>(copy));
}

}  // namespace

void bind_strings(Table& table) {
  bind<from_utf16>(table.NewString);
  bind<from_utf8>(table.NewStringUTF);
  bind<string_length>(table.GetStringLength);
  bind<short_utf8_length_of>(table.GetStringUTFLength);
  bind<long_utf8_length_of>(table.GetStringUTFLengthAsLong);
  bind<copy_utf16>(table.GetStringRegion);
  bind<copy_utf8>(table.GetStringUTFRegion);
  bind<get_utf16>(table.GetStringChars);
  bind<get_utf16>(table.GetStringCritical);
  bind<get_utf8>(table.GetStringUTFChars);
  table.ReleaseStringChars = release;
  table.ReleaseStringCritical = release;
  table.ReleaseStringUTFChars = release;
}

}  // namespace ijen::jni
