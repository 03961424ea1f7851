// How stubs and the interpreter reach libjvm.so and each other: through words in metaspace. Those addresses change with
// each run, and so the boot image need only correct those words, and can map its code as it is.
#pragma once

#include "x64/assembler/assembler.h"

namespace ijen::x64 {

// For the holder of the Lease.
Address word_holding(const void* address);

template <class T>
void load_vm_address(Assembler& as, const Reg64& to, T* address) {
  as.mov(to, word_holding(reinterpret_cast<const void*>(address)));
}

template <class Function>
void call_vm_function(Assembler& as, Function* function) {
  as.call(word_holding(reinterpret_cast<const void*>(function)));
}

}  // namespace ijen::x64
