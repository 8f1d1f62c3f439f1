BCN_ISA := $(BUILD)/obj/lib/bcn/isa
BCN_CPU := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

ifneq ($(BCN_CPU),x86_64)
LEFT_OUT += lib/bcn/isa/avx2.c lib/bcn/isa/sse4.c
endif
ifneq ($(BCN_CPU),aarch64)
LEFT_OUT += lib/bcn/isa/neon.c
endif

# The kernels count on -O3 to unroll their loops over channels, and are vectors already.
$(BCN_ISA)/%: OWN_FLAGS += $(if $(SANITIZE),-O1,-O3) -fno-tree-vectorize
$(BCN_ISA)/avx2.%: OWN_FLAGS += -mavx2
$(BCN_ISA)/sse4.%: OWN_FLAGS += -msse4.1
