# What the tests of shaders share.

has_compiler() {
    grep -q KE_HAVE_SHADER_COMPILER "$BUILD_CONFIG"
}

# reflect NAME FILTER
reflect() {
    shader-dump "$(product "$1")" | jq -r "[$2] | map(tostring) | join(\" \")"
}

# code NAME STAGE LANGUAGE
code() {
    shader-dump "$(product "$1")" "$2" "$3"
}

# fragment PATH DECLARATIONS COLOUR
fragment() {
    put "src/$1" "#version 330
$2
out vec4 colour;
void main() { colour = vec4($3); }"
}

# vertex PATH DECLARATIONS [POSITION]
vertex() {
    put "src/$1" "#version 330
$2
void main() { gl_Position = vec4(${3:-0}); }"
}

# validate_all: every SPIR-V module in out/, for Vulkan 1.0. Prints how many there are.
validate_all() {
    local file stage count=0
    for file in $(jq -r '.assets[] | select(.info.targets.spirv) | .path' out/manifest.json); do
        for stage in $(shader-dump "out/$file" | jq -r '.stages[]'); do
            shader-dump "out/$file" "$stage" spirv | spirv-val --target-env vulkan1.0 - || return
            count=$((count + 1))
        done
    done
    echo $count
}
