// The references that the program has overwritten, or read from weak places, since G1's marking began.
//
// Each thread logs them in a buffer of its own, and hands in full ones. Only those within the mark limits count, and
// these do not move while marking goes on, so a young collection need not look at the logs.
#pragma once

#include <span>

#include "heap/trace/marker.h"

namespace ijen::heap::satb {

// These three are for a safepoint.
void begin(const Reservation& memory, std::span<Thread* const> threads);
// Hands in every thread's log.
void end(std::span<Thread* const> threads);
void abandon(std::span<Thread* const> threads);

// Before a thread leaves the list.
void hand_in(Thread& thread);
// Gives the marker what has been handed in. False if there was nothing.
bool feed(Marker& marker);

}  // namespace ijen::heap::satb
