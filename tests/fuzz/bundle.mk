# `verify` brings in every cooker, and with them the C++ shims.
ifdef LIBFUZZER
$(addprefix $(BUILD)/tests/fuzz/,bundle patch catalog): OWN_LIBS += -fsanitize-link-c++-runtime
endif
