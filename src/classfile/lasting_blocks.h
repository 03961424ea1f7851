// Memory for the class files of classes that are never unloaded.
//
// They are most of what a program allocates as it starts. In a thread's arena malloc would make a system call and take
// a fault for every page or two of them, and here pages come in batches.
#pragma once

#include "classfile/parser.h"

namespace ijen {

// Null once the space is used up.
void* allocate_lasting_block(size_t size);
// False if the block is not one of these. Only the latest one's memory is used again.
bool free_lasting_block(const void* block);

// The same file, moved there if there is room.
OwnedClassFile make_lasting(OwnedClassFile file);

}  // namespace ijen
