test_PACKAGES += libosmesa6
