// Where machine code is written, before it is copied to the code cache.
//
// The processor's folder derives its assembler from this class. Portable code hands a buffer to whatever writes into
// it, which is a MacroAssembler or the optimizer's back end, and then installs the result.
#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "code/code.h"
#include "code/relocation.h"

namespace ijen {

class CodeBuffer {
 public:
  // Each of the optimizer's threads has a buffer of its own. All others share a few, each from a Lease's construction
  // to its end.
  class Lease {
   public:
    // Stubs are written in the first, and so one at a time. For the baseline compiler any that is free will do.
    enum class Which : uint8_t { First, Any };

    explicit Lease(Which which = Which::First);
    ~Lease();
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    CodeBuffer& operator*() const { return *buffer_; }
    CodeBuffer* operator->() const { return buffer_; }

   private:
    size_t number_;
    CodeBuffer* buffer_;
  };

  // Copies what has been written to the code cache, and starts afresh. Null if the cache is full.
  Code* install(CodeParts parts);
  const uint8_t* install_stub(std::string_view name, CodeKind kind = CodeKind::Stub);
  // Of what has been written since the last start.
  std::vector<Relocation> take_relocations() { return std::move(relocations_); }

  // The processor's folder defines the rest.
  struct Destroy {
    void operator()(CodeBuffer* buffer) const;
  };
  using Owner = std::unique_ptr<CodeBuffer, Destroy>;
  static Owner create();
  Bytes instructions() const;
  void start_afresh();

 protected:
  CodeBuffer() = default;

  std::vector<Relocation> relocations_;
};

}  // namespace ijen
