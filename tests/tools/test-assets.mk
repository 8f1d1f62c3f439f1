# The real command line, with one more cooker slipped in as the pipeline opens.
$(BUILD)/tests/tools/test-assets: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard cmd/*.c))
$(BUILD)/tests/tools/test-assets: OWN_LIBS += -Wl,--wrap=kei_pipeline_open,--wrap=ke_cook_main
$(BUILD)/tests/tools/test-assets: $(BUILD)/obj/tests/support/worker_faults.o
$(BUILD)/tests/tools/test-assets: OWN_LIBS += \
    -Wl,--wrap=kei_worker_main,--wrap=kei_file_write,--wrap=kei_file_close,--wrap=kei_ipc_send
$(BUILD)/tests/tools/test-assets: $(BUILD)/obj/tests/support/files_in_use.o
$(BUILD)/tests/tools/test-assets: OWN_LIBS += -Wl,--wrap=rename,--wrap=unlink,--wrap=remove
test_PACKAGES += python3-jsonschema xxhash strace git procps
