#version 330 core
#include "night.glsl"

uniform float progress;
in vec2 place;
out vec4 color;

// How much of this pixel a bar with round ends covers.
float bar(float left, float right, float radius)
{
    float outside = distance(place, vec2(clamp(place.x, left, right), 0.0)) - radius;
    return clamp(0.5 - outside / fwidth(place.y), 0.0, 1.0);
}

void main()
{
    vec3 light = mix(ZENITH, HORIZON, bar(-0.7, 0.7, 0.04));
    light = mix(light, AURORA, bar(-0.7, mix(-0.7, 0.7, progress), 0.025));
    color = vec4(to_srgb(light), 1.0);
}
