#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace hoist::detail {

/// Shares a copy of some text, whose address never changes. Without text it is a constant, and costs nothing once it is
/// inlined, which std::shared_ptr does not. Copies must stay on one thread at a time.
class KeptText {
 public:
  constexpr KeptText() = default;
  explicit KeptText(std::string_view text) : shared_(new Shared{std::string(text)}) {}
  constexpr KeptText(const KeptText& other) : shared_(other.shared_) {
    if (shared_ != nullptr) ++shared_->owners;
  }
  constexpr KeptText(KeptText&& other) noexcept : shared_(std::exchange(other.shared_, nullptr)) {}
  constexpr KeptText& operator=(KeptText other) noexcept {
    std::swap(shared_, other.shared_);
    return *this;
  }
  constexpr ~KeptText() {
    if (shared_ != nullptr) release(shared_);
  }

  const char* c_str() const { return shared_->text.c_str(); }

 private:
  struct Shared {
    std::string text;
    size_t owners = 1;
  };

  [[gnu::noinline]] static void release(Shared* shared) {
    if (--shared->owners == 0) delete shared;  // NOLINT(*-NewDelete): the analyser does not count owners
  }

  Shared* shared_ = nullptr;
};

}  // namespace hoist::detail
