// The colours that the sky and the models share. They are linear.
#pragma once

const vec3 ZENITH = vec3(0.004, 0.007, 0.035);
const vec3 HORIZON = vec3(0.05, 0.09, 0.24);
const vec3 AURORA = vec3(0.06, 0.75, 0.42);
const vec3 MOONLIGHT = vec3(0.8, 0.72, 0.6);

vec3 to_srgb(vec3 linear)
{
    return pow(linear, vec3(1.0 / 2.2));
}
