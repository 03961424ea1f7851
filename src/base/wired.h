// How a room calls one that comes after it: through an interface that it declares itself.
//
// The later room implements the interface, and vm/wiring.cpp connects the two before the first thread runs. That file
// is the list of all such calls.
#pragma once

#include <cassert>

namespace ijen {

template <class Interface>
class Wired {
 public:
  void connect(Interface& implementation) {
    assert(implementation_ == nullptr && "an interface is connected once");
    implementation_ = &implementation;
  }
  Interface* operator->() const { return implementation_; }

 private:
  Interface* implementation_ = nullptr;
};

}  // namespace ijen
