COOKERS  += shader
PACKAGES += glslang-dev spirv-tools libspirv-cross-c-shared-dev

# Releases split glslang into different archives, so take those that exist. All are linked
# statically: as shared libraries they would be loaded and relocated on every start.
SHADER_FOLDER   := $(dir $(shell $(CC) -print-file-name=libglslang.a))
shader_archives  = $(wildcard $(1:%=$(SHADER_FOLDER)lib%.a))
SHADER_NEEDED   := glslang glslang-default-resource-limits SPIRV-Tools-opt SPIRV-Tools spirv-cross-c
SHADER_ARCHIVES := $(call shader_archives,$(SHADER_NEEDED))

ifeq ($(words $(SHADER_ARCHIVES)),$(words $(SHADER_NEEDED)))
SHADER_ARCHIVES += $(call shader_archives,MachineIndependent GenericCodeGen OSDependent OGLCompiler \
                       SPIRV $(addprefix spirv-cross-,glsl hlsl msl cpp reflect core))
FEATURES  += KE_HAVE_SHADER_COMPILER
COOK_LIBS += -Wl,--start-group $(patsubst $(SHADER_FOLDER)lib%.a,-l:lib%.a,$(SHADER_ARCHIVES)) \
             -Wl,--end-group -lstdc++
else
LEFT_OUT += $(addprefix lib/cookers/shader/,compiler.cpp compile.c cross.c link_bindings.c \
                link_ports.c reflect.c spirv.c translate.c variants.c)
endif

# glslang is built without type information, which the sanitizers' check of virtual calls needs.
$(BUILD)/obj/lib/cookers/shader/compiler.%: OWN_FLAGS += -fno-rtti -fno-sanitize=vptr
