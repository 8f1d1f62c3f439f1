test_PACKAGES += git libarchive-tools ninja-build zstd
