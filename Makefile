# make               build/ke-assets, and the libraries build/libke-*.a
# make deps [GOAL]   install the apt or Homebrew packages that GOAL needs, then make it
# make demo          bundle the example game and load it from C
# make game          play it (SDL2, OpenGL); make game-live reloads what you save
# make dist          the runtime as one .c and one .h
# make csharp        the C# library, with Mono; make nuget packs it for .NET
# make web           the npm package, in build/web; make web-game serves an example of it
# make wasm          the libraries that a C game needs under emscripten
# make install       into PREFIX (/usr/local), below DESTDIR; make uninstall removes it
# make deb           a Debian package of the same, in build/
# make portable      a tarball for Linux that needs no packages, in build/
# make windows       build/windows/ke-assets.exe and a ZIP, with mingw-w64
# make test          the quick tests; TESTS="tests/cli/cook.bats ..." picks some
# make test-web      the npm package, in Node and in Chromium
# make test-plain    the same as make test, with the back end of macOS and the BSDs
# make test-windows  the tests of the command line, with ke-assets.exe under Wine
# make interop       the slow tests: other platforms and real servers
# make fuzz          every parser under libFuzzer; FUZZ="png json" picks some, FUZZ_SECONDS=300
# make bench         speed and size beside the peers; BENCH=name picks one, DIR=folder the input
# make lint          formatter, linters and type checks; FILES="..." picks some
# make reference     write the reference of settings and the config's schema again
#
# SANITIZE=address,undefined, WERROR=1 and SYSTEM change how all of them compile; give each its own BUILD.
# A folder's module.mk adds the packages, libraries and flags that only that folder needs.

ifeq ($(filter 3.%,$(MAKE_VERSION)),$(MAKE_VERSION))
$(error this needs GNU Make 4; on macOS, run "brew install make" and then use gmake)
endif

BUILD  ?= build
CFLAGS ?= -O2 -g
CORPUS ?= ../shared/corpus
PYTHON ?= /usr/bin/python3

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
endif

# $(call have,HEADER) is non-empty where an optional library is installed.
have = $(shell $(CXX) -x c++ -M $(CPPFLAGS) -include $(1) $(2) /dev/null >/dev/null 2>&1 && echo yes)

PACKAGES      := build-essential pkg-config libzstd-dev libxxhash-dev libutf8proc-dev libjansson-dev \
                 libexpat1-dev
test_PACKAGES := bats jq libcmocka-dev python3 python3-numpy python3-pil
lint_PACKAGES := clang clang-format clang-tidy shellcheck pyflakes3 mypy mandoc lua-check
portable_PACKAGES := ca-certificates
RUNTIME_LIBS  := -lzstd -lxxhash -lpthread
COOK_LIBS     := -lutf8proc -ljansson -lexpat
FEATURES      :=
COOKERS       :=

include lib/os/module.mk $(sort $(filter-out lib/os/%,$(wildcard lib/*/module.mk lib/*/*/module.mk)))
include $(sort $(wildcard tests/*/*.mk examples/*.mk examples/*/*.mk)) .make/csharp.mk .make/windows/windows.mk

ifneq ($(filter deps,$(MAKECMDGOALS)),)
include .make/deps.mk
else
include .make/build.mk .make/check.mk .make/install.mk
endif
