# make wasm   zstd, xxHash and meshoptimizer for emscripten, beside the one-file runtime
# make web    the npm package

JS       := lib/bindings/js
JS_GLUE  := $(wildcard $(JS)/wasm/*.c)
LEFT_OUT += $(JS_GLUE)

wasm_PACKAGES := emscripten dpkg-dev python3
web_PACKAGES  := $(wasm_PACKAGES) esbuild libogg-dev
web_NPM       := typescript@5.9.3 @types/three@0.188.0
lint_NPM      += $(web_NPM) eslint@9.39.5 @eslint/js@9.39.5 typescript-eslint@8.79.0 \
                 globals@14.0.0

ifeq ($(filter deps,$(MAKECMDGOALS)),)
WASM     := $(BUILD)/wasm
WEB      := $(BUILD)/web
SOURCES  := $(BUILD)/debian-sources
NPM_BIN  := tests/node_modules/.bin
JS_FILES := $(wildcard $(JS)/src/*.ts $(JS)/src/*/*.ts)
TARBALL   = $(WEB)/ke-assets-$(RELEASE).tgz

# Debian's emcc needs Debian's modules, whichever node is installed.
EMCC = @mkdir -p $(@D); echo "  emcc $@"; \
       NODE_PATH=/usr/share/nodejs emcc -msimd128 -ffp-contract=off -fno-math-errno -DNDEBUG

.PHONY: wasm web
wasm: $(WASM)/libke-deps.a $(BUILD)/dist/ke_assets.c

$(WASM)/include/zstd.h: $(JS)/module.mk
	@.make/debian-sources.sh $(SOURCES) libzstd xxhash meshoptimizer libogg libvorbis libsodium
	@mkdir -p $(@D)
	@cp $(SOURCES)/xxhash/xxhash.h $(SOURCES)/meshoptimizer/src/meshoptimizer.h \
	    $(SOURCES)/libzstd/lib/zstd_errors.h $(SOURCES)/libzstd/lib/zstd.h $(@D)

# Only the decoders, and of zstd's alternatives only one each.
WASM_DEPS := xxhash/xxhash.c \
    $(patsubst %,meshoptimizer/src/%.cpp,vertexcodec indexcodec vertexfilter) \
    $(patsubst %,libzstd/lib/common/%.c,entropy_common error_private fse_decompress xxhash zstd_common) \
    $(patsubst %,libzstd/lib/decompress/%.c,huf_decompress zstd_ddict zstd_decompress zstd_decompress_block)

$(WASM)/deps/%.o: $(WASM)/include/zstd.h $(JS)/module.mk
	$(EMCC) -Os -w -DZSTD_NO_TRACE -DHUF_FORCE_DECOMPRESS_X1 -DZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT \
	    -DZSTD_STRIP_ERROR_STRINGS -DZSTD_NO_INLINE -DXXH_NO_INLINE_HINTS -c $(SOURCES)/$* -o $@

$(WASM)/libke-deps.a: $(WASM_DEPS:%=$(WASM)/deps/%.o)
	@rm -f $@
	@emar qcs $@ $^

$(WASM)/dist/%.o: $(BUILD)/dist/ke_assets.c $(WASM)/include/zstd.h $(JS)/module.mk
	$(EMCC) -Os $(OWN_FLAGS) -std=c11 -DKE_NO_LINK -DKE_WITH_MESHOPTIMIZER -I$(WASM)/include \
	    -c $(BUILD)/dist/$*.c -o $@

$(WASM)/glue/%.o: $(JS)/wasm/%.c $(JS)/wasm/js.h $(wildcard lib/include/ke/*.h) $(WASM)/include/zstd.h
	$(EMCC) -Os -std=c11 $(C_WARNINGS) -Ilib/include -I$(WASM)/include -c $< -o $@

LINK_WASM = $(EMCC) --no-entry -sSTANDALONE_WASM -sWASM_BIGINT -sWARN_ON_UNDEFINED_SYMBOLS=0 \
            -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=2MB -sTOTAL_STACK=512KB $^ -o $@

$(WEB)/package/ke-assets.wasm: $(filter-out %/seal.o %/vorbis.o,$(JS_GLUE:$(JS)/wasm/%.c=$(WASM)/glue/%.o)) \
        $(patsubst %,$(WASM)/dist/%.o,ke_assets transcode/transcode transcode/kernels_wasm) \
        $(WASM)/libke-deps.a
	$(LINK_WASM) -O2

VORBIS_SOURCES := $(patsubst %,libogg/src/%.c,bitwise framing) \
    $(patsubst %,libvorbis/lib/%.c,bitrate block codebook envelope floor0 floor1 info lpc lsp mapping0 \
        mdct psy registry res0 sharedbook smallft synthesis vorbisfile window)

# libogg's configure would write config_types.h, and the system's copy names only standard types.
$(WASM)/vorbis.o: lib/runtime/audio/codec_vorbis.c $(BUILD)/dist/ke_assets.c $(WASM)/include/zstd.h
	@cp /usr/include/ogg/config_types.h $(SOURCES)/libogg/include/ogg
	$(EMCC) -Os -w -Ilib -Ilib/include -I$(SOURCES)/libogg/include -I$(SOURCES)/libvorbis/include \
	    -r $< $(addprefix $(SOURCES)/,$(VORBIS_SOURCES)) -o $@

# -O2 would take four times as long to link, for 5% of the size.
$(WEB)/package/ke-assets-vorbis.wasm: $(addprefix $(WASM)/,glue/js.o glue/vorbis.o dist/ke_assets.o \
        vorbis.o libke-deps.a)
	$(LINK_WASM) -O1 -Wl,--strip-all

# Of libsodium, only the portable code of the constructions that a seal uses.
SODIUM       := $(SOURCES)/libsodium/src/libsodium
SODIUM_FLAGS := $(addprefix -isystem ,$(SODIUM)/include $(SODIUM)/include/sodium)
SODIUM_PARTS := sodium/codecs sodium/utils crypto_verify/sodium/verify \
    crypto_aead/xchacha20poly1305/sodium/aead_xchacha20poly1305 crypto_core/hchacha20/core_hchacha20 \
    $(addprefix crypto_stream/chacha20/,stream_chacha20 ref/chacha20_ref) \
    $(addprefix crypto_onetimeauth/poly1305/,onetimeauth_poly1305 donna/poly1305_donna) \
    $(addprefix crypto_generichash/,crypto_generichash \
        $(addprefix blake2b/ref/,generichash_blake2b blake2b-ref blake2b-compress-ref)) \
    $(addprefix crypto_kdf/,crypto_kdf blake2b/kdf_blake2b) \
    $(addprefix crypto_sign/,crypto_sign ed25519/ref10/open ed25519/ref10/sign) \
    crypto_core/ed25519/ref10/ed25519_ref10 crypto_hash/sha512/cp/hash_sha512_cp

# libsodium's configure would write version.h, and its copy for MSVC is the same.
$(WASM)/seal.o: $(wildcard lib/runtime/seal/*.c) $(BUILD)/dist/ke_assets.c $(WASM)/include/zstd.h
	@cp $(SOURCES)/libsodium/builds/msvc/version.h $(SODIUM)/include/sodium
	$(EMCC) -O2 -w -DCONFIGURED -DNATIVE_LITTLE_ENDIAN -DHAVE_WEAK_SYMBOLS -I. -Ilib -Ilib/include \
	    $(SODIUM_FLAGS) -r $(filter lib/%,$^) $(SODIUM_PARTS:%=$(SODIUM)/%.c) -o $@

$(WEB)/package/ke-assets-seal.wasm: $(addprefix $(WASM)/,glue/js.o glue/seal.o dist/ke_assets.o \
        seal.o libke-deps.a)
	$(LINK_WASM) -O1 -Wl,--strip-all

# The worker's code is a string in the module, so it starts from any origin and after any bundler.
ESBUILD := esbuild --bundle --target=es2022 --log-level=warning
$(WEB)/package/ke-assets.js: $(JS_FILES)
	@mkdir -p $(@D)
	@$(ESBUILD) $(JS)/src/worker.ts --minify >$(WEB)/worker.txt
	@$(ESBUILD) $(JS)/src/index.ts --format=esm --alias:worker-source=$(abspath $(WEB))/worker.txt \
	    --outfile=$@

$(WEB)/package/types/index.d.ts: $(JS_FILES)
	@rm -rf $(@D)
	@$(NPM_BIN)/tsc -p $(JS) --noCheck --noEmit false --declaration --emitDeclarationOnly --outDir $(@D)

web: $(addprefix $(WEB)/package/,ke-assets.wasm ke-assets-seal.wasm ke-assets-vorbis.wasm ke-assets.js \
        types/index.d.ts)
	@sed 's/"0.0.0"/"$(RELEASE)"/' $(JS)/package.json >$(WEB)/package/package.json
	@cp $(JS)/README.md $(WEB)/package
	@chmod -x $(WEB)/package/*.wasm
	@tail -n +1 $(addprefix $(SOURCES)/,libzstd/LICENSE xxhash/LICENSE meshoptimizer/LICENSE.md) \
	    $(addprefix $(SOURCES)/,libogg/COPYING libvorbis/COPYING libsodium/LICENSE) \
	    /usr/share/doc/emscripten/copyright | sed 's|$(SOURCES)/||' >$(WEB)/package/NOTICES
	@tar -czf $(TARBALL) -C $(WEB) --sort=name --mtime=@499162500 --owner=0 --group=0 package
	@echo "  pack $(TARBALL)"

lint: lint-js
.PHONY: lint-js
lint-js: $(patsubst %.c,$(BUILD)/obj/%.tidy,$(if $(FILES),$(filter $(FILES),$(JS_GLUE)),$(JS_GLUE)))
	@$(call run_on,$(NPM_BIN)/eslint -c .make/eslint.config.mjs,$(JS_LINTED))
	@$(if $(filter $(JS)/% examples/web/%,$(JS_LINTED)),$(NPM_BIN)/tsc -p examples/web)
JS_LINTED = $(filter %.ts %.js %.mjs,$(filter $(JS)/% examples/web/% tests/web/% tests/bench/web% tests/interop/web% .make/%,$(FILES)))
endif
