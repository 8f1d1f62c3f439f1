#version 450
#include "lib/light.glsl"
layout(push_constant) uniform Push { float gain; } push;
layout(set = 1, binding = 3) uniform texture2D albedo;
layout(set = 1, binding = 4) uniform sampler smooth_sampler;
layout(location = 2) flat in vec4 shade;
layout(location = 3) in Surface { vec2 uv; } consumed;
layout(location = 0) out vec4 colour;

void main()
{
    vec3 lit = texture(sampler2D(albedo, smooth_sampler), consumed.uv).rgb * scene.lights[0].colour;
    colour = vec4(lit.rg, shade.b, push.gain);
}
