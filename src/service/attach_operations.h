// What a tool can ask over the attach socket: HotSpot's operations, one of which runs any diagnostic command.
#pragma once

#include <array>
#include <string>

#include "thread/thread.h"

namespace ijen::service {

struct AttachRequest {
  std::string operation;
  std::array<std::string, 3> arguments;  // Those that the operation does not use are empty.
};

struct AttachReply {
  static constexpr int kDone = 0, kFailed = -1, kBadVersion = 101;

  int status = kDone;
  std::string text;
};

// An exception becomes a failure, and none is left pending.
AttachReply perform(Thread& thread, const AttachRequest& request);

}  // namespace ijen::service
