test_PACKAGES    += gltfpack
interop_PACKAGES += assimp-testmodels nodejs
interop_NPM      += gltf-validator@2.0.0-dev.3.10 mikktspace@1.1.1 three@0.188.0
