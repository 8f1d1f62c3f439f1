# A system's back end is made of some of the folders here, and the others are left out.
# The Makefile reads this fragment first.
TARGET := $(shell $(CC) -dumpmachine)
system_named = $(if $(findstring $(1),$(TARGET)),$(2))
SYSTEM ?= $(or $(call system_named,mingw,windows),$(call system_named,linux,linux),$(strip \
          $(call system_named,darwin,macos)),$(call system_named,macos,macos),plain)

linux_FOLDERS   := linux posix
plain_FOLDERS   := plain posix
macos_FOLDERS   := macos plain posix
windows_FOLDERS := windows
$(if $($(SYSTEM)_FOLDERS),,$(error SYSTEM must be linux, macos, plain or windows))

LEFT_OUT += $(filter-out $($(SYSTEM)_FOLDERS:%=lib/os/%/%),$(wildcard lib/os/*/*.c lib/os/*/*/*.c))
LEFT_OUT += $(if $(filter linux,$(SYSTEM)),,tests/unit/control_groups_test.c)

SHARED_SUFFIX  := .so
ONLY_USED_LIBS := -Wl,--as-needed

$(foreach folder,plain macos $(if $(filter linux,$(SYSTEM)),,posix),$(BUILD)/obj/lib/os/$(folder)/%): \
    OWN_FLAGS += -include os/plain/newer_calls.h

ifneq ($(filter macos plain,$(SYSTEM)),)
# A thread's stack is as large as on Linux.
$(BUILD)/obj/lib/runtime/platform_posix.%: OWN_FLAGS += -DKEI_LEAST_STACK=0x800000
endif

ifeq ($(SYSTEM),macos)
# A file of macos/ takes the place of its namesake in plain/.
LEFT_OUT       += $(patsubst lib/os/macos/%,lib/os/plain/%,$(wildcard lib/os/macos/*.c))
SYSTEM_C_FLAGS := -include os/macos/libc/extensions.h
# Newer releases of clang object to a constant of an enum in a sum of floats.
SYSTEM_CODEGEN := -Wno-enum-float-conversion
SYSTEM_LIBS    := -liconv
SHARED_SUFFIX  := .dylib
ONLY_USED_LIBS := -Wl,-dead_strip_dylibs
include .make/macos/homebrew.mk
endif

ifeq ($(SYSTEM),windows)
EXE            := .exe
SYSTEM_C_FLAGS := -Ilib/os/windows/libc -include extensions.h
# Games link these without the back end.
$(foreach part,runtime transcode blocks,$(BUILD)/obj/lib/$(part)/%): SYSTEM_C_FLAGS := -Ilib/os/windows/libc
# GCC does not align the stack for AVX on Windows.
SYSTEM_CODEGEN := -D_WIN32_WINNT=0x0a00 -DWIN32_LEAN_AND_MEAN= -Wa,-muse-unaligned-vector-move
# The stack is as large as on Linux.
SYSTEM_LIBS    := -lstdc++ -lws2_32 -lbcrypt -Wl,--stack,0x800000
endif
