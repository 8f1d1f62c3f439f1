# make demo   bundle the example's assets, and read them from a small C program

GAME_OUT := $(BUILD)/examples/assets
EXAMPLES += $(BUILD)/examples/demo

.PHONY: demo
ifeq ($(filter deps,$(MAKECMDGOALS)),)
demo: $(BUILD)/examples/demo $(GAME_OUT)/game.keb
	$^

$(BUILD)/examples/demo: $(BUILD)/obj/examples/game/demo.o $(BUILD)/libke-runtime.a
	$(LINK) $(RUNTIME_LIBS) -lm

$(GAME_OUT)/game.keb: $(BUILD)/ke-assets force
	$< bundle examples/game/assets -o $(GAME_OUT) --cache $(BUILD)/examples/cache
endif
