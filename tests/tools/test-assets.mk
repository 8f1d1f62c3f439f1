# The real command line, with one more cooker slipped in as the pipeline opens.
$(BUILD)/tests/tools/test-assets: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard cmd/*.c))
$(BUILD)/tests/tools/test-assets: OWN_LIBS += -Wl,--wrap=kei_pipeline_open
test_PACKAGES += python3-jsonschema xxhash strace git procps
