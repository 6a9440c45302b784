#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace harmonium::telemetry {

enum class LogLevel : uint8_t { kInfo, kError, kOff };

// Writes one JSON object a line to standard error, from a thread of its own: a stalled reader
// costs log lines, never a worker's time. Problem data must not be passed in. Thread-safe.
class Log {
 public:
  using Field = std::pair<std::string_view, std::variant<std::string_view, double>>;

  explicit Log(LogLevel level);
  ~Log();

  void Info(std::string_view event, std::initializer_list<Field> fields = {}) const;
  void Error(std::string_view event, std::initializer_list<Field> fields = {}) const;

  // Written before it returns, for when the process is about to abort.
  void LastWords(std::string_view event, std::initializer_list<Field> fields) const;

 private:
  struct Sink;

  LogLevel level_;
  std::unique_ptr<Sink> sink_;
};

}  // namespace harmonium::telemetry
