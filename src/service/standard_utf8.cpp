#include "service/standard_utf8.h"

#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/strings.h"

namespace ijen::service {

Throws<std::string> to_standard_utf8(Thread& thread, Handle<> string) {
  HandleScope scope(thread);
  const Handle<> charset = scope.root(TRY(new_string(thread, "UTF-8")));
  const Bytes bytes = TRY(upcall(thread, KnownMethod::String_getBytes, {string, charset})).ref<ByteArray>()->elements();
  return std::string(bytes.begin(), bytes.end());
}

Throws<Ref<>> from_standard_utf8(Thread& thread, std::string_view text) {
  HandleScope scope(thread);
  const Handle<> charset = scope.root(TRY(new_string(thread, "UTF-8")));
  const Handle<ByteArray> bytes =
      scope.root(TRY(new_byte_array(thread, {reinterpret_cast<const uint8_t*>(text.data()), text.size()})));
  return upcall_constructor(thread, KnownMethod::String_new_decoding, {bytes, charset});
}

}  // namespace ijen::service
