EXAMPLES += $(BUILD)/examples/cook_mazes

$(BUILD)/examples/cook_mazes: $(BUILD)/obj/examples/c-cooker/cook_mazes.o $(BUILD)/libke-cook.a
	$(LINK) $(ALL_LIBS)
