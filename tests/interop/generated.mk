interop_PACKAGES += clang cmake mono-mcs
