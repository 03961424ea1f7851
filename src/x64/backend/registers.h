// The registers of x86-64 as places of the machine IR.
//
// An Int32 or a Reference in a register has zeros above it. Only an argument or a result that nothing could tell it of
// may lack them; see NodeFacts::needs_zeros_above().
#pragma once

#include "optimizer/backend/machine_ir.h"
#include "x64/assembler/assembler.h"

namespace ijen::x64 {

using mir::Kind;
using mir::Place;
using mir::RegisterSet;

// The general registers have their own numbers. Then come the 32 vector registers and the 8 masks.
inline constexpr Place kFirstVector = 16, kFirstMask = 48;

// The vector registers that an instruction can name without AVX-512.
inline constexpr RegisterSet kLowVectors = RegisterSet{0xffff} << kFirstVector;

// It leaves out rsp, rbp and r15, which have their jobs, and xmm0, xmm1 and k0, which any instruction may use as it
// likes.
mir::RegisterFile register_file();

// In the kind's width. A floating-point number may be in a general register, and any number in a vector register.
Reg register_at(Place place, Kind kind);
Address slot_at(Place place, Kind kind);

// Copies a value of that kind between any two registers. It writes nothing if they are the same.
void copy_register(Assembler& as, Kind kind, const Reg& to, const Reg& from);
void load_register(Assembler& as, Kind kind, const Reg& to, const Address& from);
void store_register(Assembler& as, Kind kind, const Address& to, const Reg& from);

// A vector register in the width that it has, where as_xmm() gives its lowest part.
inline Xmm as_vector(const Reg& reg) { return Xmm(reg.getKind(), reg.getIdx()); }

}  // namespace ijen::x64
