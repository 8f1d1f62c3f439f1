interop_PACKAGES += fish zsh
