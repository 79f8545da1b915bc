#include "document/source.hpp"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "document/sink.hpp"
#include "model/input_error.hpp"

namespace hoist::document {
namespace {

constexpr size_t buffer_size = Source::window_size;

[[noreturn]] void fail_to_read(const std::string& origin, int error) {
  throw model::InputError(origin + ": cannot be read: " + std::generic_category().message(error));
}

bool is_utf16(std::string_view text) { return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"); }

}  // namespace

void Source::Close::operator()(std::FILE* file) const {
  if (file != stdin) static_cast<void>(std::fclose(file));
}

void Source::CloseDecoder::operator()(void* decoder) const { iconv_close(decoder); }

Source::Source(std::string_view text, std::string_view origin) : origin_(origin), window_(text) {
  if (is_utf16(text)) start(fmemopen(const_cast<char*>(text.data()), text.size(), "rb"));
}

Source::Source(const std::filesystem::path& file) : origin_(file == "-" ? "standard input" : file.string()) {
  start(file == "-" ? stdin : std::fopen(file.c_str(), "rbe"));
}

void Source::start(std::FILE* file) {
  if (file == nullptr) fail_to_read(origin_, errno);
  file_.reset(file);
  buffer_.resize(buffer_size);
  window_ = {buffer_.data(), read(buffer_.data(), 2)};
  if (!is_utf16(window_)) return;
  iconv_t decoder = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(decoder) == -1) fail_to_read(origin_, errno);
  decoder_.reset(decoder);
  undecoded_ = std::exchange(window_, {});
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
  const size_t added = decoder_ ? decode(kept) : read(buffer_.data() + kept, buffer_.size() - kept);
  window_ = {buffer_.data(), kept + added};
  in_object_ += added;
}

size_t Source::read(char* to, size_t room) {
  const size_t count = std::fread(to, 1, room, file_.get());
  if (std::ferror(file_.get()) != 0) fail_to_read(origin_, errno);
  return count;
}

size_t Source::decode(size_t offset) {
  size_t room = buffer_.size() - offset;
  const size_t kept = undecoded_.size();  // at most a character that was cut in two
  undecoded_.resize(room / 3 * 2);        // two bytes become at most three
  size_t unread = kept + read(undecoded_.data() + kept, undecoded_.size() - kept);
  char* from = undecoded_.data();
  char* to = buffer_.data() + offset;
  iconv(decoder_.get(), &from, &unread, &to, &room);
  if (unread > 0 && (errno == EILSEQ || std::feof(file_.get()) != 0)) {
    fail(line_ + static_cast<uint32_t>(std::count(buffer_.data(), to, '\n')), "is not valid UTF-16");
  }
  undecoded_ = std::string(from, unread);
  return buffer_.size() - offset - room;
}

}  // namespace hoist::document
