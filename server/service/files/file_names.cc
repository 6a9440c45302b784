#include "server/service/files/file_names.h"

#include "server/convert/files.h"

namespace harmonium::service {

std::vector<std::string> FormatNames() { return formats::Names(); }
absl::StatusOr<std::string> FormatOfName(const std::string& name) {
  return formats::FormatOfName(name);
}
std::string ExtensionOf(const std::string& name) { return formats::ExtensionOf(name); }

std::string QueryFormat(const v1::CompleteRequest& request) {
  const v1::ModelFile& file = request.file();
  if (!file.format().empty() || file.name().empty()) return file.format();
  const std::string extension = ExtensionOf(file.name());
  if (extension == ".evid" || extension == ".evi") return "evid";
  if (extension == ".csv" || extension == ".tsv") return "csv";
  const bool only_numbers =
      convert::ContentOf(file).find_first_not_of("0123456789 \t\r\n") == std::string_view::npos;
  return only_numbers && convert::ModelFormatOf(request.model().file()) == "uai" ? "evid" : "csv";
}

}  // namespace harmonium::service
