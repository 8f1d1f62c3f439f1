ifneq ($(filter lib/runtime/model/mesh_decode.c,$(LEFT_OUT)),)
LEFT_OUT += tests/fuzz/view_model.c
endif
ifneq ($(filter lib/runtime/assets/source_zip.c,$(LEFT_OUT)),)
LEFT_OUT += tests/fuzz/zip.c
endif
