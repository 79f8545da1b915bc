#pragma once

#include <string_view>

#include "document/document.hpp"
#include "document/prune.hpp"
#include "model/input_error.hpp"

namespace hoist::kube {

/// A small reply, with a pool of its own. What is malformed reads as null: the parser's message might quote a secret.
class Json {
 public:
  explicit Json(std::string_view text) {
    try {
      root_ = document::read_or_prune(text, [this](auto json) { return document::parse(pool_, json, "reply"); });
    } catch (const model::InputError&) {
      root_ = Value();
    }
  }

  Value root() const { return root_; }
  Value operator[](std::string_view key) const { return root_[key]; }

 private:
  model::ValuePool pool_;
  Value root_;
};

}  // namespace hoist::kube
