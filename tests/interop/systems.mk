interop_PACKAGES += llvm debootstrap $(portable_PACKAGES)
