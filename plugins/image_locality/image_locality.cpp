#include <hoist/plugin.hpp>
#include <hoist/quantity.hpp>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace hoist::image_locality {

class ImageLocality {
 public:
  static constexpr auto description =
      "Prefers nodes that already have a pod's images, the more so the larger they are.";
  static constexpr auto depends = Depends::node;

  struct Image {
    int64_t bytes = 0;  ///< as the first node to report it says
    size_t node_count = 0;
    NodeSet nodes;
  };
  /// One for each container, and perhaps for each image volume.
  using Images = std::vector<const Image*>;

  explicit ImageLocality(Setup& setup) : cluster_(setup.cluster()) {
    setup.declare_pod_fields({"spec.containers.image", "spec.initContainers.image"});
    if (setup.argument("imageVolumes", "Whether image volumes count, as from Kubernetes 1.36; false by default.")
            .boolean(false)) {
      setup.declare_pod_fields({"spec.volumes.image.reference"});
    }
    setup.declare_node_fields({"status.images"});
  }

  void on_node(NodeId node, Value fields) {
    if (by_node_.size() <= index(node)) by_node_.resize(index(node) + 1);
    const Value now = fields["status"]["images"];
    for (const Value image : std::exchange(by_node_[index(node)], now).items()) {
      for (const Value name : image["names"].items()) {
        Image& known = images_[name];
        known.node_count -= known.nodes.contains(node) ? 1 : 0;
        known.nodes.remove(node);
      }
    }
    for (const Value image : now.items()) {
      for (const Value name : image["names"].items()) {
        Image& known = images_[name];
        if (known.node_count == 0) known.bytes = std::max<int64_t>(0, image["sizeBytes"].integer().value_or(0));
        known.node_count += known.nodes.contains(node) ? 0 : 1;
        known.nodes.add(node);
      }
    }
    cluster_.invalidate();  // an image's worth depends on the share of all nodes that have it
  }

  Images compile(Pod pod) {
    Images images;
    const auto add = [&](Value reference) {
      std::string name(reference.text());
      if (name.find(':', name.rfind('/') + 1) == std::string::npos) name += ":latest";
      images.push_back(&images_[cluster_.string(name)]);
    };
    for (const Value containers : {pod["spec"]["initContainers"], pod["spec"]["containers"]}) {
      for (const Value container : containers.items()) add(container["image"]);
    }
    for (const Value volume : pod["spec"]["volumes"].items()) {
      if (volume["image"]) add(volume["image"]["reference"]);
    }
    return images;
  }

  /// Most pods' images are too small, or too rare, for any node to score.
  Admission pre_filter(PodState /*pod*/, const Images& images) const {
    int64_t most = 0;
    for (const Image* image : images) most = saturating_add(most, worth(*image));
    return Admission::go_on(skip_if(most <= lowest, Skip::score));
  }

  int32_t score(const Images& images, Node node) const {
    const int64_t highest = highest_per_container * static_cast<int64_t>(images.size());
    int64_t sum = 0;
    for (const Image* image : images) sum += image->nodes.contains(node) ? std::min(worth(*image), highest) : 0;
    return sum <= lowest ? 0 : static_cast<int32_t>(100 * (std::min(sum, highest) - lowest) / (highest - lowest));
  }

 private:
  static constexpr int64_t lowest = int64_t{23} << 20;
  static constexpr int64_t highest_per_container = int64_t{1000} << 20;

  /// A rare image counts for less, or all its pods would crowd onto the few nodes that have it.
  int64_t worth(const Image& image) const {
    if (image.node_count == 0) return 0;
    const double share = static_cast<double>(image.node_count) / static_cast<double>(cluster_.node_count());
    return static_cast<int64_t>(std::min(static_cast<double>(image.bytes) * share, 0x1p62));
  }

  Cluster cluster_;
  std::unordered_map<Value, Image> images_;
  std::vector<Value> by_node_;
};

}  // namespace hoist::image_locality

HOIST_PLUGINS(hoist::image_locality::ImageLocality)
