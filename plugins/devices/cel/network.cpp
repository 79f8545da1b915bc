#include <arpa/inet.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "functions.hpp"

/// Kubernetes' libraries for IP addresses, CIDRs, URLs and the formats of names.
namespace hoist::cel {
namespace {

Value parse_address(const std::string& text) {
  const bool is_v6 = text.find(':') != std::string::npos;
  std::string bytes(is_v6 ? 16 : 4, '\0');
  const bool parses =
      text.find('\0') == std::string::npos && inet_pton(is_v6 ? AF_INET6 : AF_INET, text.c_str(), bytes.data()) == 1;
  const bool maps_v4 = bytes.starts_with(std::string(10, '\0') + "\xFF\xFF");
  if (!parses || maps_v4) throw Error("\"" + text.substr(0, 64) + "\" is not an IP address");
  return {Type::address, std::move(bytes)};
}

Value parse_network(const std::string& text) {
  static const RE2 form(R"(([^/]*)/(0|[1-9]\d{0,2}))");
  std::string address;
  size_t length = 0;
  if (RE2::FullMatch(text, form, &address, &length)) {
    const Value first = parse_address(address);
    if (length <= 8 * first.text().size()) return {Type::network, first.text(), length};
  }
  throw Error("\"" + text.substr(0, 64) + "\" is not a CIDR");
}

Value address(Call call) { return parse_address(call.text(0)); }
Value network(Call call) { return parse_network(call.text(0)); }

std::string text_of(const Value& value) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(value.text().size() == 4 ? AF_INET : AF_INET6, value.text().data(), text.data(), text.size());
  return text.data() + (value.is(Type::network) ? "/" + digits_of(value.number()) : "");
}

std::string masked(std::string bytes, Wide length) {
  for (char& byte : bytes) {
    byte = static_cast<char>(byte & (0xFF00 >> static_cast<int>(std::clamp<Wide>(length, 0, 8))));
    length -= 8;
  }
  return bytes;
}

bool covers(const Value& range, const Value& inner) {
  return masked(range.text(), range.number()) == masked(inner.text(), range.number());
}

bool is_in(const Value& value, std::initializer_list<const char*> ranges) {
  return std::any_of(ranges.begin(), ranges.end(),
                     [&](const char* text) { return covers(parse_network(text), value); });
}

Value contains_address(Call call) {
  return Value::boolean(covers(call[0], call[1].is(Type::string) ? parse_address(call.text(1)) : call[1]));
}

Value contains_network(Call call) {
  const Value inner = call[1].is(Type::string) ? parse_network(call.text(1)) : call[1];
  return Value::boolean(inner.number() >= call.number(0) && covers(call[0], inner));
}

Value is_global_unicast(Call call) {
  call.budget.spend(50);
  return Value::boolean(!is_in(call[0], {"0.0.0.0/32", "255.255.255.255/32", "127.0.0.0/8", "224.0.0.0/4",
                                         "169.254.0.0/16", "::/127", "ff00::/8", "fe80::/10"}));
}

Value is_link_local_multicast(Call call) {
  const std::string& bytes = call.text(0);
  return Value::boolean(bytes.size() == 4 ? is_in(call[0], {"224.0.0.0/24"})
                                          : bytes[0] == '\xFF' && (bytes[1] & 15) == 2);
}

struct Url {
  explicit Url(const std::string& text) {
    static const RE2 form(
        R"((?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://(?:[^/?#]*@)?((\[[^\]/]*\]|[^\s/?#:\[\]]*)(?::(\d*))?))?)"
        R"((/[^?#]*)?(?:[?#].*)?)");
    static const RE2 opaque(R"(([A-Za-z][A-Za-z0-9+.-]*):[^/].*)");
    static const RE2 invalid(R"([[:cntrl:]]|^[^?]*%(?:[[:xdigit:]]?(?:[^[:xdigit:]]|$)))");
    const bool parses =
        RE2::FullMatch(text, form, &scheme, &host, &name, &port, &path) || RE2::FullMatch(text, opaque, &scheme);
    if (!parses || (scheme.empty() && !text.starts_with('/')) || RE2::PartialMatch(text, invalid)) {
      throw Error("\"" + text.substr(0, 64) + "\" is not a URL");
    }
    for (char& letter : scheme) letter = static_cast<char>(letter | ' ');
    if (name.starts_with('[')) name = name.substr(1, name.size() - 2);
  }

  std::string scheme;
  std::string host;  ///< with the port
  std::string name;
  std::string port;
  std::string path;
};

Url read_url(Call call) {
  call.budget.spend(20 + call.text(0).size());
  return Url(call.text(0));
}

Value url(Call call) {
  read_url(call);
  return {Type::url, call.text(0)};
}

template <std::string Url::*field>
Value url_part(Call call) {
  return Value::string(read_url(call).*field);
}

Value escaped_path(Call call) {
  std::string escaped;
  for (const char letter : read_url(call).path) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte > ' ' && byte < 0x7F && std::string_view("\"<>\\^`{|}").find(letter) == std::string_view::npos) {
      escaped += letter;
    } else {
      escaped += {'%', "0123456789ABCDEF"[byte / 16], "0123456789ABCDEF"[byte % 16]};
    }
  }
  return Value::string(escaped);
}

/// A format is the pattern that a valid name matches, and the name's greatest length.
constexpr std::string_view label = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
constexpr std::string_view word = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";

std::string subdomain() { return std::string(label) + "(\\." + std::string(label) + ")*"; }

Value validate(Call call) {
  call.budget.spend(500);
  const bool is_valid =
      static_cast<Wide>(call.text(1).size()) <= call.number(0) && RE2::FullMatch(call.text(1), call.text(0));
  return Value::optional(is_valid ? std::nullopt : std::optional(Value::list({Value::string("invalid format")})));
}

constexpr std::array network_table{
    Function{"ip", "s", address},
    Function{"isIP", "s", succeeds<address>},
    Function{"ip.isCanonical", "s", [](Call call) { return Value::boolean(text_of(address(call)) == call.text(0)); }},
    Function{"string", "I", [](Call call) { return Value::string(text_of(call[0])); }},
    Function{".family", "I", [](Call call) { return Value::integer(call.text(0).size() == 4 ? 4 : 6); }},
    Function{".isUnspecified", "I",
             [](Call call) {
               return Value::boolean(is_in(call[0], {"0.0.0.0/32", "::/128"}));
             }},
    Function{".isLoopback", "I",
             [](Call call) {
               return Value::boolean(is_in(call[0], {"127.0.0.0/8", "::1/128"}));
             }},
    Function{".isLinkLocalUnicast", "I",
             [](Call call) {
               return Value::boolean(is_in(call[0], {"169.254.0.0/16", "fe80::/10"}));
             }},
    Function{".isLinkLocalMulticast", "I", is_link_local_multicast},
    Function{".isGlobalUnicast", "I", is_global_unicast},
    Function{"cidr", "s", network},
    Function{"isCIDR", "s", succeeds<network>},
    Function{"string", "C", [](Call call) { return Value::string(text_of(call[0])); }},
    Function{".containsIP", "CI", contains_address},
    Function{".containsIP", "Cs", contains_address},
    Function{".containsCIDR", "CC", contains_network},
    Function{".containsCIDR", "Cs", contains_network},
    Function{".ip", "C", [](Call call) { return Value(Type::address, call.text(0)); }},
    Function{".masked", "C",
             [](Call call) { return Value(Type::network, masked(call.text(0), call.number(0)), call.number(0)); }},
    Function{".prefixLength", "C", [](Call call) { return Value::integer(call.number(0)); }},
    Function{"url", "s", url},
    Function{"isURL", "s", succeeds<url>},
    Function{".getScheme", "U", url_part<&Url::scheme>},
    Function{".getHost", "U", url_part<&Url::host>},
    Function{".getHostname", "U", url_part<&Url::name>},
    Function{".getPort", "U", url_part<&Url::port>},
    Function{".getEscapedPath", "U", escaped_path},
    Function{"format.dns1123Label", "", [](Call) { return Value(Type::format, std::string(label), 63); }},
    Function{"format.dns1035Label", "", [](Call) { return Value(Type::format, "[a-z]([-a-z0-9]*[a-z0-9])?", 63); }},
    Function{"format.dns1123Subdomain", "", [](Call) { return Value(Type::format, subdomain(), 253); }},
    Function{"format.labelValue", "", [](Call) { return Value(Type::format, "(" + std::string(word) + ")?", 63); }},
    Function{"format.qualifiedName", "",
             [](Call) { return Value(Type::format, "(" + subdomain() + "/)?" + std::string(word), 317); }},
    Function{"format.uuid", "",
             [](Call) { return Value(Type::format, "[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}", 36); }},
    Function{".validate", "Fs", validate},
};

}  // namespace

Library network_functions() { return network_table; }

}  // namespace hoist::cel
