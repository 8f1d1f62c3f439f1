# Each .c file here is a fuzz target. `make fuzz` runs them under libFuzzer, and `make test` replays
# their inputs.

fuzz_PACKAGES += clang libclang-rt-dev llvm

FUZZ_TARGETS  = $(basename $(notdir $(filter-out $(LEFT_OUT),$(wildcard tests/fuzz/*.c))))
FUZZ_PROGRAMS = $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%)
FUZZ         ?= $(FUZZ_TARGETS)
FUZZ_SECONDS ?= 300

export KE_FUZZ_TARGETS = $(FUZZ_TARGETS)


# See tests/support/small_tree.h.
$(BUILD)/tests/fuzz/state $(BUILD)/tests/fuzz/cache_entry: \
    OWN_LIBS += -Wl,--wrap=kei_sync_list_flush,--wrap=kei_folder_sync_names

# $(call needs,TARGET,FEATURES) leaves a target out where one of its features is missing.
needs = $(if $(filter-out $(FEATURES),$(2)),tests/fuzz/$(1).c)

LEFT_OUT += $(call needs,png,KE_HAVE_ISAL)
LEFT_OUT += $(call needs,images,KE_HAVE_JPEG KE_HAVE_WEBP)
LEFT_OUT += $(call needs,sound_source,KE_HAVE_AUDIO)
LEFT_OUT += $(call needs,font_source,KE_HAVE_FONTS)
LEFT_OUT += $(call needs,code_scan,KE_HAVE_SHADER_COMPILER)
LEFT_OUT += $(call needs,gltf,KE_HAVE_MESHOPTIMIZER)
LEFT_OUT += $(call needs,mesh_text,KE_HAVE_MESHOPTIMIZER)
LEFT_OUT += $(call needs,view_model,KE_HAVE_MESHOPTIMIZER)
ifneq ($(filter lib/runtime/zip/source_zip.c,$(LEFT_OUT)),)
LEFT_OUT += tests/fuzz/zip.c
endif
