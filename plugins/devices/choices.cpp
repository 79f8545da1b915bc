#include "choices.hpp"

namespace hoist::devices {
namespace {

/// Removes the text up to the first `separator`, and that separator.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

/// Only a pool's name may contain slashes.
std::optional<Grant> parse_grant(std::string_view text, Cluster cluster, Inventory& inventory) {
  std::string_view path = take_until(text, '|');
  const std::string_view request = take_until(path, ':');
  const std::string_view driver = take_until(path, '/');
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return std::nullopt;
  Grant grant{&inventory.device(cluster.string(driver), cluster.string(path.substr(0, slash)),
                                cluster.string(path.substr(slash + 1))),
              cluster.string(request)};
  while (!text.empty()) {
    std::string_view part = take_until(text, '|');
    grant.is_admin = grant.is_admin || part == "admin";
    grant.is_share = grant.is_share || part == "share";
    const std::string_view capacity = take_until(part, ':');
    if (const auto amount = parse_quantity(part); amount >= 0)
      grant.shares.push_back({cluster.string(capacity), *amount});
  }
  return grant;
}

}  // namespace

std::string format_quantity(Milli amount) {
  const auto whole = static_cast<int64_t>(std::min<Milli>(amount / 1000, max_amount));
  if (amount % 1000 != 0) return std::to_string(whole) + "." + std::to_string(1000 + int(amount % 1000)).substr(1);
  return std::to_string(whole);
}

std::string format_choices(std::span<const Choice> choices) {
  std::string text;
  for (const Choice& choice : choices) {
    text.append(text.empty() ? "" : ";").append(choice.is_extended ? "+" : "");
    text.append(choice.claim->name.text()).append("=");
    for (const Grant& grant : *choice.allocation) {
      const Pool& pool = *grant.device->pool;
      text.append(&grant == choice.allocation->data() ? "" : ",").append(grant.request.text()).append(":");
      text.append(pool.driver.text())
          .append("/")
          .append(pool.name.text())
          .append("/")
          .append(grant.device->name.text());
      text.append(grant.is_admin ? "|admin" : "").append(grant.is_share ? "|share" : "");
      for (const auto& [capacity, amount] : grant.shares) {
        text.append("|").append(capacity.text()).append(":").append(format_quantity(amount));
      }
    }
  }
  return text;
}

std::vector<Choice> parse_choices(std::string_view text, Value space, Cluster cluster, Claims& claims,
                                  Inventory& inventory) {
  std::vector<Choice> choices;
  while (!text.empty()) {
    std::string_view rest = take_until(text, ';');
    if (rest.find('=') == std::string_view::npos) continue;
    const bool is_extended = rest.starts_with('+');
    Claim& claim = claims.find(space, cluster.string(take_until(rest, '=').substr(is_extended ? 1 : 0)));
    Grants grants;
    while (!rest.empty() && std::ssize(grants) < most_devices) {
      if (auto grant = parse_grant(take_until(rest, ','), cluster, inventory)) grants.push_back(std::move(*grant));
    }
    choices.push_back({&claim, std::make_shared<const Grants>(std::move(grants)), false, is_extended});
  }
  return choices;
}

}  // namespace hoist::devices
