#version 330 core
// One triangle that covers the screen, with no vertex buffer.

uniform float aspect;
out vec2 place; // 0 in the middle, and y is 1 at the top

void main()
{
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    place = corner * vec2(aspect, 1.0);
    gl_Position = vec4(corner, 0.0, 1.0);
}
