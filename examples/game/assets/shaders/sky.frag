#version 330 core
#include "night.glsl"

uniform float seconds;
in vec2 place;
out vec4 color;

const float SEA_LEVEL = -0.05;

float random(vec2 cell)
{
    return fract(sin(dot(cell, vec2(12.9898, 78.233))) * 43758.5453);
}

float stars(vec2 at)
{
    vec2 cell = floor(at * 11.0);
    vec2 star = (cell + 0.15 + 0.7 * vec2(random(cell), random(cell + 7.0))) / 11.0;
    float twinkle = 0.7 + 0.3 * sin(2.0 * seconds + 40.0 * star.x);
    float brightness = twinkle * pow(random(cell + 3.0), 4.0);
    return brightness * (1.0 - smoothstep(0.0, 0.008, distance(at, star)));
}

// A curtain with a sharp hem, which fades upwards.
vec3 aurora(vec2 at, float hem, float phase)
{
    float drift = 0.2 * seconds + phase;
    float above = at.y - hem - 0.13 * sin(1.7 * at.x + drift) - 0.04 * sin(4.3 * at.x - drift);
    float rays = 0.8 + 0.2 * sin(23.0 * at.x + 3.0 * sin(7.0 * at.x + 2.0 * drift));
    float glow = smoothstep(-0.05, 0.04, above) * exp(-7.0 * max(above, 0.0) / rays);
    return glow * mix(AURORA, vec3(0.5, 0.15, 0.9), smoothstep(0.0, 0.4, above));
}

vec3 sky(vec2 at)
{
    vec3 light = mix(HORIZON, ZENITH, smoothstep(-0.2, 0.8, at.y));
    return light + 0.6 * aurora(at, 0.33, 0.0) + 0.25 * aurora(at, 0.55, 2.5);
}

void main()
{
    float depth = SEA_LEVEL - place.y;
    vec3 light = sky(vec2(place.x, place.y - SEA_LEVEL));
    if (depth > 0.0) {
        float ripple = sin(14.0 / (depth + 0.12) + 2.0 * sin(3.0 * place.x) + seconds);
        light = 0.3 * sky(vec2(place.x, depth * (1.3 + 0.12 * ripple)));
        light += HORIZON * (0.14 + 0.03 * ripple);
    } else {
        light += stars(place);
    }
    color = vec4(to_srgb(light), 1.0);
}
