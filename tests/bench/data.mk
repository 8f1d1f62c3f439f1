bench_PACKAGES += jq python3 time
