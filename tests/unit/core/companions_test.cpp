#include <catch2/generators/catch_generators.hpp>

#include "unit/objects.h"

using namespace shm_injector;
using namespace shm_injector::testing;

namespace {

/// "container=value" for each container whose last variable is JOBLIB_TEMP_FOLDER.
Names joblib_folders(const Object& object, const Rules& rules = {}) {
  const Object patched = create(object, rules).object;
  CHECK(create(patched, rules).decision.changes.empty());
  Names found;
  for (const char* list : {"initContainers", "containers"}) {
    for (const json& each : patched.spec().value(list, json::array())) {
      const json env = each.value("env", json::array());
      if (env.empty() || env.back()["name"] != "JOBLIB_TEMP_FOLDER") continue;
      found.push_back(each.value("name", "") + '=' + env.back().value("value", ""));
    }
  }
  return found;
}

const Names kTmp = {"main=/tmp"};

}  // namespace

TEST_CASE("joblib is kept on disk only by a volume of ours that is large enough to draw it") {
  CHECK(joblib_folders(pod("4Gi")) == kTmp);
  CHECK(joblib_folders(pod("")) == kTmp);
  CHECK(joblib_folders(pod().annotated(keys::kSize, "1908Mi")) == kTmp);
  CHECK(joblib_folders(pod().annotated(keys::kSize, "1907Mi")).empty());
  CHECK(joblib_folders(pod(), {.joblib_temp_folder = false}).empty());
  CHECK(joblib_folders(pod().labelled(keys::kInject, "false")).empty());
  const Object authors = pod("8Gi", mounting("dshm")).volumes({memory_volume("dshm")});
  CHECK(joblib_folders(authors).empty());
  CHECK(joblib_folders(authors.annotated(keys::kSize, "4Gi")).empty());
  const Object raised =
      authors.volumes({memory_volume("dshm", "1Gi")}).annotated(keys::kSize, "4Gi");
  CHECK(joblib_folders(raised) == kTmp);
  CHECK(decide(pod().read(), {}, kAuthorsMarking).changes.variables.size() == 1);
}

TEST_CASE("joblib's folder is set in each container that has our mount and is no helper") {
  const Object object = pod()
                            .containers({container("main", "8Gi"), container("istio-proxy", ""),
                                         container("own", "1Gi", mounting("dshm"))})
                            .volumes({memory_volume("dshm")})
                            .with_spec({{"initContainers", {container("fetch", "")}}});
  CHECK(joblib_folders(object) == Names{"fetch=/tmp", "main=/tmp"});
}

TEST_CASE("joblib's folder is where it would have gone") {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {R"({"env": []})", "/tmp"},
      {R"({"env": null, "envFrom": [{"configMapRef": {"name": "a"}}]})", "/tmp"},
      {R"({"env": [{"name": "TMPDIR", "value": "/a"}, {"name": "TMPDIR", "value": "/tmp/b\""}]})",
       "/tmp/b\""},
      {R"({"env": [{"name": "TMPDIR", "value": ""}]})", "/tmp"},
      {R"({"env": [{"name": "TMP", "value": "/var/tmp"}]})", "/var/tmp"},
      {R"({"args": ["TMPDIR=/a python fit.py"]})", "/tmp"},
      {R"({"env": [{"name": "JOBLIB_TEMP_FOLDER", "value": "/dev/shm"}]})", "/dev/shm"},
      {R"({"env": [{"name": "JOBLIB_TEMP_FOLDER"}]})", ""},
  };
  for (const auto& [fields, folder] : rows) {
    CHECK(joblib_folders(pod("8Gi", json::parse(fields))) == Names{"main=" + folder});
  }
}

TEST_CASE("joblib is not sent to a /tmp that cannot be written") {
  const json read_only = {{"securityContext", {{"readOnlyRootFilesystem", true}}}};
  const auto with_tmp = [&](const std::string& source, bool mount_is_read_only = false) {
    json fields = merged(read_only, mounting("tmp", "/tmp/"));
    fields["volumeMounts"][0]["readOnly"] = mount_is_read_only;
    return joblib_folders(
        pod("8Gi", fields).volumes({merged({{"name", "tmp"}}, json::parse(source))}));
  };
  CHECK(joblib_folders(pod("8Gi", read_only)).empty());
  CHECK(with_tmp(R"({"emptyDir": {}})") == kTmp);
  CHECK(with_tmp(R"({"emptyDir": {}})", true).empty());
  CHECK(with_tmp(R"({"configMap": {}})").empty());
  CHECK(with_tmp(R"({"persistentVolumeClaim": {"readOnly": true}})").empty());
  const json own = json::parse(R"({"env": [{"name": "TMPDIR", "value": "/a"}]})");
  CHECK(joblib_folders(pod("8Gi", merged(read_only, own))).empty());
  CHECK(joblib_folders(pod("8Gi", merged(merged(read_only, own), mounting("a", "/a")))) ==
        Names{"main=/a"});
}

TEST_CASE("where no folder is known to be as good as joblib's own choice, the size is held") {
  const json scratch = mounting("scratch", "/scratch");
  const auto [fields, cause] = GENERATE_COPY(table<json, std::string>({
      {json::parse(R"({"securityContext": {"readOnlyRootFilesystem": true}})"),
       "cannot write to /tmp"},
      {json::parse(R"({"env": [{"name": "TMPDIR", "value": "/missing"}]})"),
       "may not be able to write to its temporary folder"},
      {json::parse(R"j({"env": [{"name": "TMPDIR", "value": "$(HOME)/a"}]})j"),
       "has a temporary folder that its spec does not show"},
      {json::parse(R"({"env": [{"name": "TMPDIR", "valueFrom": {"secretKeyRef": {}}}]})"),
       "has a temporary folder that its spec does not show"},
      {merged(scratch, {{"args", {"export TMPDIR=/scratch; python fit.py"}}}),
       "may name a temporary folder in its command or a ConfigMap"},
      {merged(scratch, json::parse(R"({"envFrom": [{"configMapRef": {"name": "a"}}]})")),
       "may name a temporary folder in its command or a ConfigMap"},
      {merged(scratch, json::parse(R"({"resources": {"limits": {"ephemeral-storage": "1Gi"}}})")),
       "has less room in /tmp than on another of its volumes"},
  }));
  const Object object = pod("8Gi", fields).volumes({{{"name", "scratch"}, {"nfs", {{"a", 1}}}}});
  CHECK(joblib_folders(object).empty());
  CHECK(create(object).size() == "1907Mi");
  CHECK(create(object).object.annotation(keys::kReason).ends_with("container \"main\" " + cause));
  CHECK(create(object.annotated(keys::kSize, "5Gi")).size() == "5Gi");
  CHECK(create(object, {.joblib_temp_folder = false}).size() == "4Gi");
  const auto with = [&](const char* more) {
    return create(object.containers({container("main", "8Gi", merged(fields, json::parse(more)))}));
  };
  CHECK(with(R"({"resources": {"limits": {"nvidia.com/gpu": 1}}})").size() == "4Gi");
  CHECK(with(R"({"env": [{"name": "JOBLIB_TEMP_FOLDER", "value": "/a"}]})").size() == "4Gi");
}

TEST_CASE("a scratch volume alone, or a locked-down sidecar, holds no size down") {
  CHECK(create(pod("8Gi", mounting("scratch", "/scratch"))).size() == "4Gi");
  const json locked = {{"image", "logs"}, {"securityContext", {{"readOnlyRootFilesystem", true}}}};
  const Object object =
      pod().containers({container("main", "8Gi"), container("logs", "128Mi", locked)});
  CHECK(create(object).size() == "4Gi");
  CHECK(joblib_folders(object) == kTmp);
}

TEST_CASE("our volume is kept out of Velero's backups, beside whatever else is") {
  const auto list = [](const Object& object, const Rules& rules = {}) {
    const Object patched = create(object, rules).object;
    CHECK(create(patched, rules).decision.changes.empty());
    return patched.annotation(keys::kBackupExcludes);
  };
  CHECK(list(pod()) == "shm-injector");
  CHECK(list(pod().annotated(keys::kBackupExcludes, "")) == "shm-injector");
  CHECK(list(pod().annotated(keys::kBackupExcludes, "a,b")) == "a,b,shm-injector");
  CHECK(list(pod().annotated(keys::kBackupExcludes, "shm-injector,a")) == "shm-injector,a");
  CHECK(list(pod().volumes({memory_volume("shm-injector")})) == "shm-injector-2");
  CHECK(list(pod(), {.injected_annotations = {{std::string(keys::kBackupExcludes), "cache"}}}) ==
        "cache,shm-injector");
  CHECK(list(pod("8Gi", mounting("dshm")).volumes({memory_volume("dshm")})).empty());
}

TEST_CASE("a Notebook gets no companions, and its Pod does") {
  const Rules rules{.injected_annotations = {{"a/b", "c"}}};
  const Object stored = create(notebook(), rules).object;
  CHECK(joblib_folders(notebook(), rules).empty());
  CHECK(stored.annotation("a/b").empty());
  const Object its_pod = Object{}.with_spec(stored.spec()).labelled("notebook-name", "lab");
  CHECK(joblib_folders(its_pod, rules) == kTmp);
  CHECK(create(its_pod, rules).object.annotation("a/b") == "c");
}

TEST_CASE("the admin's annotations go with our volume, replace nothing, and must fit") {
  const Rules rules{.injected_annotations = {{"a/b", "\"c\"\n"}, {"d", std::string(1000, 'e')}}};
  CHECK(create(pod("1Gi"), rules).object.annotation("a/b") == "\"c\"\n");
  const Object own = create(pod().annotated("a/b", ""), rules).object;
  CHECK((own.annotation("a/b").empty() && own.annotation("d").size() == 1000));
  CHECK(create(own, rules).decision.changes.empty());
  CHECK(create(pod("100Mi"), rules).decision.changes.empty());
  const Object authors = pod("8Gi", mounting("dshm")).volumes({memory_volume("dshm")});
  CHECK(create(authors, rules).object.annotation("d").empty());
  const Object crowded =
      create(pod().annotated("x", std::string((256 * kKi) - 500, 'x')), rules).object;
  CHECK((crowded.annotation("d").empty() && !crowded.annotation(keys::kApplied).empty()));
}
