BLOCKS_OBJ := $(BUILD)/obj/lib/blocks
BLOCKS_CPU := $(patsubst arm64,aarch64,$(patsubst amd64,x86_64,$(firstword $(subst -, ,$(TARGET)))))

ifneq ($(BLOCKS_CPU),x86_64)
LEFT_OUT += lib/blocks/isa/avx512.c lib/blocks/isa/avx2.c lib/blocks/isa/sse4.c
endif
ifneq ($(BLOCKS_CPU),aarch64)
LEFT_OUT += lib/blocks/isa/neon.c
endif
ifneq ($(BLOCKS_CPU),wasm32)
LEFT_OUT += lib/blocks/isa/wasm.c
endif

# With generic tuning, GCC copies structs of 256-bit vectors in halves, which stalls the next load.
$(BLOCKS_OBJ)/isa/avx2.%: OWN_FLAGS += -mavx2 -mtune=skylake
$(BLOCKS_OBJ)/isa/avx512.%: OWN_FLAGS += -mavx512f -mavx512dq -mavx512bw -mavx512vl -mtune=skylake-avx512 -mprefer-vector-width=512
$(BLOCKS_OBJ)/isa/sse4.%: OWN_FLAGS += -msse4.1

# Loops over channels must unroll, for their vectors to stay in registers; loops over the 16 pixels
# should not. Clang does that by itself. Tracking variables would double the time to compile.
ifneq ($(findstring Free Software,$(shell $(CC) --version)),)
$(BLOCKS_OBJ)/%.o: OWN_FLAGS += -fpeel-loops --param max-completely-peel-times=13
$(BLOCKS_OBJ)/isa/%.o: OWN_FLAGS += -fno-tree-vectorize -fno-var-tracking-assignments
endif

# Sanitized and optimised, the kernels take many times as long to compile as their tests to run.
$(BLOCKS_OBJ)/isa/%.o: OWN_FLAGS += $(if $(SANITIZE),-Og)
