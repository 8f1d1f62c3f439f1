"""shader_draw.py DUMP LANGUAGE [UNIFORM=X,Y,Z,W]...

Links a cooked program's GLSL under Mesa's OpenGL 3.3, draws one pixel and prints its RGBA. All is
bound as the reflection in DUMP (from shader-dump) says: the first input gets a triangle that covers
the pixel, the others (0.2, 0.4, 0.6, 1), every mat4 the identity, and the texture in slot N the
colour (255, 10 * N, 0, 255).
"""

import ctypes as c
import json
import struct
import sys

gl = c.CDLL("libOSMesa.so.8")
gl.OSMesaCreateContextAttribs.restype = c.c_void_p
RGBA, BYTE, FLOAT, TEXTURE_2D = 0x1908, 0x1401, 0x1406, 0x0DE1
ARRAY_BUFFER, UNIFORM_BUFFER, STATIC_DRAW = 0x8892, 0x8A11, 0x88E4
IDENTITY = [float(i % 5 == 0) for i in range(16)]


def floats(values):
    return struct.pack(f"{len(values)}f", *values)


def generate(function):
    name = c.c_uint()
    function(1, c.byref(name))
    return name.value


def buffer(target, data):
    name = generate(gl.glGenBuffers)
    gl.glBindBuffer(target, name)
    gl.glBufferData(target, c.c_ssize_t(len(data)), bytes(data), STATIC_DRAW)
    return name


def link(codes):
    program, log, linked = gl.glCreateProgram(), c.create_string_buffer(4096), c.c_int()
    for code in codes:
        shader = gl.glCreateShader(0x8B31 if code["stage"] == "vertex" else 0x8B30)
        gl.glShaderSource(shader, 1, c.byref(c.c_char_p(code["text"].encode())), None)
        gl.glCompileShader(shader)
        gl.glGetShaderInfoLog(shader, len(log), None, log)
        sys.stderr.write(log.value.decode())
        gl.glAttachShader(program, shader)
    gl.glLinkProgram(program)
    gl.glGetProgramiv(program, 0x8B82, c.byref(linked))
    gl.glGetProgramInfoLog(program, len(log), None, log)
    if not linked.value or len(codes) != 2:
        sys.exit(f"cannot link: {log.value.decode()}")
    gl.glUseProgram(program)
    return program


def bind(program, resource, members):
    name, slot = resource["name"].encode(), resource["slot"]
    if resource["kind"] == "loose_uniforms":
        for member, value in members:
            location = gl.glGetUniformLocation(program, member["name"].encode())
            if member["columns"] == 4:
                gl.glUniformMatrix4fv(location, 1, 0, floats(value))
            else:
                getattr(gl, f"glUniform{member['rows']}fv")(location, 1, floats(value))
    elif resource["size"]:
        data = bytearray(resource["size"])
        for member, value in members:
            struct.pack_into(f"{len(value)}f", data, member["offset"], *value)
        gl.glUniformBlockBinding(program, gl.glGetUniformBlockIndex(program, name), slot)
        gl.glBindBufferBase(UNIFORM_BUFFER, slot, buffer(UNIFORM_BUFFER, data))
    elif resource["dimension"] == "2d":
        gl.glActiveTexture(0x84C0 + slot)
        gl.glBindTexture(TEXTURE_2D, generate(gl.glGenTextures))
        gl.glTexImage2D(TEXTURE_2D, 0, RGBA, 1, 1, 0, RGBA, BYTE, bytes([255, 10 * slot, 0, 255]))
        gl.glUniform1i(gl.glGetUniformLocation(program, name), slot)


def draw(inputs):
    gl.glBindVertexArray(generate(gl.glGenVertexArrays))
    buffer(ARRAY_BUFFER, floats([-1, -1, 3, -1, -1, 3]))
    gl.glVertexAttribPointer(inputs[0]["location"], 2, FLOAT, 0, 0, None)
    gl.glEnableVertexAttribArray(inputs[0]["location"])
    for other in inputs[1:]:
        gl.glVertexAttrib4fv(other["location"], floats([0.2, 0.4, 0.6, 1]))
    gl.glDrawArrays(4, 0, 3)
    gl.glFinish()


def main(dump, language, *assignments):
    shader = json.load(open(dump))
    pixel = (c.c_ubyte * 4)()
    core_3_3 = (c.c_int * 7)(0x33, 0x34, 0x36, 3, 0x37, 3, 0)
    gl.OSMesaMakeCurrent(c.c_void_p(gl.OSMesaCreateContextAttribs(core_3_3, None)), pixel, BYTE, 1, 1)
    program = link([code for code in shader["codes"] if code["language"] == language])

    values = {u["name"]: IDENTITY for u in shader["uniforms"] if u["columns"] == 4}
    for name, value in (assignment.split("=") for assignment in assignments):
        values[name] = [float(part) for part in value.split(",")]
    for index, resource in enumerate(shader["resources"]):
        members = [u for u in shader["uniforms"] if u["resource"] == index and u["name"] in values]
        bind(program, resource, [(member, values[member["name"]]) for member in members])
    draw(shader["inputs"])
    print(*pixel)
    sys.exit(gl.glGetError() and "OpenGL reports an error")


main(*sys.argv[1:])
