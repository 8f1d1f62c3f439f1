# How everything is compiled and linked.

WARNINGS   := -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wundef -Wvla \
              -Wwrite-strings $(if $(WERROR),-Werror)
C_WARNINGS := $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
INCLUDES   := -Ilib/include -Ilib -I. -I$(BUILD)/gen -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
# Without contraction, floating point gives the same bytes on every instruction set.
CODEGEN    := -ffp-contract=off -fno-math-errno -fvisibility=hidden -pthread $(SANITIZERS) \
              $(SYSTEM_CODEGEN)
FLAG_FILES := .make/build.mk $(filter lib/%.mk,$(MAKEFILE_LIST))

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(filter-out $(LEFT_OUT),$(wildcard $(1)))))

RUNTIME_OBJECTS := $(call objects,lib/runtime/*.c lib/runtime/*/*.c)
COOK_OBJECTS    := $(call objects,lib/*/*.c lib/*/*/*.c lib/*/*/*/*.c lib/*/*/*/*/*.c \
                                  lib/*/*/*.cpp lib/*/*/*/*.cpp)
CMD_OBJECTS     := $(call objects,cmd/*.c)

LINK = @mkdir -p $(@D); echo "  link $@"; \
       $(CC) $(CFLAGS) $(CODEGEN) $(LDFLAGS) $(ONLY_USED_LIBS) -o $@ \
       $(filter %.o,$^) $(filter %.a,$^) $(OWN_LIBS)
ALL_LIBS = $(COOK_LIBS) $(RUNTIME_LIBS) $(LDLIBS) $(SYSTEM_LIBS) -lm

.PHONY: all clean force
all: $(BUILD)/ke-assets$(EXE) $(BUILD)/libke-runtime.a $(BUILD)/libke-cook.a

clean:
	rm -rf $(BUILD)

$(BUILD)/ke-assets$(EXE): $(CMD_OBJECTS) $(BUILD)/libke-cook.a
	$(LINK) $(ALL_LIBS)

$(BUILD)/libke-runtime.a: $(RUNTIME_OBJECTS)
$(BUILD)/libke-cook.a: $(COOK_OBJECTS)
$(BUILD)/%.a:
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c $(FLAG_FILES) | $(BUILD)/gen/build_config.h
	@mkdir -p $(@D); echo "  cc   $<"
	@$(CC) -std=c11 $(INCLUDES) $(SYSTEM_C_FLAGS) $(CPPFLAGS) $(C_WARNINGS) $(CODEGEN) $(CFLAGS) $(OWN_FLAGS) \
	    -MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.cpp $(FLAG_FILES) | $(BUILD)/gen/build_config.h
	@mkdir -p $(@D); echo "  c++  $<"
	@$(CXX) -std=c++17 $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(CODEGEN) $(CFLAGS) $(OWN_FLAGS) \
	    -MMD -MP -c $< -o $@

# The bytes of its prerequisites, as the initialiser of a C array.
$(BUILD)/gen/%.inc:
	@mkdir -p $(@D)
	@od -An -v -tu1 $^ | sed 's/[0-9][0-9]*/&,/g' >$@

# Rewritten only when its text changes, so that it rebuilds only what it must.
$(BUILD)/gen/build_config.h: force
	@mkdir -p $(@D)
	@{ $(foreach feature,$(FEATURES),echo '#define $(feature) 1';) \
	   echo '#define KE_EACH_COOKER(X) $(foreach name,$(sort $(COOKERS)),X($(name)))'; } >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
