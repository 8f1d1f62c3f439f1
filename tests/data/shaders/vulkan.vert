#version 450
#include "lib/light.glsl"
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 shade;
layout(location = 2) out vec4 colour;
layout(location = 3) out Surface { vec2 uv; } produced;

void main()
{
    colour = shade;
    produced.uv = position.xy;
    gl_Position = scene.mvp * vec4(position, 1.0);
}
