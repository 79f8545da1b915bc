#include "document/source.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "document/stream.hpp"
#include "model/input_error.hpp"

namespace hoist::document {
namespace {

constexpr size_t buffer_size = size_t{64} << 10;

[[noreturn]] void fail_to_read(const std::string& origin, int error) {
  throw model::InputError(origin + ": cannot be read: " + std::generic_category().message(error));
}

}  // namespace

void Source::Close::operator()(std::FILE* file) const {
  if (file != stdin) static_cast<void>(std::fclose(file));
}

Source::Source(std::string_view text, std::string_view origin) : origin_(origin), window_(text) {}

Source::Source(const std::filesystem::path& file)
    : origin_(file == "-" ? "standard input" : file.string()), buffer_(buffer_size) {
  file_.reset(file == "-" ? stdin : std::fopen(file.c_str(), "rbe"));
  if (!file_) fail_to_read(origin_, errno);
}

void Source::fail(uint32_t line, std::string_view cause) const {
  throw model::InputError(origin_ + ":" + std::to_string(line) + ": " + std::string(cause));
}

void Source::skip(size_t count) {
  line_ += static_cast<uint32_t>(std::count(window_.begin(), window_.begin() + count, '\n'));
  window_.remove_prefix(count);
}

void Source::refill() {
  if (!file_ || std::feof(file_.get()) != 0) return;
  if (in_object_ > max_object_size + buffer_size) {
    fail(line_, "an object is larger than the limit of " + std::to_string(max_object_size >> 20) + " MiB");
  }
  const size_t kept = window_.size();
  if (kept != 0) std::memmove(buffer_.data(), window_.data(), kept);
  const size_t added = std::fread(buffer_.data() + kept, 1, buffer_.size() - kept, file_.get());
  if (std::ferror(file_.get()) != 0) fail_to_read(origin_, errno);
  window_ = {buffer_.data(), kept + added};
  in_object_ += added;
}

}  // namespace hoist::document
