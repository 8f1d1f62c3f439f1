ifeq ($(call have,archive.h),)
LEFT_OUT += lib/runtime/assets/source_zip.c
$(BUILD)/obj/tests/tools/load_assets.%: OWN_FLAGS += -DWITHOUT_ZIP
endif
