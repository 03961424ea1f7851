#include "service/standard_utf8.h"

#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/strings.h"

namespace ijen::service {
namespace {

constinit Upcall encode_string{"java/lang/String", "getBytes", "(Ljava/lang/String;)[B"};
constinit Upcall decode_string{"java/lang/String", "<init>", "([BLjava/lang/String;)V"};

}  // namespace

Throws<std::string> to_standard_utf8(Thread& thread, Handle<> string) {
  HandleScope scope(thread);
  const Handle<> charset = scope.root(TRY(new_string(thread, "UTF-8")));
  const Bytes bytes = TRY(encode_string(thread, {string, charset})).ref<ByteArray>()->elements();
  return std::string(bytes.begin(), bytes.end());
}

Throws<Ref<>> from_standard_utf8(Thread& thread, std::string_view text) {
  HandleScope scope(thread);
  const Handle<> charset = scope.root(TRY(new_string(thread, "UTF-8")));
  const Handle<ByteArray> bytes =
      scope.root(TRY(new_byte_array(thread, {reinterpret_cast<const uint8_t*>(text.data()), text.size()})));
  return decode_string.construct(thread, {bytes, charset});
}

}  // namespace ijen::service
