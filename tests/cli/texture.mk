test_PACKAGES += libosmesa6 python3-png
test_NPM      += ktx-parse@2.0.0
