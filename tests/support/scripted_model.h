#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "core/anneal/search.h"

namespace harmonium {

// A problem whose one value is its energy, with a search that calls `script` once a slice. It
// lets the driver and the pool be tested with no real family.
class ScriptedModel final : public Model {
 public:
  using Script = std::function<void(Strand& strand, int slice)>;
  static constexpr int32_t kFirstAnswer = 1000;

  explicit ScriptedModel(Script script = [](Strand&, int) {}) : script_(std::move(script)) {}

  static void Find(Strand& strand, int32_t energy) {
    strand.Report({{energy}, {.energy = 1.0 * energy}});
  }

  std::string_view family() const override { return "scripted"; }
  size_t size() const override { return 1; }
  Score Evaluate(const Values& values) const override { return {.energy = 1.0 * values[0]}; }
  Ticks evaluation_cost() const override { return 0; }
  absl::Status CheckStart(const Values& /*values*/) const override { return absl::OkStatus(); }
  std::vector<std::string> Labels(const Values& /*values*/) const override { return {}; }
  size_t label_bytes() const override { return 0; }
  absl::StatusOr<std::unique_ptr<Search>> NewSearch(const RunOptions& /*options*/) const override {
    return std::make_unique<ScriptedSearch>(script_);
  }

 private:
  class ScriptedSearch final : public Search {
   public:
    explicit ScriptedSearch(const Script& script) : script_(script) {}
    Task<> Prepare(Strand& strand) override {
      Find(strand, kFirstAnswer);
      co_return;
    }
    Task<> Explore(Strand& strand) override {
      for (int slice = 0;; ++slice) {
        script_(strand, slice);
        co_await strand.Spend(kTicksPerUnit);
      }
    }
    Ticks patience() const override { return 20 * kTicksPerUnit; }

   private:
    const Script& script_;
  };

  Script script_;
};

}  // namespace harmonium
