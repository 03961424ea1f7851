// Giving fields their offsets.
#pragma once

#include <cstdint>
#include <span>

#include "classfile/basic_type.h"
#include "object/object.h"

namespace ijen {

struct FieldPlace {
  BasicType type;
  FieldOffset* offset;  // Receives the answer.
};

// Each packs the fields from `start` on, aligned, with the references adjacent and in the order given. They return
// where the last field ends.
uint32_t pack_fields(std::span<const FieldPlace> fields, uint32_t start);
// `start` is a multiple of 4, and the references begin right there.
uint32_t pack_references_first(std::span<const FieldPlace> fields, uint32_t start);

}  // namespace ijen
