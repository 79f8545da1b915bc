#include "manifest/store/diagnostics.hpp"

#include "document/document.hpp"
#include "model/input_error.hpp"

namespace hoist::manifest {

std::string printable(std::string_view text) {
  std::string quoted = document::quote(text);
  return std::string_view(quoted).substr(1, quoted.size() - 2) == text ? std::string(text) : quoted;
}

std::string Subject::describe(std::string_view field, std::string_view cause) const {
  std::string message;
  if (location.file != nullptr) message = *location.file + ":" + std::to_string(location.line) + ": ";
  if (!kind.empty()) {
    message += printable(kind);
    if (!name.empty()) message += " " + (space.empty() ? "" : printable(space) + "/") + printable(name);
    message += ": ";
  }
  if (!field.empty()) message.append(field).append(": ");
  return message.append(cause);
}

void Subject::fail(std::string_view field, std::string_view cause) const {
  throw model::InputError(describe(field, cause));
}

void Warnings::add(const Subject& subject, std::string_view field, std::string_view cause) {
  constexpr size_t most = 100;
  std::string key = std::string(field).append(": ").append(cause);
  if (const auto known = positions_.find(key); known != positions_.end()) {
    ++entries_[known->second].repeats;
  } else if (entries_.size() < most) {
    positions_.emplace(std::move(key), entries_.size());
    entries_.push_back({subject.describe(field, cause)});
  } else {
    ++left_out_;
  }
}

std::vector<std::string> Warnings::take() {
  std::vector<std::string> messages;
  for (const auto& [message, repeats] : entries_) {
    messages.push_back(repeats == 0 ? message : message + " (and " + std::to_string(repeats) + " more like it)");
  }
  if (left_out_ != 0) messages.push_back(std::to_string(left_out_) + " further warnings are not shown");
  *this = {};
  return messages;
}

}  // namespace hoist::manifest
