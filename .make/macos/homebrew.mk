# Where the libraries come from on macOS. man/installing.md describes it.

BREW_PREFIX  ?= $(shell brew --prefix)
BREW_PREFIX  := $(BREW_PREFIX)
MACOS_PREFIX ?= $(abspath $(BUILD))/libraries

# Homebrew leaves these out of its common folders, since macOS has older ones.
KEGS     := curl expat libarchive
FORMULAS := $(KEGS) pkgconf zstd xxhash libsodium utf8proc jansson pcre2 \
            isa-l jpeg-turbo webp libtiff libpng openexr little-cms2 qhull assimp draco \
            libsndfile libvorbis opusfile libopusenc mpg123 libebur128 freetype harfbuzz \
            glslang spirv-tools spirv-cross

INSTALL_PACKAGES = brew install --quiet $(FORMULAS) && \
                   CXX='$(CXX)' AR='$(AR)' .make/macos/libraries.sh '$(MACOS_PREFIX)'

MACOS_FOLDERS := $(MACOS_PREFIX) $(KEGS:%=$(BREW_PREFIX)/opt/%) $(BREW_PREFIX)
override CPPFLAGS += $(MACOS_FOLDERS:%=-isystem %/include)
override LDFLAGS  += $(MACOS_FOLDERS:%=-L%/lib)
# For the two that are loaded on first use.
SYSTEM_LIBS += $(foreach keg,curl libarchive,-Wl,-rpath,$(BREW_PREFIX)/opt/$(keg)/lib)

# libastcenc cannot tell its version, so the checksum of its file stands for that.
override ASTCENC_VERSION := $(firstword $(shell cat $(MACOS_FOLDERS:%=%/lib/libastcenc.*) 2>/dev/null | cksum))
