#pragma once

#include <string>

#include "harmonium/v1/job.pb.h"

namespace harmonium::cli {

// Short summaries for people.
std::string ResultText(const v1::Result& result, const std::string& format = "");
std::string JobText(const v1::Job& job);
std::string JobLine(const v1::Job& job);
std::string SummaryText(const v1::ModelSummary& summary);
std::string CompletionText(const v1::Completion& completion);

// Text with its control characters escaped, so that it can't drive a terminal.
std::string Printable(const std::string& text);

}  // namespace harmonium::cli
