# Every target installs the tools it needs into .toolchain; see scripts/toolchain.
with := scripts/toolchain
pytest := $(with) test,cluster pytest

.PHONY: build build-all build-asan demo image archive package manifests format bench fuzz clean \
	lint lint-each-file publish-image publish-index publish-chart publish-archives \
	test test-core test-unit test-binary test-apiserver test-node test-pytorch test-twins test-asan test-tsan \
	test-cgroup-v2 test-cgroup-v2-full test-upgrade test-kubeflow test-controllers

build:
	$(with) build scripts/build release shm-injector

build-all:
	$(with) build scripts/build release all

# The demo needs no speed, so it builds without optimisation unless a release binary is at hand.
cold_demo_takes := two or three minutes on two cores
demo_binary := $(firstword $(wildcard build/shm-injector) build/quick/shm-injector)
demo:
	@echo "This installs a compiler and a Kubernetes API server into .toolchain, builds the webhook,"
	@echo "and shows it at work. The first run takes $(cold_demo_takes); later ones take seconds."
	$(with) build scripts/prepare-demo $(if $(findstring quick,$(demo_binary)),quick,release)
	SHM_INJECTOR=$(demo_binary) $(with) cluster scripts/demo

# A test layer waits about as much as it works, so two run at a time. test-node is the longest.
test: build
	$(MAKE) --jobs=2 --output-sync=target test-node test-unit test-binary test-apiserver test-cgroup-v2

# The quick loop, which builds only the decision and the formats, without optimisation.
test-core:
	$(with) test python scripts/render_platforms.py
	$(with) test python scripts/render_settings.py
	$(with) build scripts/build quick core_tests
	build/quick/tests/core_tests

test-unit: build
	$(with) build scripts/build release core_tests unit_tests
	$(with) build ctest --test-dir build --output-on-failure

test-binary: build
	$(pytest) tests/e2e/cli tests/e2e/server

test-apiserver: build
	$(with) oldest,release
	$(pytest) tests/e2e/apiserver tests/e2e/chart tests/e2e/packaging

test-node: build
	$(with) oldest,release,sklearn
	$(with) test,cluster scripts/test-on-node tests/e2e/node tests/e2e/twins --ignore=tests/e2e/twins/test_large.py

test-cgroup-v2: build
	CGROUP=v2 BARE_NODE=true $(with) test,cluster scripts/test-on-node tests/e2e/node/test_kernel.py

# The load tests are left out, since an emulated processor is too slow for them.
test-cgroup-v2-full: build
	$(with) oldest,release,pytorch,sklearn,twins
	CGROUP=v2 GUEST_MEMORY=16G $(with) test,cluster scripts/test-on-node tests/e2e/node tests/e2e/twins \
		$(foreach name,fallback no_gaps outages memory_limit,--ignore=tests/e2e/node/test_$(name).py)

test-pytorch: build
	$(with) pytorch
	$(with) test,cluster scripts/test-on-node tests/e2e/pytorch

test-twins: build
	$(with) pytorch,sklearn,twins
	$(with) test,cluster scripts/test-on-node tests/e2e/twins

test-upgrade: build build/previous/build/shm-injector
	SHM_INJECTOR=build/shm-injector $(with) test,cluster scripts/test-on-node tests/e2e/upgrade

# docs/testing.md names the variables that hold Kubeflow's programs.
test-kubeflow: build build/previous/build/shm-injector
	$(with) pytorch
	SHM_INJECTOR=build/shm-injector $(with) test,cluster scripts/test-on-node tests/e2e/kubeflow

# docs/testing.md names the variables that hold the controllers.
test-controllers: build
	SHM_INJECTOR=build/shm-injector $(with) test,cluster scripts/test-on-node tests/e2e/controllers

# The last release, for tests and benchmarks that run it beside this code. It has a toolchain of
# its own, since two lists of packages would take turns to reinstall a shared one.
previous_release := 69e2eed
build/previous/build/shm-injector:
	mkdir -p build/previous
	git archive $(previous_release) | tar -x -C build/previous
	env -u TOOLCHAIN_DIR $(MAKE) -C build/previous build

build-asan:
	$(with) build scripts/build asan all

test-asan: build-asan
	$(with) build ctest --test-dir build/asan --output-on-failure
	SHM_INJECTOR=build/asan/shm-injector $(pytest) tests/e2e/cli tests/e2e/server

test-tsan:
	$(with) build scripts/build tsan shm-injector
	TSAN_OPTIONS=suppressions=$(CURDIR)/tests/tsan-suppressions.txt \
		SHM_INJECTOR=build/tsan/shm-injector $(pytest) \
		tests/e2e/apiserver/test_certificates.py tests/e2e/apiserver/test_crowding.py \
		tests/e2e/server/test_capacity.py tests/e2e/server/test_certificate_files.py \
		tests/e2e/server/test_shutdown.py

fuzz:
	$(with) fuzz,build scripts/fuzz

lint:
	$(with) lint,build scripts/lint
	$(with) lint,release actionlint
	$(with) cluster scripts/render-manifests --check

# Three times as slow, but only a file by itself shows a missing include or an unused `using`.
lint-each-file:
	$(with) lint,build scripts/lint tidy

format:
	$(with) lint scripts/lint format

manifests:
	$(with) test python scripts/render_platforms.py
	$(with) test python scripts/render_settings.py
	$(with) test python scripts/render_values.py
	$(with) cluster scripts/render-manifests

archive: build
	$(with) build scripts/archive

package: build
	$(with) build,cluster scripts/package

image:
	scripts/image

publish-image publish-index publish-archives:
	scripts/publish $(@:publish-%=%)

publish-chart:
	$(with) cluster scripts/publish chart

bench: build build/previous/build/shm-injector
	PYTHONPATH=tests $(with) bench,test,cluster python -m bench $(BENCH_FLAGS)

clean:
	rm -rf build dist
