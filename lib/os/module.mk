# A system's back end is made of some of the folders here, and the others are left out.
SYSTEM ?= $(if $(findstring mingw,$(shell $(CC) -dumpmachine)),windows,linux)

linux_FOLDERS   := linux posix
windows_FOLDERS := windows

LEFT_OUT += $(filter-out $($(SYSTEM)_FOLDERS:%=lib/os/%/%),$(wildcard lib/os/*/*.c lib/os/*/*/*.c))

ifeq ($(SYSTEM),windows)
EXE            := .exe
SYSTEM_C_FLAGS := -Ilib/os/windows/libc -include extensions.h
# GCC does not align the stack for AVX on Windows.
SYSTEM_CODEGEN := -D_WIN32_WINNT=0x0a00 -DWIN32_LEAN_AND_MEAN= -Wa,-muse-unaligned-vector-move
# The stack is as large as on Linux.
SYSTEM_LIBS    := -lstdc++ -lws2_32 -lbcrypt -Wl,--stack,0x800000
endif
