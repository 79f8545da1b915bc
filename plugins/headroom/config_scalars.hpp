#pragma once

#include <hoist/argument.hpp>
#include <hoist/cluster.hpp>
#include <hoist/quantity.hpp>
#include <string>
#include <vector>

#include "config.hpp"

/// Readers for the scalars of a queues.yaml, which all arrive as the text that the user wrote. Each reader throws
/// std::invalid_argument, with the place and the cause, if the text is not what it reads.
namespace hoist::headroom {

inline std::string in_quotes(std::string_view text) { return '"' + std::string(text) + '"'; }

std::vector<std::string> texts_of(const Argument& list);
/// The index of the text among `choices`, ignoring case. An absent setting means the first choice.
size_t choice_of(const Argument& setting, std::initializer_list<std::string_view> choices);
/// Takes YAML's spellings, such as `True` and `no`.
bool boolean_of(const Argument& setting, bool fallback);
/// 0 if the setting is absent.
int64_t integer_of(const Argument& setting, Cluster cluster, int64_t least, int64_t most);
/// A quantity of 0 or more. One with a blank before its suffix, which YuniKorn accepts, adds a warning.
Milli quantity_of(const Argument& setting, Cluster cluster, std::vector<std::string>& warnings);
/// A duration as Go writes it: "30s", "1m30s", "1.5h".
Time duration_of(const Argument& setting);
/// A list of names, or a single regular expression in the syntax of RE2, which is Go's.
Rule::Matcher matcher_of(const Argument& list);

}  // namespace hoist::headroom
