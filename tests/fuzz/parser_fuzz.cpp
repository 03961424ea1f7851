// Any bytes parse or fail, and whatever parses can be read and analysed without having been verified.
#include "classfile/bytecodes.h"
#include "classfile/parser.h"
#include "support/read_everything.h"
#include "verify/frame_map.h"
#include "verify/null_message.h"

namespace ijen {
namespace {

void analyze_method(const ClassFile& file, const MethodInfo& method) {
  const auto map = FrameMap::analyze(file, method);
  const Bytes code = file.code(method);
  const auto check_slot = [&](int slot) { require(slot < method.max_locals + method.max_stack, "slot out of range"); };
  const auto read = [&](int slot) {
    check_slot(slot);
    return map->blocks().back().start;
  };
  // Each query replays a block, so a long method is only sampled.
  int queries_left = 64;
  for (Bci bci{0}; const int length = checked_instruction_length(code, bci); bci += length) {
    if (queries_left-- == 0) break;
    map->for_each_reference(bci, method.max_stack, read, check_slot);
    describe_null_pointer(file, method, bci);
  }
}

bool parse_and_use(Bytes bytes, bool trusted) {
  const auto result = parse_class_file(bytes, {.expected_name = "T", .trusted = trusted});
  const auto* file = std::get_if<OwnedClassFile>(&result);
  if (file == nullptr) return false;
  read_everything(**file);
  for (const MethodInfo& method : (*file)->methods()) analyze_method(**file, method);
  return true;
}

}  // namespace
}  // namespace ijen

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const bool passes_strictly = ijen::parse_and_use({data, size}, false);
  const bool passes_trusted = ijen::parse_and_use({data, size}, true);
  ijen::require(passes_trusted || !passes_strictly, "trust made a class file fail");
  return 0;
}
