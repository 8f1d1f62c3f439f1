# Installing and packaging. man/installing.md lists what goes where.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
RELEASE = $(shell sed -n 's/^\#define KE_VERSION "\(.*\)"/\1/p' lib/include/ke/core.h)
# In the shared libraries' names. It rises only if a program built earlier could no longer run.
ABI    := 0

LIBRARIES :=
# $(call library,NAME,OBJECTS,SYSTEM LIBRARIES)
define library
LIBRARIES    += $(1)
$(1)_OBJECTS := $(2)
$(1)_NEEDS   := $(strip $(3))
$(BUILD)/lib/lib$(1).a $(BUILD)/lib/lib$(1).so: $(2)
endef

# Each part of the runtime that needs a further library is a library of its own, so that a game
# depends only on what it calls.
part = $(eval $(call library,ke-runtime-$(1),$(call objects,lib/runtime/$(2)),$(3)))
$(call part,mesh,model/mesh_decode.c,-lmeshoptimizer)
$(call part,zip,zip/source_zip.c,-larchive)
$(call part,seal,seal/*.c,-lsodium)
$(call part,vorbis,audio/codec_vorbis.c,-lvorbisfile)
$(call part,opus,audio/codec_opus.c,-lopusfile)
$(call part,mp3,audio/codec_mp3.c,-lmpg123)
$(call part,codecs,audio/codec_*.c,-lvorbisfile -lopusfile -lmpg123)

# The transcoder needs none, but is many times the size of the core.
TRANSCODE_OBJECTS := $(call objects,lib/transcode/*.c lib/transcode/*/*.c \
                                    lib/blocks/*.c lib/blocks/*/*.c)
$(eval $(call library,ke-runtime-transcode,$(TRANSCODE_OBJECTS),))
$(BUILD)/libke-runtime-transcode.a: $(TRANSCODE_OBJECTS)
all: $(BUILD)/libke-runtime-transcode.a
$(BUILD)/dist/ke_assets.c: $(wildcard $(addsuffix /*.[ch],lib/transcode lib/transcode/* \
                                                          lib/blocks lib/blocks/*))

CORE_OBJECTS := $(filter-out $(foreach name,$(LIBRARIES),$($(name)_OBJECTS)),$(RUNTIME_OBJECTS))
$(eval $(call library,ke-runtime,$(CORE_OBJECTS),$(RUNTIME_LIBS) -lm))
$(eval $(call library,ke-cook,$(COOK_OBJECTS),$(ALL_LIBS)))

BUILT_LIBRARIES := $(foreach name,$(LIBRARIES),$(if $($(name)_OBJECTS),$(name)))

.PHONY: installable installable-files install uninstall deb portable

# All that is installed is position-independent, and built apart from the ordinary objects.
installable:
	$(if $(filter macos,$(SYSTEM)),$(error there is no make install on macOS; copy $(BUILD)/ke-assets))
	@+$(MAKE) BUILD=$(BUILD)/pic PIC=1 installable-files

ifdef PIC
CODEGEN += -fPIC -fno-semantic-interposition

installable-files: $(BUILD)/ke-assets dist $(foreach name,$(BUILT_LIBRARIES), \
        $(addprefix $(BUILD)/lib/,lib$(name).a lib$(name).so $(name).needs))

# An archive gives only what is called, so this one keeps the parts, as the ordinary one does.
$(BUILD)/lib/libke-runtime.a: $(RUNTIME_OBJECTS)
$(BUILT_LIBRARIES:%=$(BUILD)/lib/lib%.a): | $(BUILD)/lib
$(BUILD)/lib:
	@mkdir -p $@

$(BUILD)/lib/%.needs: force | $(BUILD)/lib
	@echo '$($*_NEEDS)' >$@

# The core exports none of its internals, so a part takes a hidden copy of those that it calls.
# That is sound because the runtime has no global state.
$(filter $(BUILD)/lib/libke-runtime-%,$(BUILT_LIBRARIES:%=$(BUILD)/lib/lib%.so)): \
        $(BUILD)/lib/libke-runtime.a

$(BUILD)/lib/lib%.so: .make/exports.map
	$(LINK) $($*_NEEDS) $(RUNTIME_LIBS) -lm -shared -Wl,-soname,lib$*.so.$(ABI) \
	    -Wl,--version-script=$<,--exclude-libs=ALL,--gc-sections,-Bsymbolic-functions,-z,defs
endif

install uninstall deb: export KE_INSTALL_FROM := $(BUILD)/pic
install uninstall deb: export KE_RELEASE = $(RELEASE)
install uninstall deb: export KE_ABI := $(ABI)
install deb:           export KE_LIBRARIES := $(BUILT_LIBRARIES)
uninstall:             export KE_LIBRARIES := $(LIBRARIES)
install uninstall:     export PREFIX := $(PREFIX)
install uninstall:     export LIBDIR := $(LIBDIR)

install: installable
install uninstall:
	@.make/install.sh $@

deb: installable
	@.make/deb.sh $(BUILD)

# The old kind of run path also serves the libraries' own needs and those that are loaded later.
# Unlike LD_LIBRARY_PATH, it does not reach the commands that the tool runs.
$(BUILD)/portable/ke-assets: $(CMD_OBJECTS) $(BUILD)/libke-cook.a
	$(LINK) $(ALL_LIBS) -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib'

portable: $(BUILD)/portable/ke-assets
	@CC='$(CC)' .make/portable.sh $(BUILD) $(RELEASE) $(PACKAGES) $(portable_PACKAGES)
