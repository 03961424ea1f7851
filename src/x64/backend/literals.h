// The constants that optimized code reads from memory. They come before its instructions: first the table of objects,
// which the VM fills in, and then the numbers.
#pragma once

#include <span>
#include <vector>

#include "optimizer/ir/node.h"
#include "x64/assembler/assembler.h"

namespace ijen::x64 {

class Literals;

// Its address is known once the literals have been written.
class Literal {
 public:
  Address get() const;

 private:
  friend class Literals;

  Literal(const Literals& pool, bool is_object, uint32_t offset, uint32_t size)
      : pool_(&pool), offset_(offset), size_(size), is_object_(is_object) {}

  const Literals* pool_;
  uint32_t offset_;
  uint8_t size_;
  bool is_object_;
};

class Literals {
 public:
  // By the broker's numbers: the objects that are in the table even if no instruction or site names them.
  explicit Literals(const std::vector<bool>& kept_objects);

  // Its size is a power of two up to 64, and it is aligned to that or to 32. An equal one is used again.
  Literal add(std::span<const uint8_t> bytes);
  // For an Object or a Constant.
  Literal add(const ir::Node& constant);

  // Nothing new may be added afterwards.
  void write(Assembler& as);

  // By the broker's number, the index in the table; and the reverse.
  std::span<const int> object_numbers() const { return object_numbers_; }
  std::vector<int> take_table() { return std::move(table_); }

 private:
  friend class Literal;

  Literal add_object(size_t number);

  std::vector<int> object_numbers_;
  std::vector<int> table_;
  std::vector<uint8_t> numbers_;
  size_t alignment_ = 1;
  const uint8_t* table_start_ = nullptr;
  const uint8_t* numbers_start_ = nullptr;
};

}  // namespace ijen::x64
