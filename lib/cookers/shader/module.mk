COOKERS  += shader
PACKAGES += glslang-dev spirv-tools libspirv-cross-c-shared-dev

# Each library comes from the first folder that has it, in the linker's order. There an archive
# wins: a shared library would be loaded and relocated on every start.
SHADER_FOLDER := $(patsubst -L%,%,$(filter -L%,$(LDFLAGS))) \
                 $(subst :, ,$(shell $(CC) -print-search-dirs | sed -n 's/^libraries: =//p'))

# $(call shader_library,NAMES) is the first file that one of NAMES has. $(call shader_parts,FILE,
# NAMES) are those of NAMES that lie beside FILE, since releases split their code differently.
shader_library = $(firstword $(wildcard $(foreach folder,$(SHADER_FOLDER), \
                     $(1:%=$(folder)/lib%.a) $(1:%=$(folder)/lib%$(SHARED_SUFFIX)))))
shader_parts   = $(foreach name,$(2),$(firstword $(wildcard \
                     $(dir $(1))lib$(name)$(suffix $(1)) $(dir $(1))lib$(name).a)))

SHADER_GLSLANG := $(call shader_library,glslang)
SHADER_TOOLS   := $(call shader_library,SPIRV-Tools-opt)
SHADER_CROSS   := $(call shader_library,spirv-cross-c spirv-cross-c-shared)
SHADER_NEEDED  := $(SHADER_GLSLANG) $(call shader_library,glslang-default-resource-limits) \
                  $(SHADER_TOOLS) $(call shader_parts,$(SHADER_TOOLS),SPIRV-Tools) $(SHADER_CROSS)

ifeq ($(words $(SHADER_NEEDED)),5)
SHADER_LIBS := $(SHADER_NEEDED) \
    $(call shader_parts,$(SHADER_GLSLANG),SPIRV MachineIndependent GenericCodeGen OSDependent OGLCompiler) \
    $(call shader_parts,$(filter %.a,$(SHADER_CROSS)),$(addprefix spirv-cross-,glsl hlsl msl cpp reflect core))
FEATURES  += KE_HAVE_SHADER_COMPILER
ifeq ($(SYSTEM),macos)
# Its linker knows neither groups nor -l:, and searches every archive again by itself.
COOK_LIBS += $(SHADER_LIBS) -lstdc++
else
COOK_LIBS += -Wl,--start-group $(addprefix -l:,$(notdir $(SHADER_LIBS))) -Wl,--end-group -lstdc++
endif
else
LEFT_OUT += $(filter-out $(addprefix %/,decode.c entry_points.c plan.c shader.c source.c syntax.c write.c), \
                $(wildcard lib/cookers/shader/*.c lib/cookers/shader/link/*.c lib/cookers/shader/*.cpp))
endif

# glslang is built without type information, which the sanitizers' check of virtual calls needs.
$(BUILD)/obj/lib/cookers/shader/compiler.%: OWN_FLAGS += -fno-rtti -fno-sanitize=vptr
