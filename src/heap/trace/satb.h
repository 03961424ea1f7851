// The SATB queues: how a marking of G1 or of the concurrent collector learns what the program does meanwhile.
//
// That marking finds all that was reachable when it began: a *snapshot at the beginning* (SATB). The program could hide
// such an object, by copying a reference to it into a place that is marked already and overwriting the original. So the
// barrier puts each reference that is overwritten, or read from a weak place, in a queue of the thread's own, and the
// thread hands in each queue that is full. Only objects below the mark limits count. Those do not move while marking
// goes on, so a young collection need not look at the queues.
#pragma once

#include <span>

#include "heap/trace/marker.h"

namespace ijen::heap::satb {

// These three are for a safepoint.
void begin(const Reservation& memory, std::span<Thread* const> threads);
// Hands in every thread's queue.
void end(std::span<Thread* const> threads);
void abandon(std::span<Thread* const> threads);

// Before a thread leaves the list, or in a handshake.
void hand_in(Thread& thread);
// Gives the marker what has been handed in. False if there was nothing.
bool feed(Marker& marker);

}  // namespace ijen::heap::satb
