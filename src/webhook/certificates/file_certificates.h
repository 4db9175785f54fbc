#pragma once

#include <filesystem>
#include <string>
#include <thread>

#include "webhook/certificates/certificate_store.h"

namespace shm_injector::tls {

struct CertificateFiles {
  std::filesystem::path certificate;
  std::filesystem::path key;
};

/// Serves a pair of files, and reloads them when they change. It polls their contents, since the
/// kubelet updates a Secret volume by swapping a symlink. If the new pair is bad, the last good
/// pair stays in use.
class FileCertificates {
 public:
  /// Throws if the files are not a usable pair now.
  FileCertificates(CertificateFiles files, CertificateStore& store);

 private:
  void load_if_changed();
  void reload();

  CertificateFiles files_;
  CertificateStore& store_;
  std::string certificate_pem_;
  std::string key_pem_;
  std::string last_fault_;
  std::jthread thread_;
};

}  // namespace shm_injector::tls
