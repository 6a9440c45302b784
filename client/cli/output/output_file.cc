#include "client/cli/output/output_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "server/service/files/file_names.h"

namespace harmonium::cli {
namespace {

absl::Status CantWrite(const std::string& path, int error) {
  return absl::UnknownError("can't write " + path + ": " + std::strerror(error));
}

}  // namespace

absl::Status CheckWritable(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (const std::string kind = service::ExtensionOf(path); kind == ".xlsx" || kind == ".xls")
    return absl::UnknownError(
        "can't write a workbook; use a name that ends in .csv, which spreadsheets open");
  if (fs::is_directory(path, ignored)) return CantWrite(path, EISDIR);
  const fs::path place =
      fs::exists(path, ignored) ? path : fs::absolute(path, ignored).parent_path().string();
  return access(place.c_str(), W_OK) == 0 ? absl::OkStatus() : CantWrite(path, errno);
}

absl::Status WriteFile(const std::string& path, const std::string& content) {
  std::ofstream file(path, std::ios::binary);
  file << content;
  file.close();
  return file ? absl::OkStatus() : CantWrite(path, errno);
}

}  // namespace harmonium::cli
