# The tool for Windows, cross-built. man/windows.md describes it.

MINGW          := x86_64-w64-mingw32
WINDOWS_BUILD  := $(BUILD)/windows
WINDOWS_PREFIX ?= $(abspath $(WINDOWS_BUILD))/libraries

windows-os_PACKAGES := gcc-mingw-w64-x86-64-posix
windows_PACKAGES    := g++-mingw-w64-x86-64-posix nasm dpkg-dev cmake ninja-build zip python3 \
                       spirv-headers
interop_PACKAGES    += $(windows_PACKAGES)

ifeq ($(filter deps,$(MAKECMDGOALS)),)
.PHONY: windows windows-libraries windows-os

WINDOWS_MAKE = C_INCLUDE_PATH=$(WINDOWS_PREFIX)/include CPLUS_INCLUDE_PATH=$(WINDOWS_PREFIX)/include \
    PKG_CONFIG_LIBDIR=$(WINDOWS_PREFIX)/lib/pkgconfig $(MAKE) BUILD=$(WINDOWS_BUILD) SANITIZE= \
    CC=$(MINGW)-gcc-posix CXX=$(MINGW)-g++-posix AR=$(MINGW)-ar \
    CPPFLAGS='-DXML_STATIC -DUTF8PROC_STATIC -DPCRE2_STATIC' LDFLAGS='-L$(WINDOWS_PREFIX)/lib -static' \
    LDLIBS='-Wl,--start-group $(WINDOWS_PREFIX)/lib/*.a -Wl,--end-group' \
    ASTCENC_VERSION=$(file <$(WINDOWS_PREFIX)/astcenc.version)

windows-libraries:
	@.make/windows/libraries.sh $(WINDOWS_PREFIX)

windows: windows-libraries
	@+$(WINDOWS_MAKE) all dist
	@cp $(WINDOWS_PREFIX)/bin/*.dll $(WINDOWS_BUILD)
	@.make/windows/package.sh $(WINDOWS_BUILD) $(WINDOWS_PREFIX) $(RELEASE)

interop: $(if $(shell command -v $(MINGW)-g++-posix),windows)

# Needs none of the libraries, so CI can afford it.
windows-os:
	@+$(MAKE) BUILD=$(BUILD)/windows-os CC=$(MINGW)-gcc-posix CXX=false CFLAGS=-O1 SANITIZE= \
	    $(patsubst %.c,$(BUILD)/windows-os/obj/%.o,$(wildcard lib/os/windows/*.c lib/os/windows/*/*.c))
endif
