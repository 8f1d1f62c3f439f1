test_PACKAGES    += nginx-light openssl
bench_PACKAGES   += nginx-light
interop_PACKAGES += nginx-light openssl curl munge slurmctld slurmd slurm-client
