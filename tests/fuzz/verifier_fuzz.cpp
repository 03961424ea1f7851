// Feeds both verifiers any class file that the parser accepts.
#include "verify/verifier.h"

#include "base/fatal.h"
#include "classfile/parser.h"
#include "support/fake_class_oracle.h"
#include "verify/frame_map.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ijen;
  const auto parsed = parse_class_file({data, size}, {});
  const auto* file = std::get_if<OwnedClassFile>(&parsed);
  if (file == nullptr) return 0;
  for (const auto verify : {verify_class, verify_class_by_inference}) {
    FakeClassOracle oracle;
    const std::optional<VerifyFailure> failure = verify(**file, oracle, {});
    require(!oracle.was_asked_after_failing(), "the oracle is left alone once it has failed");
    require(!failure || failure->kind == VerifyFailure::Kind::OracleFailed || !failure->message.empty(),
            "a refusal says why");
    if (!failure) FrameMap::find_too_costly(**file);
  }
  return 0;
}
