// What a thread is in the middle of, as a list through its C++ stack. It shows when loading goes in a circle.
#pragma once

#include "loading/loader.h"

namespace ijen {

struct LoadingState {
  enum class Step : uint8_t { AskingLoader, LoadingSupertypes, CheckingPackage };

  LoadingState(Thread& thread, Step step, const Loader& loader, Name name)
      : thread_(thread), outer_(thread.loading), step_(step), loader_(loader), name_(name) {
    thread_.loading = this;
  }
  ~LoadingState() { thread_.loading = outer_; }
  LoadingState(const LoadingState&) = delete;
  LoadingState& operator=(const LoadingState&) = delete;

  static bool is_under_way(const Thread& thread, Step step, const Loader& loader, Name name) {
    for (const LoadingState* state = thread.loading; state != nullptr; state = state->outer_) {
      if (state->name_ == name && state->step_ == step && &state->loader_ == &loader) return true;
    }
    return false;
  }

 private:
  Thread& thread_;
  LoadingState* outer_;
  Step step_;
  const Loader& loader_;
  Name name_;
};

}  // namespace ijen
