#!/usr/bin/env bats
# shellcheck disable=SC2154  # `run` sets $stderr

load common
load shader

setup() {
    has_compiler || skip "built without a shader compiler"
    enter_scratch
}

# Starting the compiler costs more than a shader does, so the good cases share one cook.
setup_file() {
    has_compiler || return 0
    cd "$BATS_FILE_TMPDIR" || return
    cp -r "$REPO/tests/data/shaders" src
    cook --cache cache --set shader.targets=spirv,glsl,glsl_es,msl,hlsl -j1 2>messages
}

in_samples() {
    ln -s "$BATS_FILE_TMPDIR/out" out
}

# draws NAME PIXEL [UNIFORM=VALUE]...: in both kinds of GLSL.
draws() {
    shader-dump "$(product "$1")" >dump.json
    for language in glsl glsl_es; do
        same "$("$PYTHON" "$REPO/tests/tools/shader_draw.py" dump.json $language "${@:3}")" "$2"
    done
}

@test "every SPIR-V module is valid for Vulkan 1.0" {
    in_samples
    count=$(validate_all)
    ((count >= 12))
}

@test "OpenGL's loose uniforms stay loose in GLSL, and the stages match by name" {
    in_samples
    draws loose.fs "51 0 153 255" tint=0.2,1,1,1
    same "$(reflect loose.fs '.inputs[] | .name, .location')" "position 0 shade 1"
    same "$(reflect loose.fs '.uniforms[] | .name, .resource')" "mvp 0 tint 2"
    same "$(reflect loose.fs '.resources[] | .kind, .binding')" \
        "loose_uniforms 0 sampled_texture 1 loose_uniforms 2"
}

@test "Vulkan GLSL draws under OpenGL, with blocks, push constants and separate samplers" {
    in_samples
    draws vulkan.frag "102 30 153 255" 'lights[0].colour=0.4,1,1' gain=1
    same "$(reflect vulkan.frag '.resources[] | .name, .set, .binding, (.stages | length)')" \
        "Scene 0 1 2 Push 0 0 1 albedo 1 3 1 smooth_sampler 1 4 1"
    same "$(reflect vulkan.frag '.uniforms[] | .name, .offset, .arrayStride')" \
        "mvp 0 0 lights 64 32 lights[0].position 64 0 lights[0].colour 80 0 gain 0 0"
}

@test "the SPIR-V has the locations and bindings that the reflection gives" {
    in_samples
    code loose.fs vertex spirv | spirv-dis - >vertex.txt
    code loose.fs fragment spirv | spirv-dis - >fragment.txt
    grep -q 'OpDecorate %shade Location 1' vertex.txt
    grep -q 'OpDecorate %blend Location 1' vertex.txt
    grep -q 'OpDecorate %blend Location 1' fragment.txt
    grep -q 'OpDecorate %albedo Binding 1' fragment.txt
}

@test "HLSL with two entry points is a program, matched by semantic" {
    in_samples
    draws both.hlsl "102 0 153 255" tint=0.4,1,1,1
    same "$(reflect both.hlsl '.uniforms[0] | .name, .flags')" "mvp 0"
    same "$(reflect both.hlsl '.inputs[].name')" "POSITION COLOR"
    same "$(reflect both.hlsl '.resources[] | .name, .binding, .slot')" \
        "Material 0 0 albedo 1 0 smooth 2 0"
}

@test "MSL and HLSL use the slots of the reflection" {
    in_samples
    same "$(reflect vulkan.frag '.resources[].slot')" "1 0 3 4"
    for expected in '[[buffer(1)]]' '[[buffer(0)]]' '[[texture(3)]]' '[[sampler(4)]]' ' main0('; do
        contains "$(code vulkan.frag fragment msl)" "$expected"
    done
    for expected in 'Scene : register(b1)' 'Push : register(b0)' 'register(t3)' 'register(s4)'; do
        contains "$(code vulkan.frag fragment hlsl)" "$expected"
    done
}

@test "the default vertex shader serves a lone fragment shader" {
    in_samples
    draws sky.fs "51 102 153 255"
}

@test "a compute shader keeps its version of GLSL, raises that of ES, and has its workgroup size" {
    in_samples
    same "$(asset count.comp '.info.targets | [.glsl, .glsl_es]')" "[450,310]"
    same "$(reflect count.comp '.workgroupSize[], .resources[0].kind, .uniforms[1].count')" \
        "8 4 1 storage_block 0"
}

@test "a target that a shader cannot have is a warning" {
    in_samples
    same "$(asset lines.geom '.info.targets | keys')" '["glsl","glsl_es","spirv"]'
    contains "$(cat "$BATS_FILE_TMPDIR/messages")" "lines.geom: warning: there is no msl or hlsl code"
    contains "$(code material.fs fragment glsl)" "texture(material.diffuse"
}

@test "a stage has the same bytes both times that one worker compiles it" {
    in_samples
    for language in spirv msl hlsl; do
        code loose.vs vertex $language >alone
        code loose.fs vertex $language | cmp - alone
    done
}

@test "the same bytes come from two workers, with CRLF, a BOM or UTF-16" {
    cp -r "$REPO/tests/data/shaders/." src
    sed -i 's/$/\r/' src/*.* src/lib/*
    sed -i '1s/^/\xef\xbb\xbf/' src/loose.vs src/lib/light.glsl
    iconv -t UTF-16 src/both.hlsl >wide && mv wide src/both.hlsl
    cook --set shader.targets=spirv,glsl,glsl_es,msl,hlsl -j2
    cmp out/manifest.json "$BATS_FILE_TMPDIR/out/manifest.json"
}

@test "includes are tracked and not shipped, and a missing one may appear" {
    fragment a/x.fs '#include "Inner\One.glsl"' VALUE
    put src/a/inner/one.glsl $'#pragma once\n#include "one.glsl"\n#include <two.h>\n// #include "../kept.txt"'
    put src/a/kept.txt kept
    run --separate-stderr -1 cook --set shader.include_paths=shared
    contains "$stderr" 'a/inner/one.glsl:3: error: cannot find "two.h"'
    put src/shared/two.h '#define VALUE 0.25'
    cook --set shader.include_paths=shared
    same "$(names)" "a/kept.txt a/x.fs"
    put src/shared/two.h $'// caf\xe9\n#define VALUE 0.75'
    cook --set shader.include_paths=shared
    contains "$(code a/x.fs fragment glsl)" 0.75
}

@test "errors name the file and line, in includes too" {
    local odd='lib/a b:c.glsl'
    [[ -z $KE_WINE ]] || odd=${odd/:/}
    fragment typo.fs "#include \"$odd\"" 1
    put "src/$odd" $'\n\nfloat f() { return nonsense; }'
    fragment cycle.fs '#include "ping.glsl"' 1
    put src/ping.glsl '#include "pong.glsl"'
    put src/pong.glsl '#include "ping.glsl"'
    fragment escape.fs '#include "../outside.glsl"' 1
    put outside.glsl ''
    put src/bad_ps.hlsl $'float4 main() : SV_Target\n{\n    return missing;\n}'
    put src/nameless_vs.hlsl 'float4 other() : SV_Position { return 0; }'
    run --separate-stderr -1 cook --set shader.entry=main
    contains "$stderr" "$odd:3: error: 'nonsense' : undeclared identifier"
    contains "$stderr" "the includes form a cycle: ping.glsl -> pong.glsl -> ping.glsl"
    contains "$stderr" 'escape.fs:2: error: "../outside.glsl" lies outside the source tree'
    contains "$stderr" "bad_ps.hlsl:3: error: 'missing' : unknown variable"
    contains "$stderr" "there is no function main"
    same "$(counts)" "0 0 0 5"
}

@test "a mismatch between the stages is an error" {
    vertex name.vs 'out vec2 texcoord;'
    fragment name.fs 'in vec2 texcord;' 'texcord, 0, 1'
    vertex type.vs 'out vec3 uv;'
    fragment type.fs 'in vec2 uv;' 'uv, 0, 1'
    vertex loose.vs 'uniform float time;' time
    fragment loose.fs 'uniform int time;' time
    vertex block.vs 'uniform B { float a; };' a
    fragment block.fs 'uniform B { float a; float b; };' a
    vertex unused.vs ''
    fragment unused.fs 'in vec2 uv;' 1
    run --separate-stderr -1 cook
    contains "$stderr" "name.fs:2:9: error: the input texcord has no output in name.vs; did you mean texcoord?"
    contains "$stderr" "type.fs:2:9: error: the input uv is vec2, but the output uv of type.vs is vec3"
    contains "$stderr" "loose.fs:2:13: error: the uniform time is int, but time in loose.vs is float"
    contains "$stderr" "block.fs:2:9: error: B is not declared as B is in block.vs"
    contains "$stderr" "unused.fs:2:9: warning: the input uv has no output"
    same "$(counts)" "6 0 0 4"
    cook --set shader.vertex=none
    put src/name.gs ''
    run -1 cook
    same "$(reflect name.fs '.stages[]')" fragment
}

@test "each combination of variants is a product" {
    fragment x.fs $'#ifndef FOG\n#define FOG 0\n#endif' 'BASE + FOG * 10 + LEVEL'
    cook --set shader.defines=BASE=100 --set 'shader.variants=FOG,LEVEL=1|2'
    same "$(names)" "x.fs x.fs#fog x.fs#fog+level=2 x.fs#level=2"
    code x.fs fragment spirv | spirv-dis - | grep -q 'OpConstant %float 101$'
    code 'x.fs#fog+level=2' fragment spirv | spirv-dis - | grep -q 'OpConstant %float 112$'
    contains "$(code 'x.fs#fog+level=2' fragment glsl)" $'BASE 100\n#define FOG 1\n#define LEVEL 2\n'
    same "$(asset x.fs '[.dependencies[].load]')" '["none","none","none"]'
    run --separate-stderr -1 cook --set shader.defines=BASE --set 'shader.variants=LEVEL=1|oops'
    contains "$stderr" "in the variant LEVEL=oops"
    run --separate-stderr -1 cook --set 'shader.defines=A B'
    contains "$stderr" "is not NAME or NAME=VALUE"
}

@test "text for another preprocessor ships as text, with its includes" {
    put src/old.fs $'#version 100\r\n#include "shared.glsl"\r\nvoid main() { @MAGIC }\r\n'
    put src/shared.glsl '// #version 450'
    put src/old.vs 'void main() {}'
    run --separate-stderr -0 cook
    contains "$stderr" "old.fs: note: shipped as text, not compiled: its #version is older"
    same "$(names)" "old.fs old.vs shared.glsl"
    tr -d '\r' <src/old.fs | cmp - "$(product old.fs)"
    put src/ke-assets.json '{"rules": [{"match": "old.fs", "set": {"shader.vertex": "old.vs"}}]}'
    cook
    same "$(code old.fs vertex source)" 'void main() {}'
}

@test "a slip for #version is a warning, and another first directive is not" {
    local word
    for word in verison VERSION versio version450; do
        put src/a.frag $'// #version\n'"#$word 450"
        run --separate-stderr -1 cook --warnings-as-errors
        contains "$stderr" "a.frag:2:2: warning: shipped as text, not compiled: it has #$word; did"
    done
    for word in extension region section vertex 'version ENGINE' ''; do
        put src/a.frag "#$word"
        cook --warnings-as-errors
    done
}

@test "a stage can be a plain SPIR-V file, and the profile picks the targets" {
    put src/x.glsl $'#version 300 es\n#pragma shader_stage(vertex)\nvoid main() { gl_Position = vec4(gl_VertexID); }'
    cook --set shader.format=spirv --set shader.vulkan=1.2
    spirv-val --target-env vulkan1.2 "$(product x.glsl)"
    cook --profile web
    same "$(asset x.glsl .info.targets)" '{"glsl_es":300}'
}

@test "a pool's rule names the pool's stage, and assets.ad the one that it spells" {
    put engine/a.vs $'#version 330\nin vec4 engine; void main() { gl_Position = engine; }'
    put src/a.vs $'#version 330\nin vec4 game; void main() { gl_Position = game; }'
    put engine/b.fs $'#version 330\nout vec4 c; void main() { c = vec4(1); }'
    put engine/b.fs.kemeta '{"set": {"shader.vertex": "a.vs"}}'
    put src/ke-assets.json '{"pools": {"engine": "../engine"}}'
    put src/assets.ad $'mixed: a.vs, b.fs\nlone: a.vs, -'
    cook
    same "$(reflect engine:b.fs '.inputs[].name')" engine
    same "$(reflect shader:mixed '.inputs[].name')" game
    same "$(asset shader:lone .info.stages)" '["vertex"]'
}

@test "an include that is ignored gets a note, and a stage that was only looked for gets none" {
    put src/ke-assets.json '{"ignore": ["lib/**", "*.vert"]}'
    put src/lib/c.glsl ''
    put src/a.frag $'#version 450\n#include "Lib/C.glsl"\nvoid main() {}'
    run --separate-stderr -1 cook
    contains "$stderr" 'a.frag: note: "ignore" in ke-assets.json applies to lib/c.glsl'
    same "$(grep -c 'note:' <<<"$stderr")" 1
}
