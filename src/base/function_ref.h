// A callable that is borrowed for the length of one call: no allocation, and no <functional>.
#pragma once

#include <type_traits>
#include <utility>

namespace ijen {

template <class Signature>
class FunctionRef;

template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class Callable>
  requires(!std::is_same_v<std::remove_cvref_t<Callable>, FunctionRef> && std::is_invocable_v<Callable&, Args...>)
      FunctionRef(Callable&& callable)  // NOLINT(bugprone-forwarding-reference-overload)
      : callable_(const_cast<void*>(static_cast<const void*>(&callable))), call_([](void* target, Args... args) {
          return static_cast<Result>(
              (*static_cast<std::remove_reference_t<Callable>*>(target))(std::forward<Args>(args)...));
        }) {}

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  void* callable_;
  Result (*call_)(void*, Args...);
};

}  // namespace ijen
