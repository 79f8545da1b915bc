#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "engine/cycle/plugin_runner.hpp"

/// Finds out why nodes fail. None of this code runs for a pod that fits.
namespace hoist::engine {

/// Takes one reason of one plugin. A node has the reasons of only the first plugin that refuses it.
using ReasonSink = std::function<void(const Instance& plugin, std::string_view reason, Nodes nodes, bool may_help)>;

/// Removes the nodes that PreFilter left out, a Filter refuses or a Commit plugin would veto, and says why.
void diagnose(PluginRunner& runner, const Attempt& attempt, Nodes nodes, const ReasonSink& sink);

/// The same for one plugin's Filter alone.
void diagnose_filter(PluginRunner& runner, const Participant& plugin, Nodes nodes, const ReasonSink& sink);

/// The nodes where the pod might fit once some pods are evicted.
NodeSet eviction_candidates(PluginRunner& runner, const Attempt& attempt);

/// kube-scheduler's "0/3 nodes are available: 3 Insufficient cpu.", or the message of PreFilter or of a failure.
std::string failure_message(PluginRunner& runner, const Attempt& attempt);

/// A plugin's reason, with a full stop at its end.
inline std::string as_sentence(const std::string& reason) { return reason.ends_with('.') ? reason : reason + "."; }

}  // namespace hoist::engine
