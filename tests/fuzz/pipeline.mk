# See tests/support/small_tree.h.
$(BUILD)/tests/fuzz/state $(BUILD)/tests/fuzz/cache_entry: \
    OWN_LIBS += -Wl,--wrap=kei_folder_sync_all,--wrap=kei_folder_sync_names
