#!/usr/bin/env bats
# The limits of models, shaders, data and commands.
# shellcheck disable=SC2154 # `run` sets stderr

load common
load model

# refuses [ARGUMENT]...: the cook fails with little memory, and leaves its messages in $stderr.
refuses() {
    run -1 --separate-stderr capped 256 cook -j1 "$@"
}

@test "a small glTF that promises or repeats far more than it holds is refused" {
    files '
def zeros(count, shape="VEC3", kind=5126):
    return g.add("accessors", componentType=kind, count=count, type=shape)

g.mesh(POSITION=zeros(4000000000))
g.save("src/vertices.glb")
g = Gltf()
g.mesh()
g.json["meshes"][0]["primitives"][0]["indices"] = zeros(3000000000, "SCALAR", 5125)
g.save("src/indices.glb")
g = Gltf()
g.animation("a", g.mesh(), "scale", [0], [(1, 1, 1)])
g.json["animations"][0]["samplers"] = [{"input": zeros(10**9, "SCALAR"), "output": zeros(10**9)}]
g.save("src/keys.glb")
g = Gltf()
many = {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": zeros(200000)}}}
g.mesh()
g.json["nodes"] = [{"mesh": 0, "extensions": many}] * 50
g.save("src/instances.glb")
g = Gltf()
g.add("meshes", primitives=[g.primitive(zeros(300000))] * 200)
g.save("src/primitives.glb")
g = Gltf()
g.mesh(POSITION=zeros(30000), TEXCOORD_255=zeros(30000, "VEC2"))
g.save("src/sets.glb")
g = Gltf()
g.add("nodes", name="x" * 50000)
g.add("skins", joints=[0] * 50000)
g.save("src/names.glb")'
    refuses
    for name in vertices indices keys instances primitives sets names; do
        refused $name.glb 'it would unpack to more than 4096 times its size'
    done
}

@test "model.expansion lets a sparse model through, and its buffers count towards its size" {
    files '
g.mesh(**hills(30), targets=[{"POSITION": g.add("accessors", componentType=5126, count=961, type="VEC3")}] * 50)
g.save("src/a.gltf", "a.bin")'
    refuses --set model.expansion=5
    refused a.gltf 'more than 5 times its size, which is the limit; if its counts are right, raise model.expansion'
    cook --set model.expansion=20
}

@test "a PLY, STL or DAE with huge counts or endless instances is refused before it is read" {
    grep -q KE_HAVE_ASSIMP "$BUILD_CONFIG" || skip "built without assimp"
    files '
def ply(name, more, body=""):
    axes = "".join(f"property float {axis}\n" for axis in "xyz")
    write(name, f"ply\nformat ascii 1.0\ncomment TextureFile a.png\nelement vertex 1\n{axes}{more}end_header\n0 0 0\n{body}".encode())

def dae(name, library):
    write(name, f"""<COLLADA version="1.4.1"><library_nodes>{library}</library_nodes><library_visual_scenes>
<visual_scene id="s"><node><instance_node url="#n0"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>""".encode())

def doubling(levels):
    return "".join(f"<node id=\"n{i}\">" + f"<instance_node url=\"#n{i + 1}\"/>" * 2 + "</node>"
                   for i in range(levels)) + f"<node id=\"n{levels}\"/>"

ply("src/element.ply", "element junk 2000000000\n")
ply("src/list.ply", "element face 1\nproperty list uint int vertex_indices\n", "2000000000 0 0 0\n")
write("src/a.stl", bytes(80) + struct.pack("<I", 4000000000))
dae("src/count.dae", "<float_array count=\"2000000000\"/>")
dae("src/cycle.dae", "<node id=\"n0\"><instance_node url=\"#n0\"/></node>")
dae("src/many.dae", doubling(40))
dae("src/few.dae", doubling(3) + "<!-- <a count=\"2000000000\"/> -->")'
    refuses
    for name in element.ply list.ply count.dae; do
        refused $name 'it has a count of 2000000000, but only'
    done
    refused a.stl 'it has 84 of 200000000084 bytes'
    refused cycle.dae 'its nodes form a cycle, or nest deeper than the limit of 2048'
    refused many.dae 'it would unpack to more than 4096 times its size'
    same "$(asset few.dae .info.nodes)" 17
}

@test "morph targets, joints, coordinates and times end at their limits, and depth has none" {
    files '
for name, more in ("full", 0), ("over", 1):
    g = Gltf()
    g.mesh("face", targets=[{}] * (4096 + more))
    g.save(f"src/targets_{name}.glb")
    g = Gltf()
    g.json["nodes"] = [{"children": [i + 1]} for i in range(65535 + more)] + [{}]
    g.add("skins", name="rope", joints=list(range(65536 + more)))
    g.save(f"src/joints_{name}.glb")
g = Gltf()
g.mesh("far", POSITION=[(0, 0, 0), (1, 0, 0), (0, -2e18, 0)])
g.save("src/far.glb")
g = Gltf()
g.mesh(POSITION=[(0, 0, 0), (1, 0, 0), (0, 1e18, 0)], node={"scale": [1e30] * 3})
g.save("src/scaled.glb")
g = Gltf()
g.animation("idle", g.mesh(), "scale", [0, 2e9], [(1, 1, 1)] * 2)
g.save("src/long.glb")'
    refuses
    refused targets_over.glb 'mesh "face" has 4097 morph targets, and the limit is 4096'
    refused joints_over.glb 'skin "rope" has 65537 joints, and the limit is 65536'
    refused far.glb 'mesh "far" has a coordinate past the limit of 1e+18'
    refused scaled.glb 'its transforms take a mesh past the largest float'
    refused long.glb 'animation "idle" lasts 2e+09 seconds, and the limit is 1e+09'
    same "$(counts)" '2 0 0 5'
}

@test "a shader's variants, and the depth and number of its includes" {
    grep -q KE_HAVE_SHADER_COMPILER "$BUILD_CONFIG" || skip "built without a shader compiler"
    files '
def shader(name, text):
    write(f"src/{name}.comp", f"#version 450\n{text}\nvoid main() {{}}\n".encode())

for i in range(65):
    write(f"src/once{i}.glsl", f"#include <once{i + 1}.glsl>\n".encode() * (i < 64))
for i in range(40):
    write(f"src/twice{i}.glsl", f"#include <twice{i + 1}.glsl>\n".encode() * 2 * (i < 39))
shader("full", "#include <once1.glsl>")
shader("deep", "#include <once0.glsl>")
shader("doubling", "#include <twice0.glsl>")
shader("many", "")'
    put src/ke-assets.json "{\"rules\": [{\"match\": \"many.comp\", \"set\":
        {\"shader.variants\": [$(printf '"V%d",' {1..40})]}}]}"
    refuses --set shader.targets=spirv
    refused once63.glsl 'the includes nest deeper than the limit of 64'
    contains "$stderr" 'the stage has more includes than the limit of 16384'
    refused many.comp 'shader.variants makes more variants than the limit of 1024'
    same "$(names)" full.comp
}

@test "data nests 512 deep, a prefab has 64 bases, and neither bases nor instances multiply" {
    files '
for depth in 512, 513:
    write(f"src/deep{depth}.json", b"[" * depth + b"]" * depth)
write("src/base0.keprefab", b"""{"root": {}}""")
for i in range(1, 66):
    write(f"src/base{i}.keprefab", json.dumps({"base": f"base{i - 1}", "children": [{}]}).encode())
for i in range(1, 21):
    write(f"src/nest{i}.keprefab", json.dumps({"entities": [{"prefab": f"nest{i - 1}" if i > 1 else "base0"}] * 9}).encode())
write("src/name.keprefab", b"""{"root":""" + b"""{"children":[""" * 255 + b"""{"prefab":"base0"}""" + b"]}" * 255 + b"}")
wide = {f"key{i}": i for i in range(100000)}
write("src/wide/a.keprefab", json.dumps({"root": wide}).encode())
write("src/wide/b.keprefab", json.dumps({"base": "a", "root": wide}).encode())'
    refuses --set data.format=json
    refused deep513.json 512
    refused name.keprefab 'a reference would nest more than 512 deep'
    contains "$stderr" 'the chain of bases is longer than the limit of 64'
    [[ $(names) == *base64* && $(names) != *base65* ]]
    same "$(jq .failed result.json)" 3
    (($(asset nest20.keprefab .size) < 1024))
}

@test "a command that writes without end is stopped, whether or not it notices" {
    put src/prints.in text
    put src/writes.in text
    put src/shrugs.in text
    # shellcheck disable=SC2016 # the command's own shell expands it
    put src/ke-assets.json '{"rules": [
        {"match": "*.in", "set": {"type": "command", "command.file_mib": 1, "command.run": ["yes"]}},
        {"match": "writes.in", "set": {"command.run": ["truncate", "-s", "1G", "{output}"]}},
        {"match": "shrugs.in", "set": {"command.run": ["sh", "-c", "yes >$0; true", "{output}"]}}]}'
    refuses --allow-commands
    for name in prints writes shrugs; do
        refused $name.in 'reached the limit of 1 MiB for a file; if it should write that much, raise command.file_mib'
    done
}
