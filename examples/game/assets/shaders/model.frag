#version 330 core
#include "night.glsl"

uniform sampler2D base_color;
in vec3 surface_normal;
in vec2 surface_uv;
out vec4 color;

void main()
{
    vec4 paint = texture(base_color, surface_uv);
    vec3 normal = normalize(surface_normal);
    float moon = smoothstep(-0.1, 1.0, dot(normal, normalize(vec3(-0.5, 0.6, 0.7))));
    float rim = pow(1.0 - max(normal.z, 0.0), 3.0) * max(normal.x, 0.0);
    vec3 light = paint.rgb * (2.0 * HORIZON + moon * MOONLIGHT + 0.05) + 0.2 * rim * AURORA;
    color = vec4(to_srgb(light), paint.a);
}
