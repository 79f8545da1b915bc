#include <chrono>
#include <filesystem>
#include <hoist/plugin.hpp>
#include <thread>

/// Makes each attempt of a pod take as many milliseconds as its annotation says, as a large cluster would.
struct Slow {
  explicit Slow(hoist::Setup& setup) : milliseconds(setup.pod_annotation<int>("example.com/milliseconds")) {}

  hoist::Admission pre_filter(hoist::PodState /*state*/, hoist::Pod pod) const {
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds(pod).value_or(0)));
    return hoist::Admission::go_on();
  }

  hoist::PodField<int> milliseconds;
};

/// Refuses every pod until the file "open" is in the working directory, a change of which the host cannot know.
struct Forgetful {
  static hoist::Admission pre_filter(hoist::PodState /*state*/, hoist::Pod /*pod*/) {
    return std::filesystem::exists("open") ? hoist::Admission::go_on() : hoist::Admission::refuse("the door is shut");
  }
};

HOIST_PLUGINS(Slow, Forgetful)
