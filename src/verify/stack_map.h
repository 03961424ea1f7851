// Reading a StackMapTable attribute (JVMS 4.7.4).
#pragma once

#include <vector>

#include "verify/method_code.h"
#include "verify/type_frame.h"

namespace ijen {

class StackMap {
 public:
  StackMap(Verification& verification, MethodCode& code) : verification_(verification), code_(code) {}

  // Labels each instruction that has a frame with the frame's number. A method without the attribute gives no bytes.
  bool read(Bytes attribute, const FrameView& entry);

  FrameView frame(int label) const {
    const Frame& frame = frames_[label];
    return {{locals_.data() + frame.first_local, frame.local_count},
            {stacks_.data() + frame.first_on_stack, frame.depth},
            frame.this_uninitialized};
  }

 private:
  // Frames share their locals with those before them where they can.
  struct Frame {
    uint32_t first_local;
    uint32_t local_count;
    uint32_t first_on_stack;
    uint32_t depth;
    bool this_uninitialized;
  };

  bool read_frame(int& offset_delta);
  bool chop_locals(int count);
  bool append_locals(int count);
  bool read_stack(int count);
  bool read_type(std::vector<SlotType>& slots);
  bool read_u1(int& value);
  bool read_u2(int& value);

  Verification& verification_;
  MethodCode& code_;
  Bytes unread_;
  Frame current_{};
  std::vector<Frame> frames_;
  std::vector<SlotType> locals_;
  std::vector<SlotType> stacks_;
};

}  // namespace ijen
