// Checks a register allocation, without relying on anything that the allocator has worked out.
//
// It follows which values each place really holds, through every move, instruction, collection and edge. At a merge a
// place holds only what it holds on all edges. Each operand and each site must then find its value.
#pragma once

#include <string>

#include "optimizer/backend/machine_ir.h"

namespace ijen::mir {

// Gives the first fault that it finds, or nothing.
std::string check_allocation(const Function& function, const RegisterFile& file);

}  // namespace ijen::mir
