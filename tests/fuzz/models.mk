# The cookers' shims are C++, whose sanitizer checks the C driver would not link.
$(BUILD)/tests/fuzz/%: OWN_LIBS += $(if $(LIBFUZZER),-fsanitize-link-c++-runtime)

ifeq ($(filter KE_HAVE_MESHOPTIMIZER,$(FEATURES)),)
LEFT_OUT += tests/fuzz/gltf.c
endif
ifeq ($(filter KE_HAVE_ASSIMP,$(FEATURES)),)
LEFT_OUT += tests/fuzz/mesh_text.c
endif
