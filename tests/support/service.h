#pragma once

#include <memory>
#include <string>

#include "google/protobuf/text_format.h"
#include "harmonium/client.h"
#include "server/grpc/server.h"
#include "tests/support/runs.h"

namespace harmonium {

// A real server with one worker on a loopback port, and a client of it.
class ServiceTest : public testing::Test {
 protected:
  static v1::SolveRequest Request(const std::string& text) {
    v1::SolveRequest request;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &request));
    return request;
  }

  absl::StatusOr<v1::Result> Call(const std::string& text) const {
    return client_.Solve(Request(text));
  }

  telemetry::Log log_{telemetry::LogLevel::kOff};
  std::unique_ptr<rpc::Server> server_ =
      rpc::Server::Start({.listen = "127.0.0.1:0", .pool = {.workers = 1, .max_queue = 1}}, log_)
          .value();
  std::string address_ = "127.0.0.1:" + std::to_string(server_->port());
  Client client_{address_};
};

}  // namespace harmonium
