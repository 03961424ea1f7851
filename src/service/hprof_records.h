// The framing of an HPROF file: big-endian numbers in records, and the heap's items in segments.
#pragma once

#include <cstring>
#include <memory>
#include <string_view>

#include "object/object.h"
#include "service/dump_file.h"

namespace ijen::service {

enum class HprofRecord : uint8_t { Text = 1, LoadClass = 2, Frame = 4, Trace = 5, HeapSegment = 0x1c, HeapEnd = 0x2c };

enum class HprofItem : uint8_t {
  GlobalRoot = 1,
  LocalRoot = 2,
  FrameRoot = 3,
  ClassRoot = 5,
  MonitorRoot = 7,
  ThreadRoot = 8,
  Class = 0x20,
  Instance = 0x21,
  ObjectArray = 0x22,
  PrimitiveArray = 0x23,
  OtherRoot = 0xff,
};

class HprofRecords {
 public:
  static constexpr size_t kIdSize = 8;
  static constexpr size_t kLargestItem = UINT32_MAX - 1;

  explicit HprofRecords(DumpFile& file) : file_(file) {}

  // Exactly `size` bytes follow each.
  void begin(HprofRecord tag, size_t size) {
    end_segment();
    u1(static_cast<uint8_t>(tag));
    u4(0);  // Microseconds since the file's time.
    u4(size);
  }
  void begin(HprofItem tag, size_t size) {
    // An item cannot span segments, and a segment's length is filled in while it is still in the buffer. So an item
    // that the buffer cannot hold has a segment to itself.
    if (segment_start_ == 0 || size + 1 > room()) {
      flush();
      begin(HprofRecord::HeapSegment, size + 1);
      if (size + 1 <= room()) segment_start_ = used_;
    }
    u1(static_cast<uint8_t>(tag));
  }

  void u1(uint8_t number) { put(number); }
  void u2(uint16_t number) { put(__builtin_bswap16(number)); }
  void u4(uint32_t number) { put(__builtin_bswap32(number)); }
  void u8(uint64_t number) { put(__builtin_bswap64(number)); }
  void id(Ref<> object) { u8(reinterpret_cast<uintptr_t>(object.get())); }
  void bytes(std::string_view text) {
    if (text.size() > room()) {
      flush();
      return file_.write(text);
    }
    std::memcpy(&buffer_[used_], text.data(), text.size());
    used_ += text.size();
  }

  // HPROF numbers the primitive types as BasicType does.
  void type(BasicType type) { u1(type == BasicType::Reference ? 2 : static_cast<uint8_t>(type)); }
  static size_t size_of(BasicType type) { return type == BasicType::Reference ? kIdSize : size_in_bytes(type); }
  // With no barrier, so that a dump keeps nothing alive.
  void value(BasicType type, const void* place) {
    if (type == BasicType::Reference) return id(load_unaligned<StoredRef>(place));
    switch (size_in_bytes(type)) {
      case 1: return u1(load_unaligned<uint8_t>(place));
      case 2: return u2(load_unaligned<uint16_t>(place));
      case 4: return u4(load_unaligned<uint32_t>(place));
      default: return u8(load_unaligned<uint64_t>(place));
    }
  }

  void flush() {
    end_segment();
    file_.write({buffer_.get(), std::exchange(used_, 0)});
  }

 private:
  static constexpr size_t kBufferSize = MiB;

  size_t room() const { return kBufferSize - used_; }
  template <class T>
  void put(T bits) {
    if (sizeof bits > room()) [[unlikely]]
      flush();
    store_unaligned(&buffer_[used_], bits);
    used_ += sizeof bits;
  }
  void end_segment() {
    if (segment_start_ == 0) return;
    store_unaligned(&buffer_[segment_start_ - sizeof(uint32_t)], __builtin_bswap32(used_ - segment_start_));
    segment_start_ = 0;
  }

  DumpFile& file_;
  std::unique_ptr<char[]> buffer_ = std::make_unique<char[]>(kBufferSize);
  size_t used_ = 0;
  size_t segment_start_ = 0;  // Of the items of a segment that can take more; otherwise 0.
};

}  // namespace ijen::service
