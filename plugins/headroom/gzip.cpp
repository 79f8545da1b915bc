#include "gzip.hpp"

#include <openssl/evp.h>
#include <zlib.h>

#include <array>
#include <memory>
#include <new>
#include <stdexcept>
#include <vector>

namespace hoist::headroom {
namespace {

std::vector<unsigned char> decode_base64(std::string_view text) {
  const std::unique_ptr<EVP_ENCODE_CTX, void (*)(EVP_ENCODE_CTX*)> context(EVP_ENCODE_CTX_new(), EVP_ENCODE_CTX_free);
  if (!context) throw std::bad_alloc();
  EVP_DecodeInit(context.get());
  std::vector<unsigned char> bytes(text.size() + 1);
  const auto* input = reinterpret_cast<const unsigned char*>(text.data());
  int size = 0;
  int tail = 0;
  if (EVP_DecodeUpdate(context.get(), bytes.data(), &size, input, static_cast<int>(text.size())) < 0 ||
      EVP_DecodeFinal(context.get(), bytes.data() + size, &tail) < 0) {
    throw std::invalid_argument("is not valid base64");
  }
  bytes.resize(size + tail);
  return bytes;
}

}  // namespace

std::string gunzip_base64(std::string_view base64) {
  constexpr int gzip_format = 16 + MAX_WBITS;
  std::vector<unsigned char> compressed = decode_base64(base64);
  z_stream stream{};
  if (inflateInit2(&stream, gzip_format) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, inflateEnd);
  stream.next_in = compressed.data();
  stream.avail_in = static_cast<uInt>(compressed.size());

  std::string text;
  std::array<char, 16384> chunk{};
  for (int status = Z_OK; status != Z_STREAM_END || stream.avail_in > 0;) {
    if (status == Z_STREAM_END) inflateReset(&stream);  // gzip files that were concatenated are one gzip file
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk.size();
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw std::invalid_argument(std::string("is not valid gzip: ") + (stream.msg ? stream.msg : "it is cut short"));
    }
    text.append(chunk.data(), chunk.size() - stream.avail_out);
    if (text.size() > max_inflated_size) {
      throw std::invalid_argument("inflates to more than the limit of " + std::to_string(max_inflated_size >> 20) +
                                  " MiB");
    }
  }
  return text;
}

}  // namespace hoist::headroom
