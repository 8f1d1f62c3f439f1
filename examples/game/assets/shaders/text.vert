#version 330 core
// One glyph, as a strip of four vertices with no vertex buffer.

uniform float aspect;
uniform vec4 corners; // left, top, right, bottom: 0 in the middle, and y is 1 at the bottom
uniform vec4 uvs;
out vec2 uv;

void main()
{
    vec2 corner = vec2(gl_VertexID >> 1, gl_VertexID & 1);
    uv = mix(uvs.xy, uvs.zw, corner);
    gl_Position = vec4(mix(corners.xy, corners.zw, corner) / vec2(aspect, -1.0), 0.0, 1.0);
}
