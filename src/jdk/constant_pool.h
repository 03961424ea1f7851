// A class's constant pool, as reflection reads it.
#pragma once

#include <initializer_list>

#include "classfile/class_file.h"
#include "thread/thread.h"

namespace ijen {

// Raises IllegalArgumentException unless the index is that of an entry with one of the tags. No tags stand for any.
Throws<PoolIndex> checked_pool_index(Thread& thread, const ClassFile& file, int32_t index,
                                     std::initializer_list<Tag> tags);

}  // namespace ijen
