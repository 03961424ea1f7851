// The constant pool that reflection sees.
//
// Java code parses annotations lazily, from bytes that it may have had since before a redefinition, and with whatever
// pool the class then shows. So a class always shows that of its first version. The annotations of a later version get
// new indexes, which go on from the end of that pool.
#pragma once

#include <vector>

#include "object/constant_pool.h"

namespace ijen {

ConstantPool reflected_pool_of(Class& klass);

struct PoolConstant {
  const ClassFile* file;
  int32_t index;
};
// Where the constant with that index of the reflected pool is. The index may be a bad one.
PoolConstant find_reflected_constant(Class& klass, int32_t index);

// The body of an attribute that holds annotations, with indexes of the reflected pool. No safepoint.
std::vector<uint8_t> for_reflected_pool(ConstantPool pool, std::string_view attribute, Bytes body);

}  // namespace ijen
