bench_PACKAGES += hyperfine unzip zip
