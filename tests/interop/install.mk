interop_PACKAGES += cmake ninja-build dpkg-dev
